package filename_test

import (
	"slices"
	"testing"

	"sluice/shared/filename"
)

func TestNamesSortWithTheirNumbersAsNumbers(t *testing.T) {
	if !slices.IsSortedFunc([]string{"a-.csv", "a-2.csv", "a-09.csv", "a-10.csv", "a-10b.csv", "b-1.csv"}, filename.Compare) {
		t.Error("not in order by name")
	}
	if !slices.IsSortedFunc([]string{"full", "z-20270103", "full-2027-01-04", "delta_202701040600", "a-2027-1-5"}, filename.CompareNumbers) {
		t.Error("not in order by numbers")
	}
}

func TestDateInAName(t *testing.T) {
	for _, c := range []struct {
		format     filename.DateFormat
		name, want string
	}{
		{"DDMMYYYY", "in/v2_full_31122026.csv", "20261231"},
		{"DD.MM.YY_HHmm", "x 04.01.27_0630.csv", "2701040630"},
		{"DDMMYYYY", "full_20261231.csv", ""},
		{"", "part3_2027-01-04.csv", "20270104"},
		{"", "part-00000012.csv", ""},
	} {
		got := filename.Date(c.name, c.format)
		if got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.format, c.name, got, c.want)
		}
	}
}

func TestBadDateFormat(t *testing.T) {
	for _, format := range []filename.DateFormat{"DDMMYYY", "DDMM", "yyyyMMdd", "YYYYMMMM", "date"} {
		if format.Check() == nil {
			t.Errorf("%s passed", format)
		}
	}
}
