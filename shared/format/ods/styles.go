package ods

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// maxCode bounds a format code. A longer one is no mask of a telephone number or the like.
const maxCode = 255

// styles are a file's styles, by name. Number styles are kept as Excel's format codes, so that all workbooks read alike.
type styles struct {
	codes        map[string]string
	cells        map[string]cellStyle
	hiddenTables map[string]bool
}

type cellStyle struct{ parent, numberStyle string }

func newStyles() styles {
	return styles{codes: map[string]string{}, cells: map[string]cellStyle{}, hiddenTables: map[string]bool{}}
}

// read takes the styles inside the open element.
func (t styles) read(s *xmlscan.Scanner) {
	for s.Child() {
		s.Stop(spreadsheet.CheckEntries(len(t.codes)+len(t.cells)+len(t.hiddenTables), "style"))
		name := strings.Clone(s.Attr("name"))
		switch {
		case s.Name == "number-style":
			t.codes[name] = t.numberCode(s)
		case s.Name == "date-style":
			t.codes[name] = dateCode(s)
		case s.Name == "time-style":
			t.codes[name] = timeCode(s)
		case s.Name == "style" && s.Attr("family") == "table-cell":
			t.cells[name] = cellStyle{parent: strings.Clone(s.Attr("parent-style-name")), numberStyle: strings.Clone(s.Attr("data-style-name"))}
			s.Skip()
		case s.Name == "style" && s.Attr("family") == "table":
			for s.Child() {
				t.hiddenTables[name] = t.hiddenTables[name] || s.Attr("display") == "false"
				s.Skip()
			}
		default:
			t.read(s)
		}
	}
}

// formatOf returns the number format of a cell style, or of its nearest ancestor that has one.
func (t styles) formatOf(name string) spreadsheet.NumberFormat {
	const maxAncestors = 32
	style := t.cells[name]
	for i := 0; i < maxAncestors && style.numberStyle == ""; i++ {
		style = t.cells[style.parent]
	}
	return spreadsheet.ParseFormat(t.codes[style.numberStyle])
}

func dateCode(s *xmlscan.Scanner) string {
	code := "y"
	for s.Child() {
		if s.Name == "hours" {
			code = "y h"
		}
		s.Skip()
	}
	return code
}

func timeCode(s *xmlscan.Scanner) string {
	isDuration := s.Attr("truncate-on-overflow") == "false"
	s.Skip()
	if isDuration {
		return "[h]"
	}
	return "h"
}

// numberCode reads a number style. The styles that it maps conditions to come before it in the file.
func (t styles) numberCode(s *xmlscan.Scanner) string {
	var conditional, own string
	for s.Child() {
		switch s.Name {
		case "number":
			own += digitsCode(s)
		case "text":
			own += quoted(s.Content())
		case "map":
			condition := strings.TrimPrefix(strings.ReplaceAll(s.Attr("condition"), " ", ""), "value()")
			conditional += "[" + strings.Replace(condition, "!=", "<>", 1) + "]" + t.codes[s.Attr("apply-style-name")] + ";"
			s.Skip()
		case "fraction", "scientific-number":
			own += "0.0"
			s.Skip()
		default:
			s.Skip()
		}
		if len(conditional)+len(own) > maxCode {
			s.Skip()
			return ""
		}
	}
	return conditional + own
}

// digitsCode reads a number element, whose embedded texts stand at positions that count digits from the right.
func digitsCode(s *xmlscan.Scanner) string {
	isQuantity := cmp.Or(s.Attr("decimal-places"), "0") != "0" || s.Attr("grouping") == "true"
	required := digitCount(s.Attr("min-integer-digits"))
	// Each place is a digit and the text after it, from the right.
	places := slices.Repeat([]string{"0"}, required)
	for s.Child() {
		position := digitCount(s.Attr("position"))
		text := quoted(s.Content())
		for len(places) <= position {
			places = append(places, "#")
		}
		if len(places[position]) < maxCode {
			places[position] += text
		}
	}
	if isQuantity {
		return "0.0"
	}
	slices.Reverse(places)
	return cmp.Or(strings.Join(places, ""), "#")
}

func digitCount(text string) int {
	const mostDigits = 40
	count, _ := strconv.Atoi(text) // else none
	return min(max(count, 0), mostDigits)
}

func quoted(text string) string { return `"` + strings.ReplaceAll(text, `"`, "") + `"` }
