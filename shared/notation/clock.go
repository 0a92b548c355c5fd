package notation

import (
	"strconv"
	"strings"
)

// clock is a time of day or a duration.
type clock struct {
	negative             bool
	hour, minute, second int
	// fraction has no trailing zeros.
	fraction, zone string
}

// scanDuration reads a clock by itself. With seconds, its hours may pass 23 or be negative.
func (c *clock) scanDuration(text string) bool {
	text, c.negative = strings.CutPrefix(text, "-")
	return c.scanClock(text) && c.zone == "" && (c.hour < 24 && !c.negative || strings.Count(text, ":") == 2)
}

func (c *clock) scanClock(text string) bool {
	var digits int
	c.hour, digits = leadingValue(text)
	if digits == 0 || digits > 2 && text[0] == '0' {
		return false
	}
	rest, ok := cutSixtieths(text[digits:], &c.minute)
	if !ok {
		return false
	}
	rest, ok = cutSixtieths(rest, &c.second)
	if ok && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && isDigit(rest[1]) {
		end := 1 + leadingDigits(rest[1:])
		c.fraction, rest = strings.TrimRight(rest[1:end], "0"), rest[end:]
	}
	return rest == "" || c.scanSuffix(strings.TrimLeft(rest, " \u202f"))
}

func cutSixtieths(text string, into *int) (rest string, ok bool) {
	if len(text) < 3 || text[0] != ':' || text[1] < '0' || text[1] > '5' || !isDigit(text[2]) {
		return text, false
	}
	*into = int(text[1]-'0')*10 + int(text[2]-'0')
	return text[3:], true
}

// scanSuffix reads AM, PM or a zone.
func (c *clock) scanSuffix(text string) bool {
	afternoon := strings.EqualFold(text, "PM")
	switch {
	case afternoon || strings.EqualFold(text, "AM"):
		if c.hour < 1 || c.hour > 12 {
			return false
		}
		c.hour %= 12
		if afternoon {
			c.hour += 12
		}
		return true
	case text == "Z" || text == "UTC" || text == "GMT":
		c.zone = "Z"
		return true
	case len(text) < 3 || text[0] != '+' && text[0] != '-':
		return false
	}
	hours, minutes := text[1:3], strings.TrimPrefix(text[3:], ":")
	if len(text) == 3 {
		minutes = "00"
	}
	c.zone = text
	if len(text) != len("+01:00") {
		c.zone = text[:3] + ":" + minutes
	}
	return leadingDigits(hours) == 2 && hours <= "14" && len(minutes) == 2 && leadingDigits(minutes) == 2 && minutes < "60"
}

func (c *clock) appendClock(out []byte) []byte {
	if c.negative {
		out = append(out, '-')
	}
	if c.hour >= 100 {
		out = strconv.AppendInt(out, int64(c.hour/100), 10)
	}
	out = appendPair(append(appendPair(out, c.hour%100), ':'), c.minute)
	out = appendPair(append(out, ':'), c.second)
	if c.fraction != "" { // in threes, as a workbook's milliseconds are
		out = append(append(append(out, '.'), c.fraction...), "00"[:2-(len(c.fraction)+2)%3]...)
	}
	return append(out, c.zone...)
}
