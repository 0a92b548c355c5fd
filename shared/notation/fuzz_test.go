package notation

import (
	"errors"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"sluice/shared/record"
)

var notDigitOrMark = regexp.MustCompile(`[^0-9.]`)

// FuzzNumber holds each reading to one made with math/big.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-1.50", "1.234,50-", "(12,34,567.8)", "1\u00a0000", "−,5", "1.5E+3", "2.500", "00.0", "+1'000.00", "-.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		IsRounded(text)
		IsAmount(text)
		var n Number
		ok := n.Scan(text)
		for choice, marks := range map[Choice]*strings.Replacer{Point: strings.NewReplacer(), Comma: strings.NewReplacer(".", "", ",", ".")} {
			if !ok || !n.Fits.Admits(choice) {
				continue
			}
			value, err := n.Value(choice, &Arena{})
			if errors.Is(err, record.ErrTooManyDigits) || errors.Is(err, record.ErrOutOfRange) {
				continue
			}
			mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
			plain := notDigitOrMark.ReplaceAllString(marks.Replace(mantissa), "")
			if exponent != "" {
				plain += "e" + strings.TrimRight(exponent, "-)")
			}
			want, _ := new(big.Rat).SetString(plain)
			if strings.ContainsAny(mantissa, "-−(") || strings.HasSuffix(text, "-") {
				want.Neg(want)
			}
			got, _ := new(big.Rat).SetString(value.Text)
			canonical, _ := record.ParseNumber(value.Text)
			if err != nil || got.Cmp(want) != 0 || canonical != value {
				t.Fatalf("%q in notation %d is %q, %v; want %s", text, choice, value.Text, err, want)
			}
		}
	})
}

// FuzzDateTime checks that whatever is read becomes ISO 8601 that package time takes, and that reads back the same.
func FuzzDateTime(f *testing.F) {
	for _, seed := range []string{
		"2024-03-25", "5/6/2024 1:05 PM", "25. März 2024", "Monday, March 25th, 2024", "2024-03-25T11:30:00.5+01", "-136:00:00", "00.00.0000", "25-MAR-24", "20240325",
	} {
		f.Add(seed, "DD.MM.YY hh:mm a")
	}
	f.Add("25032024", "%d%m%Y")
	f.Fuzz(func(t *testing.T, text, declared string) {
		scans := []func(*DateTime, string) bool{(*DateTime).Scan, (*DateTime).ScanCompact}
		format, err := ParseFormat(declared)
		if err == nil {
			scans = append(scans, func(m *DateTime, text string) bool { return format.Scan(text, m) })
		}
		for _, scan := range scans {
			var m DateTime
			ok := scan(&m, text)
			for _, order := range []Choice{DayFirst, MonthFirst} {
				if ok && !m.Zero && !m.ShortYear && m.Fits.Admits(order) {
					checkISO(t, text, m, order)
				}
			}
		}
	})
}

func checkISO(t *testing.T, text string, m DateTime, order Choice) {
	write := func(m DateTime) string {
		if m.HasDate {
			return m.DateTime(order, &Arena{})
		}
		return m.Time(&Arena{})
	}
	iso := write(m)
	var again DateTime
	if len(iso) <= 64 && (!again.Scan(iso) || write(again) != iso) {
		t.Fatalf("%q became %q, which does not read back", text, iso)
	}
	_, local := time.Parse("2006-01-02T15:04:05", iso)
	_, zoned := time.Parse(time.RFC3339, iso)
	if m.HasDate && local != nil && zoned != nil {
		t.Fatalf("%q became %q: %v", text, iso, zoned)
	}
}
