package record

import "strings"

// NeedsFormulaGuard reports whether text needs an apostrophe before it in a CSV file, so that no spreadsheet runs it.
// A lone sign and a signed number, such as a phone's, compute nothing. Text that looks guarded
// already needs one more, so that CutFormulaGuard gives it back as it was.
func NeedsFormulaGuard(text string) bool {
	text = strings.TrimLeft(text, "' \t\r\n")
	if len(text) < 2 || !strings.Contains("=+-@", text[:1]) {
		return false
	}
	_, err := ParseNumber(text)
	return err != nil
}

// CutFormulaGuard returns text without such an apostrophe, and whether it had one.
func CutFormulaGuard(text string) (string, bool) {
	rest, found := strings.CutPrefix(text, "'")
	if found && NeedsFormulaGuard(rest) {
		return rest, true
	}
	return text, false
}
