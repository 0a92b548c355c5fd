package normalize

import (
	"strings"
	"unicode"
)

// vatCountries maps the prefixes of VAT numbers to their countries. Only countries that write a prefix are here,
// since the tax numbers of others may begin with letters of their own.
var vatCountries = func() map[string]string {
	countries := map[string]string{"EL": "GR", "CHE": "CH"}
	const prefixes = "AD AL AT BA BE BG BY CH CY CZ DE DK EE ES EU FI FO FR GB GR HR HU IE IS IT LI LT LU LV MC MD ME " +
		"MK MT NL NO PL PT RO RS RU SE SI SK SM TR UA XI"
	for prefix := range strings.FieldsSeq(prefixes) {
		countries[prefix] = prefix
	}
	return countries
}()

// vatSuffixes are the words for VAT that may follow a Swiss or Norwegian number.
var vatSuffixes = []string{"MWST", "TVA", "IVA", "MVA"}

// splitVAT splits a normalised VAT number into its country, if it names one, and the rest.
func splitVAT(id string) (country, number string) {
	if !strings.ContainsFunc(id, unicode.IsDigit) {
		return "", id
	}
	for _, suffix := range vatSuffixes {
		rest, found := strings.CutSuffix(id, suffix)
		if found && isDigit(rest[len(rest)-1]) {
			id = rest
		}
	}
	for length := min(3, len(id)); length >= 2; length-- {
		country, ok := vatCountries[id[:length]]
		if ok {
			return country, id[length:]
		}
	}
	return "", id
}
