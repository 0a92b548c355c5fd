// Package csv reads delimited text.
package csv

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// blockSize is how much is read at once. The delimiter is found from the first block.
const blockSize = 256 << 10

// separatorLine is Excel's way of naming the delimiter.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^\r\n"])"?[,;\t| ]*(?:\r\n|\r|\n|$)`)

// Options say how a file is written. What they leave empty is found from the file.
type Options struct {
	Encoding  string
	Delimiter string
	// DefaultDelimiter applies if neither Delimiter nor a sep= line gives one.
	DefaultDelimiter string
	// Quote is nil for the double quote, and empty for none.
	Quote *string
	// Escape makes the quote, delimiter, line end or escape after it ordinary text.
	Escape string
	// FillShortRows says that a row may lack its last fields.
	FillShortRows bool
}

// Sheet returns the rows of a delimited file.
func Sheet(file *io.SectionReader, options Options) format.Sheet {
	return format.Sheet{Rows: func(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
		text, err := format.Text(format.Stream(ctx, file), options.Encoding)
		if err != nil {
			return format.Details{}, err
		}
		p := &parser{source: text, block: make([]byte, blockSize), line: 1, quote: `"`}
		if err := p.configure(options); err != nil {
			return format.Details{}, err
		}
		err = p.rows(yield)
		return format.Details{Layout: format.Delimited, Delimiter: p.delimiter, OpenLine: p.openLine, Warnings: p.warnings}, err
	}}
}

// configure sets the quote and the delimiter.
func (p *parser) configure(options Options) error {
	if options.Quote != nil {
		p.quote = *options.Quote
		p.quoteDeclared = true
	}
	if err := p.fill(); err != nil {
		return err
	}
	delimiter := options.Delimiter
	match := separatorLine.FindStringSubmatch(p.text)
	if match != nil {
		p.text, p.line = p.text[len(match[0]):], 2
		delimiter = cmp.Or(delimiter, match[1])
	}
	delimiter = cmp.Or(delimiter, options.DefaultDelimiter)
	if strings.ContainsAny(delimiter+p.quote, "\r\n") || p.quote != "" && strings.Contains(delimiter, p.quote) {
		return fault.Settingsf("`delimiter` and `quote` must differ from each other and from a line end")
	}
	if options.Escape != p.quote { // a doubled quote is always read
		p.escape = options.Escape
	}
	start := sample{text: p.text, quote: p.quote, escape: p.escape, whole: p.atEOF}
	if err := p.chooseDelimiter(start, delimiter); err != nil {
		return err
	}
	if options.FillShortRows {
		line, width := fullRow(start.try(p.delimiter, nil).rows)
		p.fullLine = line + p.line - 1
		p.fullWidth = width
	}
	return nil
}

// chooseDelimiter takes the declared delimiter, or else finds one.
func (p *parser) chooseDelimiter(start sample, declared string) error {
	if !p.quoteDeclared {
		inner, err := quotedLinesDelimiter(start)
		if err != nil && declared == "" {
			return err
		}
		p.quotedLines = err != nil || inner != "" && (declared == "" || declared == inner)
		if p.quotedLines {
			p.setDelimiter(cmp.Or(declared, inner))
			return nil
		}
	}
	if declared != "" && strings.Contains(p.text, declared) {
		p.setDelimiter(declared)
		return nil
	}
	found, err := start.findDelimiter()
	if declared == "" {
		p.setDelimiter(found)
		return err
	}
	if found != "" {
		p.warnings = append(p.warnings, fmt.Sprintf("the file is read as one column because it has no %q; "+
			"if %q separates its fields, set `delimiter`", declared, found))
	}
	p.setDelimiter(declared)
	return nil
}
