package ledger

import (
	"cmp"
	"strings"
	"time"
)

// Position is a file's place in its dataset's sequence. The zero Position comes before every file.
type Position struct {
	Modified time.Time `json:"modified"`
	// Listed is when the file was first seen. Servers tell time in whole seconds, so it breaks ties.
	Listed time.Time `json:"listed"`
	Name   string    `json:"name,omitempty"`
	// Series names the method that took the file, if that method orders its files by name.
	Series string `json:"series,omitempty"`
}

// After reports whether p is the newer file.
func (p Position) After(other Position) bool { return p.Compare(other) > 0 }

// Compare orders two files from older to newer.
func (p Position) Compare(other Position) int {
	return cmp.Or(p.compareSeries(other), compareTimes(p.time(), other.time()), p.Listed.Compare(other.Listed),
		p.Modified.Compare(other.Modified), strings.Compare(p.Name, other.Name))
}

// time ignores a date that no time zone explains, or that one file would supersede all that follow.
func (p Position) time() time.Time {
	if p.Modified.After(p.Listed.Add(24 * time.Hour)) {
		return p.Listed
	}
	return p.Modified
}

// compareTimes takes a time without a fraction for any moment in its second.
func compareTimes(a, b time.Time) int {
	if a.Nanosecond() == 0 || b.Nanosecond() == 0 {
		return cmp.Compare(a.Unix(), b.Unix())
	}
	return a.Compare(b)
}

func (p Position) compareSeries(other Position) int {
	switch {
	case p.Series == "" || other.Series == "":
		return 0
	case p.Series == other.Series:
		return compareNames(p.Name, other.Name)
	}
	// "delta-0103" is after "full-0102": between methods only a stamp of the same form says anything.
	a, b := digitsOf(p.Name), digitsOf(other.Name)
	if len(a) == len(b) {
		return strings.Compare(a, b)
	}
	return 0
}

const digits = "0123456789"

func digitsOf(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' }), "")
}

// compareNames takes runs of digits as numbers, so that "delta-10" is after "delta-9".
func compareNames(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := 0
		if restA == a || restB == b {
			order = cmp.Compare(a[0], b[0])
			restA, restB = a[1:], b[1:]
		} else {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
