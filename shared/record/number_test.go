package record

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestParseNumber(t *testing.T) {
	nines := strings.Repeat("9", 38)
	for text, want := range map[string]string{
		"0": "0", "-0": "0", "-0.00": "0", "0e99999999999": "0", "+7": "7", "007": "7", "-01.50": "-1.5", ".5": "0.5", "5.": "5",
		"100": "100", "1.2E+3": "1200", "12e-3": "0.012", "0.1": "0.1", nines: nines, nines + "000": nines + "000",
		"1e125": "1" + strings.Repeat("0", 125), "1e-130": "0." + strings.Repeat("0", 129) + "1",
	} {
		got, err := ParseNumber(text)
		if err != nil || got != (Value{Number, want}) {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
	for want, texts := range map[error][]string{
		ErrNotNumber: {
			"", "-", ".", "e5", "1e", "1e+", "1e1.5", "--1", "-+1", " 1", "1 ", "1,5", "1.2.3", "1_000", "0x10", "NaN", "Inf", "١",
			"0e99999999999x", "1e99999999999x",
		},
		ErrTooManyDigits: {nines + "9", "0." + nines + "1"},
		ErrOutOfRange:    {"1e126", "10e125", "1e-131", "1e99999999999", "-1e-99999999999"},
	} {
		for _, text := range texts {
			got, err := ParseNumber(text)
			if !errors.Is(err, want) {
				t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
			}
		}
	}
}

func TestNumbersKeepTheirValueInOneForm(t *testing.T) {
	shortest := regexp.MustCompile(`^(0|-?(0\.\d*[1-9]|[1-9]\d*(\.\d*[1-9])?))$`)
	random := rand.New(rand.NewPCG(1, 1))
	digits := func() (text string) {
		for range 1 + random.IntN(18) {
			text += pick(random, "0", "0", "1", "5", "9")
		}
		return text
	}
	for range 5000 {
		text := pick(random, "", "-", "+") + digits() + pick(random, "", "."+digits()) + pick(random, "", fmt.Sprint("e", random.IntN(160)-80))
		got, err := ParseNumber(text)
		want, _ := new(big.Rat).SetString(text)
		exact, ok := new(big.Rat).SetString(got.Text)
		if err != nil || !ok || exact.Cmp(want) != 0 || !shortest.MatchString(got.Text) {
			t.Fatalf("%q: got %q, %v", text, got.Text, err)
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
