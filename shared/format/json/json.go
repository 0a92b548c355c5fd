// Package json reads JSON and JSON Lines.
package json

import (
	"context"
	"io"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

// Options say how a file is written.
type Options struct {
	Encoding string
	// RecordPath is where the records are. If it is empty, they are looked for.
	RecordPath string
	// Enclosing are names such as ../id: values around the records, which become their columns.
	Enclosing []string
	// Lines says that the file is JSON Lines, in which an array is a row.
	Lines bool
}

// Sheet returns the records of a JSON file.
func Sheet(file *io.SectionReader, options Options) format.Sheet {
	f := &document{file: file, options: options}
	return format.Sheet{Rows: f.rows}
}

type document struct {
	file      *io.SectionReader
	options   Options
	foundPath recordpath.Cache[string]
}

func (d *document) rows(ctx context.Context, yield func(format.Row) error) (format.Details, error) {
	path, err := d.recordPath(ctx)
	if err != nil {
		return format.Details{}, err
	}
	in, err := d.open(ctx)
	if err != nil {
		return format.Details{}, err
	}
	w := walker{in: in, records: records{in: in, yield: yield, columns: map[string]int{}}}
	w.records.details.Layout = format.Named
	w.walkTop(path, d.options.Lines)
	if in.err == nil && path != "" && !w.found && in.InputOffset() > 0 {
		candidates, err := d.findCandidates(ctx)
		if err != nil {
			return format.Details{}, err
		}
		return format.Details{}, recordpath.Missing(d.options.RecordPath, candidates)
	}
	w.records.details.Warnings = recordpath.LeftOut(path, w.leftOut)
	return w.records.details, in.err
}

func (d *document) recordPath(ctx context.Context) (string, error) {
	if d.options.RecordPath != "" || d.options.Lines {
		return recordpath.Normalize(d.options.RecordPath), nil
	}
	return d.foundPath.Get(func() (string, error) { return d.findRecordPath(ctx) })
}

func (d *document) findRecordPath(ctx context.Context) (string, error) {
	candidates, err := d.findCandidates(ctx)
	if err != nil {
		return "", err
	}
	chosen, err := recordpath.Choose(candidates)
	if err != nil || chosen < 0 {
		return "", err
	}
	return recordpath.Normalize(strings.Join(candidates[chosen].Path, ".")), nil
}

// walker goes down to the records.
type walker struct {
	in      *stream
	records records
	found   bool
	leftOut []string
}

func (w *walker) walkTop(path string, lines bool) {
	for count := 0; w.in.more(); count++ {
		switch {
		case path != "":
			w.walk(path, "")
		case w.in.PeekKind() != '[':
			w.records.one()
		case lines:
			w.records.line()
		default:
			w.records.list()
			if w.in.more() || count > 0 {
				w.in.stop(fault.Refusalf("line %d: an array is not the file's only value; if each line is a row, set `file_format` to jsonl", w.in.line()))
			}
		}
	}
}

// walk follows the rest of the path from the next value, whose own path is prefix.
func (w *walker) walk(rest, prefix string) {
	kind := w.in.PeekKind()
	switch {
	case rest == "" && kind == '[':
		w.found = true
		w.records.list()
	case rest == "":
		w.found = true
		w.records.one()
	case kind == '[':
		w.in.token()
		for w.in.more() {
			w.walk(rest, prefix)
		}
		w.in.token()
	case kind == '{':
		w.in.token()
		for w.in.more() {
			w.walkMember(w.in.token().String(), rest, prefix)
		}
		w.in.token()
	default:
		w.leaveOut(strings.TrimSuffix(prefix, "."))
	}
}

func (w *walker) walkMember(name, rest, prefix string) {
	after, onPath := strings.CutPrefix(rest+".", recordpath.Normalize(name)+".")
	if onPath {
		w.walk(strings.TrimSuffix(after, "."), prefix+name+".")
		return
	}
	w.leaveOut(prefix + name)
}

func (w *walker) leaveOut(path string) {
	hasData := w.in.skip()
	if hasData && len(w.leftOut) <= recordpath.Shown && !slices.Contains(w.leftOut, path) {
		w.leftOut = append(w.leftOut, path)
	}
}
