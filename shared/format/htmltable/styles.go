package htmltable

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/format/internal/spreadsheet"
)

const formatProperty = "mso-number-format"

var (
	cssRule       = regexp.MustCompile(`([^{}]*)\{((?:\\.|[^{}\\])*)\}`)
	classSelector = regexp.MustCompile(`\.([\w-]+)\s*(?:,|$)`)
	formatValue   = regexp.MustCompile(formatProperty + `\s*:\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|((?:\\.|[^;\\])*))`)
	// cssEscape takes four digits where CSS allows six, because Excel writes "EUR" as \0022EUR\0022.
	cssEscape       = regexp.MustCompile(`\\(?:[[:xdigit:]]{4}|.)`)
	pointedFraction = regexp.MustCompile(`\d\.\d\d?\D*$`)
	decimalPoint    = regexp.MustCompile(`mso-displayed-decimal-separator\s*:\s*["']?\\?\.`)
)

// styles is what a page that Excel saved says of its numbers.
type styles struct {
	// byClass leaves out the classes whose format is General.
	byClass map[string]spreadsheet.NumberFormat
	// showsPoint says that the page declares or proves a point as its decimal mark.
	showsPoint bool
	date1904   bool
}

// readCSS takes the text of a <style>.
func (s *styles) readCSS(css []byte) {
	if !bytes.Contains(css, []byte("mso-")) {
		return
	}
	s.showsPoint = s.showsPoint || decimalPoint.Match(css)
	for _, rule := range cssRule.FindAllSubmatch(css, spreadsheet.MaxEntries) {
		code := formatCode(rule[2])
		if code == "" || len(s.byClass) >= spreadsheet.MaxEntries {
			continue
		}
		numberFormat := spreadsheet.ParseNamedFormat(code)
		for _, selector := range classSelector.FindAllSubmatch(rule[1], spreadsheet.MaxEntries) {
			s.byClass[string(selector[1])] = numberFormat
		}
	}
}

// readComment takes a comment, which is where Excel puts a workbook's settings.
func (s *styles) readComment(comment []byte) {
	s.date1904 = s.date1904 || bytes.Contains(comment, []byte("<x:Date1904"))
}

// readNumber takes a cell's text and its x:num. A text such as 12.50 proves the mark for the cells whose x:num is bare.
func (s *styles) readNumber(shown, number string) {
	s.showsPoint = s.showsPoint || strings.Contains(shown, ".") && pointedFraction.MatchString(shown) && isRoundingOf(shown, number)
}

// formatCode returns the number format among some CSS declarations. It is empty for General.
func formatCode(declarations []byte) string {
	if !bytes.Contains(declarations, []byte(formatProperty)) {
		return ""
	}
	match := formatValue.FindSubmatch(declarations)
	if match == nil {
		return ""
	}
	escaped := strings.TrimSpace(string(bytes.Join(match[1:], nil)))
	if strings.EqualFold(escaped, "General") {
		return ""
	}
	return cssEscape.ReplaceAllStringFunc(escaped, unescape)
}

func unescape(escape string) string {
	point, err := strconv.ParseUint(escape[1:], 16, 16)
	if err != nil || len(escape) < len(`\0022`) {
		return escape[1:]
	}
	return string(rune(point))
}
