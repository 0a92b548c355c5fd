// Package csv reads delimited text.
package csv

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
)

// blockSize is how much is read at once. The delimiter is found from the first block.
const blockSize = 256 << 10

// separatorLine is Excel's way of naming the delimiter.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^\r\n"])"?[,;\t| ]*(?:\r\n|\r|\n|$)`)

// Sheet returns the rows of a delimited file.
func Sheet(file *io.SectionReader, reading job.Reading) format.Sheet {
	return format.Sheet{Rows: func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		text, err := format.Text(format.Stream(ctx, file), reading.Encoding)
		if err != nil {
			return format.Details{}, err
		}
		p := &parser{source: text, block: make([]byte, blockSize), line: 1, quote: `"`}
		if err := p.configure(reading); err != nil {
			return format.Details{}, err
		}
		err = p.rows(yield)
		return format.Details{Layout: format.Delimited, Delimiter: p.delimiter, OpenLine: p.openLine, Warnings: p.warnings}, err
	}}
}

// configure settles the quote and the delimiter.
func (p *parser) configure(reading job.Reading) error {
	if reading.Quote != nil {
		p.quote, p.quoteDeclared = *reading.Quote, true
	}
	if err := p.fill(); err != nil {
		return err
	}
	delimiter := reading.Delimiter
	if delimiter == `\t` || strings.EqualFold(delimiter, "tab") {
		delimiter = "\t"
	}
	if match := separatorLine.FindStringSubmatch(p.text); match != nil {
		p.text, p.line = p.text[len(match[0]):], 2
		if delimiter == "" {
			delimiter = match[1]
		}
	}
	if delimiter == "" && reading.Format == job.TSV {
		delimiter = "\t"
	}
	if strings.ContainsAny(delimiter+p.quote, "\r\n") || p.quote != "" && strings.Contains(delimiter, p.quote) {
		return fault.Refusalf("`delimiter` and `quote` must differ from each other and from a line end")
	}
	if delimiter != "" && strings.Contains(p.text, delimiter) {
		p.use(delimiter)
		return nil
	}
	found, err := findDelimiter(p.text, p.quote, p.atEOF)
	if delimiter == "" {
		p.use(found)
		return err
	}
	if found != "" {
		p.warnings = append(p.warnings, fmt.Sprintf("the file is read as one column because it has no %q; if %q separates its fields, set `delimiter`", delimiter, found))
	}
	p.use(delimiter)
	return nil
}
