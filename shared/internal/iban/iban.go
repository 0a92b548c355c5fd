// Package iban checks international bank account numbers (ISO 13616). The test is too short to be worth a library.
package iban

import (
	"errors"
	"fmt"
	"strings"
)

// countriesByLength follows the IBAN registry.
var countriesByLength = map[int]string{
	15: "NO",
	16: "BE",
	18: "DK FI FK FO GL NL SD",
	19: "MK SI",
	20: "AT BA EE KZ LT LU MN XK",
	21: "CH HR LI LV",
	22: "BG BH CR DE GB GE IE ME RS VA",
	23: "AE GI IL IQ OM SO TL",
	24: "AD CZ ES MD PK RO SA SE SK TN VG",
	25: "LY PT ST",
	26: "IS TR",
	27: "BI DJ FR GR IT MC MR SM",
	28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
	29: "BR EG PS QA UA",
	30: "JO KW MU YE",
	31: "MT SC",
	32: "LC",
	33: "RU",
}

var lengths = lengthsByCountry()

func lengthsByCountry() map[string]int {
	lengths := map[string]int{}
	for length, countries := range countriesByLength {
		for country := range strings.FieldsSeq(countries) {
			lengths[country] = length
		}
	}
	return lengths
}

// Check says why the text is not an IBAN. Spaces and letter case do not count.
func Check(text string) error {
	text = strings.ToUpper(strings.Join(strings.Fields(text), ""))
	if strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) && (r < 'A' || r > 'Z') }) {
		return errors.New("it has more than letters, digits and spaces")
	}
	length, known := lengths[text[:min(2, len(text))]]
	if !known {
		return errors.New("it does not start with the code of a country that uses IBANs")
	}
	if len(text) != length {
		return fmt.Errorf("it has %d characters where one of %s has %d", len(text), text[:2], length)
	}
	// 00, 01 and 99 leave the same remainders as 97, 98 and 02, but are never issued.
	digits := text[2:4]
	isIssued := isDigit(rune(digits[1])) && digits >= "02" && digits <= "98"
	if !isIssued || remainder(text[4:]+text[:4]) != 1 {
		return errors.New("its check digits do not agree with the rest")
	}
	return nil
}

// remainder reads the letters as 10 to 35, and returns the whole number modulo 97.
func remainder(text string) int {
	result := 0
	for _, r := range text {
		if isDigit(r) {
			result = (result*10 + int(r-'0')) % 97
		} else {
			result = (result*100 + int(r-'A') + 10) % 97
		}
	}
	return result
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
