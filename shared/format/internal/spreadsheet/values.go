// Package spreadsheet is what the readers of workbooks share: number formats, dates, the table of texts, and the limits on rows.
package spreadsheet

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"sluice/shared/format"
	"sluice/shared/record"
)

const (
	excelDigits = 15
	millisInDay = 24 * 60 * 60 * 1000
	// Serial numbers count days. In the 1900 system day 60 is 29 February 1900, which never was.
	missingLeapDay = 60
	lastDay        = 2958465 // 31 December 9999
	unixDay        = 25569
	daysUntil1904  = 1462
	// A time format on a smaller number shows a sum of hours; on a larger one it hides a date.
	daysOfDuration = 366
)

// TextCell returns a cell that is stored as text.
func TextCell(text string) format.Cell {
	if text == "" {
		return format.Cell{}
	}
	return format.Cell{Kind: format.String, Text: text}
}

// BoolCell returns a cell that is stored as true or false.
func BoolCell(value bool) format.Cell {
	return format.Cell{Kind: format.Bool, Text: strconv.FormatBool(value)}
}

// FloatCell reads a number that is stored in binary, under its format.
func FloatCell(value float64, shown NumberFormat, date1904 bool) format.Cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return format.Cell{Kind: format.Error, Text: "#NUM!"}
	}
	cell, isDate := serialCell(value, shown.meaning, date1904)
	if isDate {
		return cell
	}
	const largestExactInteger = 1 << 53
	var text string
	if value == math.Trunc(value) && math.Abs(value) <= largestExactInteger {
		text = strconv.FormatInt(int64(value), 10)
	} else {
		text = strconv.FormatFloat(value, 'g', excelDigits, 64)
	}
	if shown.meaning == plainNumber && !strings.Contains(text, "e") {
		return format.Cell{Kind: format.Number, Text: text}
	}
	cell, _ = NumberCell(text, shown, date1904)
	return cell
}

// NumberCell reads a number that is stored as text, under its format. It reports false if text is no number.
func NumberCell(text string, shown NumberFormat, date1904 bool) (format.Cell, bool) {
	number, err := record.ParseNumber(text)
	if errors.Is(err, record.ErrNotNumber) {
		return format.Cell{}, false
	}
	long := err != nil || len(number.Text) > excelDigits
	if long || shown.meaning >= date {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return format.Cell{}, false
		}
		cell, ok := serialCell(value, shown.meaning, date1904)
		if ok {
			return cell, true
		}
		// Digits past the 15th are noise in a fraction, but a whole number that is written out may be a code.
		if long && (number.Text != text || !record.AllDigits(text)) {
			number.Text = strconv.FormatFloat(value, 'g', excelDigits, 64)
			plain, err := record.ParseNumber(number.Text)
			if err == nil {
				number = plain
			}
		}
	}
	if shown.meaning == paddedNumber && record.AllDigits(number.Text) {
		return shown.paddedCell(number.Text), true
	}
	return format.Cell{Kind: format.Number, Text: number.Text}, true
}

// ElapsedCell reads a time that is stored as a length. Under the format of a time of day, a great length hides a date.
func ElapsedCell(length time.Duration, shown NumberFormat) format.Cell {
	if shown.meaning == timeOfDay {
		return FloatCell(length.Hours()/24, shown, false)
	}
	return clockCell(length.Round(time.Millisecond).Milliseconds())
}

// serialCell reads a count of days. It reports false if that is not a date or time.
func serialCell(serial float64, shown meaning, date1904 bool) (format.Cell, bool) {
	if shown < date || math.Abs(serial) > lastDay+1 {
		return format.Cell{}, false
	}
	millis := int64(math.Round(serial * millisInDay))
	day := millis / millisInDay
	switch {
	case shown == duration || shown == timeOfDay && day < daysOfDuration:
		return clockCell(millis), true
	case millis < 0 || day == missingLeapDay && !date1904:
		return format.Cell{}, false
	case date1904:
		millis += daysUntil1904 * millisInDay
	case millis == 0: // Excel's 0 January 1900, which is what a formula makes of a blank
		return format.Cell{}, true
	case day == 0:
		return clockCell(millis), true
	case day < missingLeapDay:
		millis += millisInDay
	}
	if millis/millisInDay > lastDay {
		return format.Cell{}, false
	}
	return dateCell(time.UnixMilli(millis-unixDay*millisInDay).UTC(), shown), true
}

func dateCell(moment time.Time, shown meaning) format.Cell {
	year, month, day := moment.Date()
	text := appendPair(appendPair(make([]byte, 0, 32), int64(year/100)), int64(year%100))
	text = appendPair(append(text, '-'), int64(month))
	text = appendPair(append(text, '-'), int64(day))
	millis := (moment.UnixMilli()%millisInDay + millisInDay) % millisInDay
	if millis == 0 && shown == date {
		return format.Cell{Kind: format.Date, Text: string(text)}
	}
	return format.Cell{Kind: format.DateTime, Text: string(appendClock(append(text, 'T'), millis))}
}

func clockCell(millis int64) format.Cell {
	text := make([]byte, 0, 32)
	if millis < 0 {
		text, millis = append(text, '-'), -millis
	}
	return format.Cell{Kind: format.Time, Text: string(appendClock(text, millis))}
}

func appendClock(text []byte, millis int64) []byte {
	seconds := millis / 1000
	text = appendPair(text, seconds/3600)
	text = appendPair(append(text, ':'), seconds/60%60)
	text = appendPair(append(text, ':'), seconds%60)
	millis %= 1000
	if millis != 0 {
		text = appendPair(append(text, '.', byte('0'+millis/100)), millis%100)
	}
	return text
}

// appendPair writes a number with at least two digits.
func appendPair(text []byte, number int64) []byte {
	if number < 10 {
		text = append(text, '0')
	}
	return strconv.AppendInt(text, number, 10)
}

// ISOCell reads a date that is stored as text. It reports false if text is no ISO 8601 date, time or duration.
// A workbook has no time zones, so the clock is taken as written.
func ISOCell(text string, numberFormat NumberFormat) (format.Cell, bool) {
	shown := numberFormat.meaning
	span, isSpan := strings.CutPrefix(text, "PT")
	if isSpan {
		length, err := time.ParseDuration(strings.ToLower(span))
		return clockCell(length.Round(time.Millisecond).Milliseconds()), err == nil
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "T"), "Z")
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04", time.RFC3339, time.TimeOnly, "15:04"} {
		moment, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		_, offset := moment.Zone()
		moment = moment.Add(time.Duration(offset) * time.Second).UTC().Round(time.Millisecond)
		sinceDayZero := moment.UnixMilli() + unixDay*millisInDay
		switch {
		case strings.HasPrefix(layout, "15"):
			return clockCell(moment.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Milliseconds()), true
		case shown == duration || shown == timeOfDay && moment.Year() == 1899:
			if shown == timeOfDay {
				sinceDayZero %= millisInDay
			}
			return clockCell(sinceDayZero), true
		case shown != dateTime:
			shown = date
		}
		return dateCell(moment, shown), moment.Year() <= 9999
	}
	return format.Cell{}, false
}
