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
	w := walker{in: in, records: records{in: in, yield: yield, columns: map[string]int{}}, lookaheads: newLookaheads(d.options.Enclosing)}
	w.fieldsAt = func(l *lookahead, offset int64) ([]field, error) { return l.fieldsAt(ctx, d, offset) }
	w.records.details.Layout = format.Named
	w.walkTop(path, d.options.Lines)
	if in.err == nil && path != "" && !w.found && in.InputOffset() > 0 {
		candidates, err := d.findCandidates(ctx)
		if err != nil {
			return format.Details{}, err
		}
		return format.Details{}, recordpath.Missing(d.options.RecordPath, candidates.all())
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
	path, err := candidates.choose()
	return recordpath.Normalize(strings.Join(path, ".")), err
}

// walker goes down to the records.
type walker struct {
	in      *stream
	records records
	found   bool
	leftOut []string
	// objects has the offsets of the open objects, from the outermost.
	objects    []int64
	lookaheads []*lookahead
	fieldsAt   func(l *lookahead, offset int64) ([]field, error)
}

// anyName in a path stands for every member of an object.
const anyName = "*"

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
	case (rest == "" || rest == anyName) && kind == '[':
		w.arrive()
		w.records.list()
	case rest == "":
		w.arrive()
		w.records.one()
	case rest == anyName && kind == '{':
		w.arrive()
		w.records.keyed()
	case kind == '[':
		w.in.token()
		for w.in.more() {
			w.walk(rest, prefix)
		}
		w.in.token()
	case kind == '{':
		w.in.token()
		w.objects = append(w.objects, w.in.InputOffset())
		for w.in.more() {
			w.walkMember(w.in.token().String(), rest, prefix)
		}
		w.objects = w.objects[:len(w.objects)-1]
		w.in.token()
	default:
		w.leaveOut(strings.TrimSuffix(prefix, "."))
	}
}

// arrive gives the records that follow the values of the objects around them.
func (w *walker) arrive() {
	w.found = true
	w.records.enclosing = w.records.enclosing[:0]
	for _, l := range w.lookaheads {
		if l.up < 1 || l.up > len(w.objects) {
			continue
		}
		fields, err := w.fieldsAt(l, w.objects[len(w.objects)-l.up])
		w.in.stop(err)
		w.records.enclosing = append(w.records.enclosing, fields...)
	}
}

func (w *walker) walkMember(name, rest, prefix string) {
	if strings.HasPrefix(rest, anyName+".") {
		name = anyName
	}
	after, onPath := strings.CutPrefix(rest+".", recordpath.Normalize(name)+".")
	switch {
	case onPath:
		w.walk(strings.TrimSuffix(after, "."), prefix+name+".")
	case w.isTaken(name, strings.Count(strings.TrimSuffix(rest, "."+anyName), ".")+1):
		w.in.skip()
	default:
		w.leaveOut(prefix + name)
	}
}

// isTaken reports whether the records take a value from that member of the object so many levels above them.
func (w *walker) isTaken(member string, up int) bool {
	for _, l := range w.lookaheads {
		for _, wanted := range l.wanted {
			_, onPath := recordpath.CutName(wanted.path, member)
			if onPath && l.up == up {
				return true
			}
		}
	}
	return false
}

func (w *walker) leaveOut(path string) {
	hasData := w.in.skip()
	if hasData && len(w.leftOut) <= recordpath.Shown && !slices.Contains(w.leftOut, path) {
		w.leftOut = append(w.leftOut, path)
	}
}
