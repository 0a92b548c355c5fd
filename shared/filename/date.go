package filename

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// DateFormat says how a date is written inside a name, such as DDMMYYYY or YYYY-MM-DD_HHmm.
type DateFormat string

// dateFields are in order of weight.
var dateFields = []struct{ token, pattern string }{
	{"YYYY", `(?:19|20)[0-9]{2}`},
	{"YY", `[0-9]{2}`},
	{"MM", `0[1-9]|1[0-2]`},
	{"DD", `0[1-9]|[12][0-9]|3[01]`},
	{"HH", `[01][0-9]|2[0-3]`},
	{"mm", `[0-5][0-9]`},
	{"ss", `[0-5][0-9]`},
}

var (
	dateToken = regexp.MustCompile(`YYYY|YY|MM|DD|HH|mm|ss`)
	// patterns maps a DateFormat to its *regexp.Regexp.
	patterns sync.Map
)

// Check says what is wrong with the format, if anything.
func (f DateFormat) Check() error {
	counts := map[string]int{}
	for _, token := range dateToken.FindAllString(string(f), -1) {
		counts[token]++
		if counts[token] > 1 {
			return errors.New("it has " + token + " twice")
		}
	}
	switch {
	case strings.ContainsAny(dateToken.ReplaceAllString(string(f), ""), "YyMDdHms"):
		return errors.New("only YYYY, YY, MM, DD, HH, mm and ss stand for parts of a date")
	case counts["YYYY"]+counts["YY"] != 1 || counts["MM"] == 0:
		return errors.New("it needs a year and a month")
	default:
		return nil
	}
}

func (f DateFormat) pattern() *regexp.Regexp {
	cached, found := patterns.Load(f)
	if found {
		return cached.(*regexp.Regexp)
	}
	expression := dateToken.ReplaceAllStringFunc(regexp.QuoteMeta(string(f)), func(token string) string {
		for _, field := range dateFields {
			if field.token == token {
				return "(?P<" + token + ">" + field.pattern + ")"
			}
		}
		return token
	})
	compiled := regexp.MustCompile(`(?:^|[^0-9])` + expression)
	patterns.Store(f, compiled)
	return compiled
}

// Find returns the first such date in the name, written so that dates sort as text, or "" if there is none.
func (f DateFormat) Find(name string) string {
	pattern := f.pattern()
	match := pattern.FindStringSubmatch(name)
	if match == nil {
		return ""
	}
	var date strings.Builder
	for _, field := range dateFields {
		at := pattern.SubexpIndex(field.token)
		if at >= 0 {
			date.WriteString(match[at])
		}
	}
	return date.String()
}

// YearLast are the usual formats in which dates do not sort by name.
var YearLast = []DateFormat{"DDMMYYYY", "DD.MM.YYYY", "DD-MM-YYYY", "DD_MM_YYYY", "MMDDYYYY", "MM.DD.YYYY", "MM-DD-YYYY", "MM_DD_YYYY"}

var usualFormats = append([]DateFormat{"YYYYMMDD", "YYYY-MM-DD", "YYYY_MM_DD", "YYYY.MM.DD", "YYYY/MM/DD"}, YearLast...)

// Formats returns the usual formats in which the name has a date. There are several if it is ambiguous, as 03-04-2024 is.
func Formats(name string) []DateFormat {
	return slices.DeleteFunc(slices.Clone(usualFormats), func(format DateFormat) bool { return format.Find(name) == "" })
}

// Date returns a text that is the same for names with the same date, or "" if the name has none.
// Without a format it tries the usual ones.
func Date(name string, format DateFormat) string {
	if format != "" {
		return format.Find(name)
	}
	for _, usual := range usualFormats {
		date := usual.Find(name)
		if date != "" {
			return date
		}
	}
	return ""
}

// WithoutDate returns the name without a date in one of the usual formats.
func WithoutDate(name string) string {
	for _, usual := range usualFormats {
		if usual.Find(name) != "" {
			return usual.pattern().ReplaceAllString(name, "")
		}
	}
	return name
}
