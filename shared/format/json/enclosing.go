package json

import (
	"context"

	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

// field is a value that a record gets from outside itself.
type field struct {
	name string
	cell format.Cell
	// fault says why the value could not be read.
	fault string
}

// lookahead reads the wanted values of the objects that stand a number of levels above the records.
// They may come after the records, so it goes through the file on its own, and no record has to wait in memory.
type lookahead struct {
	up     int
	wanted []wantedValue
	reader records
	// fields are those of the object whose brace ends at offset.
	offset int64
	fields []field
}

type wantedValue struct{ name, path string }

func newLookaheads(names []string) []*lookahead {
	var all []*lookahead
	byLevel := map[int]*lookahead{}
	for _, name := range names {
		parsed := recordpath.ParseEnclosing(name)
		l := byLevel[parsed.Up]
		if l == nil {
			l = &lookahead{up: parsed.Up}
			byLevel[parsed.Up] = l
			all = append(all, l)
		}
		l.wanted = append(l.wanted, wantedValue{name: name, path: parsed.Path})
	}
	return all
}

// fieldsAt returns the wanted values that the object at that offset has.
func (l *lookahead) fieldsAt(ctx context.Context, d *document, offset int64) ([]field, error) {
	if offset == l.offset {
		return l.fields, nil
	}
	if l.reader.in == nil || l.reader.in.InputOffset() > offset {
		in, err := d.open(ctx)
		if err != nil {
			return nil, err
		}
		l.reader.in = in
	}
	in := l.reader.in
	for in.InputOffset() < offset && in.err == nil {
		in.token()
	}
	l.offset = offset
	l.fields = l.fields[:0]
	l.readMembers(l.wanted)
	return l.fields, in.err
}

// readMembers reads an object from after its opening brace.
func (l *lookahead) readMembers(wanted []wantedValue) {
	in := l.reader.in
	for in.more() {
		member := in.token().String()
		var names []string
		var deeper []wantedValue
		for _, w := range wanted {
			rest, onPath := recordpath.CutName(w.path, member)
			if onPath && rest == "" {
				names = append(names, w.name)
			} else if onPath {
				deeper = append(deeper, wantedValue{name: w.name, path: rest})
			}
		}
		switch {
		case len(deeper) > 0 && in.PeekKind() == '{':
			in.token()
			l.readMembers(deeper)
		case len(names) > 0:
			l.readValue(names)
		default:
			in.skip()
		}
	}
	in.token()
}

func (l *lookahead) readValue(names []string) {
	r := &l.reader
	r.begin()
	r.cell(0)
	cell := format.Cell{Kind: r.spans[0].kind, Text: string(r.text)}
	for _, name := range names {
		l.fields = append(l.fields, field{name: name, cell: cell, fault: r.row.Fault})
	}
}
