package notation

import (
	"strings"
	"time"
)

// Moment is a date, a time of day or both, as it is written.
type Moment struct {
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

// Scan reports whether text is a date or a time, and notes in a zero Moment how it is written.
func (m *Moment) Scan(text string) bool {
	if len(text) < 4 || len(text) > 64 {
		return false
	}
	if lead := leadingDigits(text); lead > 0 && lead < len(text) && text[lead] == ':' || text[0] == '-' {
		m.HasClock, m.Terse = true, len(text) == 4
		return m.scanDuration(text)
	}
	rest, ok := m.scanDate(text)
	if m.HasDate = true; !ok {
		return false
	}
	if len(text)-len(rest) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' &&
		(rest == "" || len(rest) >= len("T15:04:05") && rest[0] == 'T' && rest[6] == ':' && rest[len(rest)-1]|0x20 != 'm') {
		m.iso = text
	}
	if rest == "" {
		return true
	}
	m.HasClock = true
	clock := strings.TrimLeft(rest, "T, ")
	return len(clock) < len(rest) && m.scanClock(clock) && m.hour < 24
}

// ScanCompact reads YYYYMMDD and YYYYMMDDhhmmss, which only a column known to hold dates tells from numbers.
func (m *Moment) ScanCompact(text string) bool {
	*m = Moment{}
	switch digits := leadingDigits(text); {
	case digits != len(text):
		return false
	case digits == 8:
		return m.Scan(text[:4] + "/" + text[4:6] + "/" + text[6:])
	case digits == 14:
		return m.Scan(text[:4] + "/" + text[4:6] + "/" + text[6:8] + " " + text[8:10] + ":" + text[10:12] + ":" + text[12:])
	default:
		return false
	}
}

// part is one of a date's three parts. A month's name has no digits.
type part struct{ value, digits int }

func (m *Moment) scanDate(text string) (rest string, ok bool) {
	if len(text) >= 10 && leadingDigits(text) > 1 {
		if ok, fixed := m.scanFixedDate(text); fixed {
			return text[10:], ok
		}
	}
	var parts [3]part
	var between [2]string
	rest = text
	if !isDigit(text[0]) {
		if last := text[len(text)-1]; !isDigit(last) && last|0x20 != 'm' || len(text) < len("May 1 24") {
			return "", false
		}
		rest = cutWeekday(text)
	}
	for i := range parts {
		if parts[i], rest, ok = cutPart(rest); !ok {
			return "", false
		}
		if i < len(between) {
			between[i], rest = cutSeparator(rest)
		}
	}
	a, b, c := parts[0], parts[1], parts[2]
	numeric := a.digits > 0 && b.digits > 0
	if c.digits == 0 || numeric && (between[0] != between[1] || between[0] == "" || between[0][0] == ' ' || between[0][0] == ',') {
		return "", false
	}
	year, month, day := c, b, a
	switch a.digits {
	case 4:
		year, day = a, c
	case 0:
		month, day = a, b
	}
	m.year, m.month, m.day, m.ShortYear = year.value, month.value, day.value, year.digits == 2
	if day.digits == 0 || day.digits > 2 || month.digits > 2 || year.digits != 4 && !m.ShortYear {
		return "", false
	}
	return rest, m.settle(numeric && a.digits != 4, between[0] == "." && a.digits+b.digits < 4)
}

// scanFixedDate is a short cut for the usual dates of ten characters, such as 2024-03-25 and 25.03.2024.
func (m *Moment) scanFixedDate(text string) (ok, fixed bool) {
	year, month, day, between := text[:4], text[5:7], text[8:10], [2]byte{text[4], text[7]}
	open := !isDigit(text[2])
	if open {
		year, month, day, between = text[6:10], text[3:5], text[:2], [2]byte{text[2], text[5]}
	}
	if between[0] != between[1] || between[0]-'-' > '/'-'-' || len(text) > 10 && isDigit(text[10]) {
		return false, false
	}
	var digits [3]int
	m.year, digits[0] = leadingValue(year)
	m.month, digits[1] = leadingValue(month)
	m.day, digits[2] = leadingValue(day)
	fixed = digits == [3]int{4, 2, 2}
	return fixed && m.settle(open, false), fixed
}

// settle checks the date against the calendar, in both orders if the order is open.
func (m *Moment) settle(open, likeVersion bool) bool {
	if m.Zero = m.year == 0 && m.month == 0 && m.day == 0; m.Zero {
		m.ShortYear = false
		return true
	}
	if m.ShortYear {
		return !likeVersion && (exists(2000, m.month, m.day) || exists(2000, m.day, m.month) || exists(2000, m.month, m.year))
	}
	dayFirst := exists(m.year, m.month, m.day)
	if !open || m.day == m.month {
		return dayFirst
	}
	if dayFirst {
		m.Fits |= DayFirst
	}
	if exists(m.year, m.day, m.month) {
		m.Fits |= MonthFirst
	}
	return m.Fits != Neutral
}

var daysIn = [...]int{1: 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func exists(year, month, day int) bool {
	if year < 1 || month < 1 || month > 12 || day < 1 || day > daysIn[month] {
		return false
	}
	return month != 2 || day < 29 || year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

func cutPart(text string) (p part, rest string, ok bool) {
	if p.value, p.digits = leadingValue(text); p.digits > 0 {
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
	if text != "" && text[0]-',' <= '/'-',' { // one of , - . /
		end++
	}
	if end < len(text) && text[end] == ' ' {
		end++
	}
	return text[:end], text[end:]
}

func leadingValue(text string) (value, digits int) {
	for ; digits < min(len(text), 9) && isDigit(text[digits]); digits++ {
		value = value*10 + int(text[digits]-'0')
	}
	return value, digits
}

// Midnight reports whether leaving out the clock loses nothing.
func (m *Moment) Midnight() bool { return m.clock == clock{} }

// Date returns the date in ISO 8601, in an order that m.Fits admits.
func (m *Moment) Date(order Choice, texts *Arena) string {
	if m.iso != "" {
		return m.iso[:len(time.DateOnly)]
	}
	return texts.keep(m.appendDate(texts.scratch[:0], order))
}

// DateTime returns the date and the time in ISO 8601. A zone stays as it is written.
func (m *Moment) DateTime(order Choice, texts *Arena) string {
	if m.iso != "" && m.HasClock && !strings.ContainsAny(m.iso, " ,") && strings.HasSuffix(m.iso, m.zone) {
		return m.iso
	}
	return texts.keep(m.appendClock(append(m.appendDate(texts.scratch[:0], order), 'T')))
}

// Time returns the time as hh:mm:ss.
func (m *Moment) Time(texts *Arena) string { return texts.keep(m.appendClock(texts.scratch[:0])) }

func (m *Moment) appendDate(out []byte, order Choice) []byte {
	month, day := m.month, m.day
	if m.Fits != Neutral && order == MonthFirst {
		month, day = day, month
	}
	out = appendPair(appendPair(out, m.year/100), m.year%100)
	return appendPair(append(appendPair(append(out, '-'), month), '-'), day)
}

func appendPair(out []byte, number int) []byte {
	return append(out, byte('0'+number/10), byte('0'+number%10))
}
