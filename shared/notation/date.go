package notation

import (
	"strings"
	"time"
)

// DateTime is a date, a time of day or both, as it is written.
type DateTime struct {
	Fits              Choice
	HasDate, HasClock bool
	// Zero marks a date of zeros, which stands for none.
	Zero bool
	// ShortYear marks a year of two digits. Only a declared format says which part is the year.
	ShortYear bool
	// Terse marks a time such as 1:50, which may as well be a ratio.
	Terse bool

	// Where the order is open, day and month are as if the day came first.
	year, month, day int
	clock
	// iso is the text, if that is ISO 8601 already.
	iso string
}

// Scan reports whether text is a date or a time, and notes in a zero DateTime how it is written.
func (d *DateTime) Scan(text string) bool {
	if len(text) < 4 || len(text) > 64 {
		return false
	}
	lead := leadingDigits(text)
	if lead > 0 && lead < len(text) && text[lead] == ':' || text[0] == '-' {
		d.HasClock, d.Terse = true, len(text) == 4
		return d.scanDuration(text)
	}
	rest, ok := d.scanDate(text)
	d.HasDate = true
	if !ok {
		return false
	}
	if len(text)-len(rest) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' &&
		(rest == "" || len(rest) >= len("T15:04:05") && rest[0] == 'T' && rest[6] == ':' && toLower(rest[len(rest)-1]) != 'm') {
		d.iso = text
	}
	if rest == "" {
		return true
	}
	d.HasClock = true
	clock := strings.TrimLeft(rest, "T, ")
	return len(clock) < len(rest) && d.scanClock(clock) && d.hour < 24
}

// ScanCompact reads YYYYMMDD and YYYYMMDDhhmmss, which only a column known to hold dates tells from numbers.
func (d *DateTime) ScanCompact(text string) bool {
	*d = DateTime{}
	digits := leadingDigits(text)
	switch {
	case digits != len(text):
		return false
	case digits == 8:
		return d.Scan(text[:4] + "/" + text[4:6] + "/" + text[6:])
	case digits == 14:
		return d.Scan(text[:4] + "/" + text[4:6] + "/" + text[6:8] + " " + text[8:10] + ":" + text[10:12] + ":" + text[12:])
	default:
		return false
	}
}

// datePart is one of a date's three parts. A month's name has no digits.
type datePart struct{ value, digits int }

func (d *DateTime) scanDate(text string) (rest string, ok bool) {
	if len(text) >= 10 && leadingDigits(text) > 1 {
		ok, fixed := d.scanFixedDate(text)
		if fixed {
			return text[10:], ok
		}
	}
	var parts [3]datePart
	var between [2]string
	rest = text
	if !isDigit(text[0]) {
		last := text[len(text)-1]
		if !isDigit(last) && toLower(last) != 'm' || len(text) < len("May 1 24") {
			return "", false
		}
		rest = cutWeekday(text)
	}
	for i := range parts {
		parts[i], rest, ok = cutPart(rest)
		if !ok {
			return "", false
		}
		if i < len(between) {
			between[i], rest = cutSeparator(rest)
		}
	}
	first := parts[0]
	second := parts[1]
	third := parts[2]
	numeric := first.digits > 0 && second.digits > 0
	wellSeparated := between[0] == between[1] && between[0] != "" && isDateSeparator(between[0][0])
	if third.digits == 0 || numeric && !wellSeparated {
		return "", false
	}
	year := third
	month := second
	day := first
	switch first.digits {
	case 4:
		year, day = first, third
	case 0:
		month, day = first, second
	}
	d.year = year.value
	d.month = month.value
	d.day = day.value
	d.ShortYear = year.digits == 2
	if day.digits == 0 || day.digits > 2 || month.digits > 2 || year.digits != 4 && !d.ShortYear {
		return "", false
	}
	return rest, d.validate(numeric && first.digits != 4, between[0] == "." && first.digits+second.digits < 4)
}

