package iban

import (
	"fmt"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		"DE89370400440532013000":          "<nil>",
		"gb82 west 1234 5698 7654 32":     "<nil>",
		"NO9386011117947":                 "<nil>",
		"MT84MALT011000012345MTLCAST001S": "<nil>",
		"DE8937040044053201300":           "21 characters where one of DE has 22",
		"US64SVBKUS6S3300958879":          "country",
		"D":                               "country",
		"DE89-3704-0044-0532-0130-00":     "more than letters",
	} {
		got := fmt.Sprint(Check(text))
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEveryMistypedDigitIsCaught(t *testing.T) {
	const good = "DE89370400440532013000"
	for at := 2; at < len(good); at++ {
		for digit := byte('0'); digit <= '9'; digit++ {
			typed := good[:at] + string(digit) + good[at+1:]
			if (Check(typed) == nil) != (typed == good) {
				t.Errorf("%s: got %v", typed, Check(typed))
			}
		}
	}
}
