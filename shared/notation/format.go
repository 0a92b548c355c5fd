package notation

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Format is a declared way of writing dates or times, such as DD.MM.YYYY.
type Format struct {
	HasDate, HasClock bool
	// Order is Neutral if the year comes first.
	Order  Choice
	layout string
}

var (
	strftime = strings.NewReplacer("%Y", "YYYY", "%y", "YY", "%m", "MM", "%d", "DD", "%b", "MMM", "%B", "MMMM",
		"%H", "HH", "%I", "hh", "%M", "mm", "%S", "ss", "%p", "A")
	formatToken = regexp.MustCompile(`(?i)y+|m+|d+|h+|s+|am/pm|tt|a|.`)
	layouts     = map[string]string{
		"yyyy": "2006", "yy": "06", "mmmm": "January", "mmm": "Jan", "mm": "01", "m": "1", "dd": "02", "d": "2",
		"hh": "15", "h": "15", "minutes": "04", "ss": "05", "a": "PM", "tt": "PM", "am/pm": "PM", "t": "T",
	}
)

// ParseFormat reads a format in the letters of spreadsheets or of strftime.
func ParseFormat(text string) (*Format, error) {
	f := &Format{}
	var order, previous string
	tokens := formatToken.FindAllString(strings.ToLower(strftime.Replace(text)), -1)
	for i, token := range tokens {
		if !isLetter(token[0]) {
			if strings.ContainsAny(token, "0123456789%_") {
				return nil, fmt.Errorf("%q has no meaning in it", token)
			}
			f.layout += token
			continue
		}
		if token == "mm" && previous == "h" {
			token = "minutes"
		}
		layout, known := layouts[token]
		if !known {
			return nil, fmt.Errorf("%q has no meaning in it", token)
		}
		previous = token[:1]
		switch {
		case token == "minutes" || previous == "h" || previous == "s":
			f.HasClock = true
		case strings.Contains("ymd", previous):
			order += previous
		}
		// Between separators a day or a month may have one digit.
		separatedBefore := i == 0 || !isLetter(tokens[i-1][0])
		separatedAfter := i+1 == len(tokens) || !isLetter(tokens[i+1][0])
		if (token == "dd" || token == "mm") && separatedBefore && separatedAfter {
			layout = layout[1:]
		}
		f.layout += layout
	}
	if strings.Contains(f.layout, "PM") {
		f.layout = strings.Replace(f.layout, "15", "3", 1)
	}
	f.HasDate = order != ""
	switch {
	case order == "dmy":
		f.Order = DayFirst
	case order == "mdy":
		f.Order = MonthFirst
	case order != "ymd" && (f.HasDate || !f.HasClock):
		return nil, errors.New("it needs a day, a month and a year, or hours and minutes")
	}
	return f, nil
}

// Scan reads text that is written exactly in the format. Years 69 to 99 are in the 1900s.
func (f *Format) Scan(text string, m *DateTime) bool {
	t, err := time.Parse(f.layout, text)
	if err != nil || f.HasDate && t.Year() == 0 {
		return false
	}
	*m = DateTime{HasDate: f.HasDate, HasClock: f.HasClock, year: t.Year(), month: int(t.Month()), day: t.Day()}
	m.hour, m.minute, m.second = t.Clock()
	if t.Nanosecond() > 0 {
		m.fraction = t.Format(".999999999")[1:]
	}
	return true
}