// scanFixedDate is a short cut for the usual dates of ten characters, such as 2024-03-25 and 25.03.2024.
func (d *DateTime) scanFixedDate(text string) (ok, fixed bool) {
	year := text[:4]
	month := text[5:7]
	day := text[8:10]
	between := [2]byte{text[4], text[7]}
	open := !isDigit(text[2])
	if open {
		year = text[6:10]
		month = text[3:5]
		day = text[:2]
		between = [2]byte{text[2], text[5]}
	}
	if between[0] != between[1] || !isDateSeparator(between[0]) || len(text) > 10 && isDigit(text[10]) {
		return false, false
	}
	var digits [3]int
	d.year, digits[0] = leadingValue(year)
	d.month, digits[1] = leadingValue(month)
	d.day, digits[2] = leadingValue(day)
	fixed = digits == [3]int{4, 2, 2}
	return fixed && d.validate(open, false), fixed
}

// validate checks the date against the calendar, in both orders if the order is open.
func (d *DateTime) validate(open, likeVersion bool) bool {
	d.Zero = d.year == 0 && d.month == 0 && d.day == 0
	if d.Zero {
		d.ShortYear = false
		return true
	}
	if d.ShortYear {
		return !likeVersion && (exists(2000, d.month, d.day) || exists(2000, d.day, d.month) || exists(2000, d.month, d.year))
	}
	dayFirst := exists(d.year, d.month, d.day)
	if !open || d.day == d.month {
		return dayFirst
	}
	if dayFirst {
		d.Fits |= DayFirst
	}
	if exists(d.year, d.day, d.month) {
		d.Fits |= MonthFirst
	}
	return d.Fits != Neutral
}

var daysIn = [...]int{1: 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func exists(year, month, day int) bool {
	if year < 1 || month < 1 || month > 12 || day < 1 || day > daysIn[month] {
		return false
	}
	return month != 2 || day < 29 || year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

func cutPart(text string) (p datePart, rest string, ok bool) {
	p.value, p.digits = leadingValue(text)
	if p.digits > 0 {
		rest = text[p.digits:]
		if len(rest) > 2 && rest[0] >= 'n' {
			switch rest[:2] {
			case "st", "nd", "rd", "th":
				rest = rest[2:]
			}
		}
		return p, rest, p.digits <= 4
	}
	name, rest := cutLetters(text)
	p.value = lookUp(months, name)
	return p, rest, p.value > 0
}

func cutSeparator(text string) (separator, rest string) {
	end := 0
	if text != "" && (text[0] == ',' || isDateSeparator(text[0])) {
		end++
	}
	if end < len(text) && text[end] == ' ' {
		end++
	}
	return text[:end], text[end:]
}

func isDateSeparator(c byte) bool { return c == '-' || c == '.' || c == '/' }

func leadingValue(text string) (value, digits int) {
	for ; digits < min(len(text), 9) && isDigit(text[digits]); digits++ {
		value = value*10 + int(text[digits]-'0')
	}
	return value, digits
}

// Midnight reports whether leaving out the clock loses nothing.
func (d *DateTime) Midnight() bool { return d.clock == clock{} }

// Date returns the date in ISO 8601, in an order that d.Fits admits.
func (d *DateTime) Date(order Choice, texts *Arena) string {
	if d.iso != "" {
		return d.iso[:len(time.DateOnly)]
	}
	return texts.keep(d.appendDate(texts.scratch[:0], order))
}

// DateTime returns the date and the time in ISO 8601. A zone stays as it is written.
func (d *DateTime) DateTime(order Choice, texts *Arena) string {
	if d.iso != "" && d.HasClock && !strings.ContainsAny(d.iso, " ,") && strings.HasSuffix(d.iso, d.zone) {
		return d.iso
	}
	return texts.keep(d.appendClock(append(d.appendDate(texts.scratch[:0], order), 'T')))
}

// Time returns the time as hh:mm:ss.
func (d *DateTime) Time(texts *Arena) string { return texts.keep(d.appendClock(texts.scratch[:0])) }

func (d *DateTime) appendDate(out []byte, order Choice) []byte {
	month, day := d.month, d.day
	if d.Fits != Neutral && order == MonthFirst {
		month, day = day, month
	}
	out = appendPair(appendPair(out, d.year/100), d.year%100)
	return appendPair(append(appendPair(append(out, '-'), month), '-'), day)
}

func appendPair(out []byte, number int) []byte {
	return append(out, byte('0'+number/10), byte('0'+number%10))
}
