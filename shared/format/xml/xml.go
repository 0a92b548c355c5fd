// Package xml reads records from XML. A first pass learns the shape of the
// document, so that an element has the same shape in every record.
package xml

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
	"sluice/shared/format/internal/xmlscan"
)

// Options say how a file is written. What they leave empty is found from the file.
type Options struct {
	Encoding   string
	RecordPath string
	// Enclosing are names such as ../id: values around the records, which become their columns.
	Enclosing []string
}

// Sheet returns the records of an XML file.
func Sheet(file *io.SectionReader, options Options) format.Sheet {
	d := &document{file: file, options: options}
	return format.Sheet{Rows: d.rows}
}

type document struct {
	file    *io.SectionReader
	options Options
	layout  recordpath.Cache[*layout]
}

func (d *document) rows(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
	details := format.Details{Layout: format.Named}
	if d.file.Size() == 0 {
		return details, nil
	}
	l, err := d.layout.Get(func() (*layout, error) { return d.findLayout(ctx) })
	if err != nil {
		return details, err
	}
	details.Names, details.Warnings = l.names, l.warnings
	return details, d.scan(ctx, func(c *cursor) {
		w := walker{document: d, layout: l, yield: yield, main: reader{in: c}, ahead: map[lookahead]*reader{}}
		w.descend(ctx, l.root)
	})
}

func (d *document) findLayout(ctx context.Context) (*layout, error) {
	var root *node
	err := d.scan(ctx, func(c *cursor) {
		root = &node{name: c.name(), prefix: strings.Clone(c.Prefix)}
		shapes := shapeReader{in: c}
		shapes.element(root)
	})
	if err != nil {
		return nil, err
	}
	return locate(root, d.options)
}

func (d *document) open(ctx context.Context) (*cursor, error) {
	encoding, err := d.encoding()
	if err != nil {
		return nil, err
	}
	text, err := format.Text(format.Stream(ctx, d.file), encoding)
	if err != nil {
		return nil, err
	}
	return &cursor{Scanner: xmlscan.New(text)}, nil
}

// scan calls visit at the start of the root, and checks the document to its end.
func (d *document) scan(ctx context.Context, visit func(*cursor)) error {
	c, err := d.open(ctx)
	if err != nil {
		return err
	}
	for c.next() == xmlscan.Start {
		visit(c)
	}
	syntax, ok := errors.AsType[*xmlscan.SyntaxError](c.Err())
	if ok {
		return fault.Refusalf("%w", syntax)
	}
	return c.Err()
}

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// encoding returns the job's setting, else what the file declares.
func (d *document) encoding() (string, error) {
	head := make([]byte, min(d.file.Size(), 256))
	if _, err := d.file.ReadAt(head, 0); err != nil {
		return "", err
	}
	match := declaration.FindSubmatch(head)
	// A declaration that reads as ASCII is not in UTF-16, though .NET often writes that it is.
	if d.options.Encoding != "" || match == nil || strings.HasPrefix(strings.ToLower(string(match[1])), "utf") {
		return d.options.Encoding, nil
	}
	declared := string(match[1])
	if _, err := format.Encoding(declared); err != nil {
		return "", fault.Refusalf("%w", err) // the file names it, not the job
	}
	return declared, nil
}
