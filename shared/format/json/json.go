// Package json reads JSON and JSON Lines.
package json

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/place"
	"sluice/shared/job"
)

// Sheet returns the records of a JSON file.
func Sheet(file *io.SectionReader, reading job.Reading) format.Sheet {
	f := &document{file: file, reading: reading}
	return format.Sheet{Rows: f.rows}
}

type document struct {
	file    *io.SectionReader
	reading job.Reading
	// evident remembers the records' path, which takes a pass to find.
	evident atomic.Pointer[string]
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
	w := walker{stream: in, records: records{stream: in, yield: yield, columns: map[string]int{}}}
	w.records.details.Layout = format.Named
	w.walkTop(path, d.reading.Format == job.JSONL)
	if in.err == nil && path != "" && !w.found && in.InputOffset() > 0 {
		candidates, err := d.survey(ctx)
		if err != nil {
			return format.Details{}, err
		}
		return format.Details{}, place.Missing(d.reading.RecordPath, candidates)
	}
	w.records.details.Warnings = place.LeftOut(path, w.leftOut)
	return w.records.details, in.err
}

func (d *document) recordPath(ctx context.Context) (string, error) {
	if d.reading.RecordPath != "" || d.reading.Format == job.JSONL {
		return place.Normal(d.reading.RecordPath), nil
	}
	if known := d.evident.Load(); known != nil {
		return *known, nil
	}
	candidates, err := d.survey(ctx)
	if err != nil {
		return "", err
	}
	chosen, err := place.Choose(candidates)
	if err != nil {
		return "", err
	}
	path := ""
	if chosen >= 0 {
		path = place.Normal(strings.Join(candidates[chosen].Path, "."))
	}
	d.evident.Store(&path)
	return path, nil
}

// walker goes down to the records.
type walker struct {
	*stream
	records records
	found   bool
	leftOut []string
}

func (w *walker) walkTop(path string, lines bool) {
	for count := 0; w.more(); count++ {
		switch {
		case path != "":
			w.walk(path, "")
		case w.PeekKind() != '[':
			w.records.one()
		case lines:
			w.records.line()
		default:
			w.records.list()
			if w.more() || count > 0 {
				w.stop(fault.Refusalf("line %d: an array is not the file's only value; if each line is a row, set `file_format` to jsonl", w.line()))
			}
		}
	}
}

// walk follows the rest of the path from the next value, which is at trail.
func (w *walker) walk(rest, trail string) {
	switch kind := w.PeekKind(); {
	case rest == "" && kind == '[':
		w.found = true
		w.records.list()
	case rest == "":
		w.found = true
		w.records.one()
	case kind == '[':
		for w.token(); w.more(); {
			w.walk(rest, trail)
		}
		w.token()
	case kind == '{':
		for w.token(); w.more(); {
			w.walkMember(w.token().String(), rest, trail)
		}
		w.token()
	default:
		w.leaveOut(strings.TrimSuffix(trail, "."))
	}
}

func (w *walker) walkMember(name, rest, trail string) {
	if after, onPath := strings.CutPrefix(rest+".", place.Normal(name)+"."); onPath {
		w.walk(strings.TrimSuffix(after, "."), trail+name+".")
		return
	}
	w.leaveOut(trail + name)
}

func (w *walker) leaveOut(path string) {
	if hasData := w.skip(); hasData && len(w.leftOut) <= place.Shown && !slices.Contains(w.leftOut, path) {
		w.leftOut = append(w.leftOut, path)
	}
}
