package text

import "testing"

func TestMaskValues(t *testing.T) {
	for message, want := range map[string]string{
		`a.csv, line 2: column "n": "Ann \"A\"" is not a number`: `a.csv, line 2: column "n": "***" is not a number`,
		`5" disk.csv: the key "Ann" is also in line 3`:           `5"***" is also in line 3`,
		`the key "Ann" ends at "An…`:                             `the key "***"`,
		`new columns: ["iban" "Ann"]`:                            `new columns: ["iban" "***"]`,
		"held:\n  it changes\n    \"A\": \"DE1\" -> (none)":      "held:\n  it changes",
		`invalid character 'A' in the file's text`:               `invalid character *** in the file's text`,
		`"&Sons" is not an entity; write & as &amp;`:             `"***" is not an entity; write & as &amp;`,
		`the tag <ann@example.com> is malformed`:                 `the tag *** is malformed`,
		`the cell holds the error #N/A; correct it`:              `the cell holds the error ***; correct it`,
	} {
		got := MaskValues(message, "iban")
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", message, got, want)
		}
	}
}
