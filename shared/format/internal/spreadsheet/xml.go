package spreadsheet

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/format/internal/xmlscan"
)

// ScanXML calls visit at the start of the root of a text in UTF-8, and checks the text to its end.
func ScanXML(text io.Reader, visit func(*xmlscan.Scanner)) error {
	s := xmlscan.New(text)
	for s.Child() {
		visit(s)
	}
	syntax, ok := errors.AsType[*xmlscan.SyntaxError](s.Err())
	if ok {
		return Damaged("its XML is malformed (%s)", syntax.Reason)
	}
	return s.Err()
}

// CountAttr returns an attribute that counts rows or columns, or fallback if it is absent. One below least stops the scan.
func CountAttr(s *xmlscan.Scanner, name string, fallback, least int) int {
	text := s.Attr(name)
	if text == "" {
		return fallback
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < least || count > maxRowNumber {
		s.Stop(Damaged("<%.60s> has %s=%.20q", s.Name, name, text))
		return fallback
	}
	return count
}

// ColumnStyles are the names of the columns' default styles.
type ColumnStyles []string

// Add gives the next count columns a style.
func (c *ColumnStyles) Add(style string, count int) {
	style = strings.Clone(style)
	for range min(count, format.MaxColumns-len(*c)) {
		*c = append(*c, style)
	}
}

// Of returns the style of a column, counted from 1.
func (c ColumnStyles) Of(column int) string {
	if column > len(c) {
		return ""
	}
	return c[column-1]
}
