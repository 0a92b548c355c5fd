package record

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// SameName reports whether two column names are equal, apart from letter case, outer spaces,
// line breaks, invisible characters and Unicode normalization.
func SameName(a, b string) bool { return a == b || FoldName(a) == FoldName(b) }

// FoldName returns the form in which SameName compares names, for use as a map key.
func FoldName(name string) string { return strings.ToLower(norm.NFC.String(OneLine(name))) }

var lineBreak = regexp.MustCompile(`\s*[\r\n]\s*`)

// OneLine trims a name, drops its invisible characters and undoes the wrapping of a header cell.
func OneLine(name string) string {
	name = strings.TrimSpace(Visible(name))
	if strings.ContainsAny(name, "\r\n") {
		return lineBreak.ReplaceAllString(name, " ")
	}
	return name
}
