package xml

import (
	"context"
	"slices"

	"sluice/shared/format"
	"sluice/shared/format/internal/xmlscan"
	"sluice/shared/record"
)

// walker is the second pass, which goes down to the records and turns them into rows.
//
// An element's own values may come after the records inside it. So that no record has to wait in memory,
// another reader goes through the file ahead of this one, and reads just those values.
type walker struct {
	document *document
	layout   *layout
	yield    func(format.Row) error
	main     reader
	// open are the elements from the root down to the current one.
	open  []openElement
	ahead map[lookahead]*reader
	row   format.Row
	cells format.RowBuffer
}

type openElement struct {
	// offset is the end of the start tag.
	offset int64
	// wanted are the members that the records inside take values from, once isRead.
	wanted []member
	isRead bool
}

// lookahead names a reader that goes ahead. The elements at one depth follow each other, so one reader serves them all.
type lookahead struct {
	depth     int
	forRecord bool
}

// descend reads the element that has just started.
func (w *walker) descend(ctx context.Context, n *node) {
	in := w.main.in
	w.open = append(w.open, openElement{offset: in.Offset()})
	defer func() { w.open = w.open[:len(w.open)-1] }()
	if n.isRecord && !n.holdsRecords {
		w.readRecord(ctx, &w.main, n)
		return
	}
	if n.isRecord {
		ahead := w.readerAt(ctx, lookahead{depth: len(w.open) - 1, forRecord: true})
		if ahead != nil {
			w.readRecord(ctx, ahead, n)
		}
	}
	var child *node
	for token := in.next(); token == xmlscan.Start || token == xmlscan.Text; token = in.next() {
		if token == xmlscan.Text {
			continue
		}
		if child == nil || child.name != in.name() {
			child = n.byName[in.name()]
		}
		if child != nil && child.leadsToRecords {
			w.descend(ctx, child)
		} else {
			in.skip()
		}
	}
}

// readerAt returns a reader that has just passed the start tag of an open element, or nil after an error.
func (w *walker) readerAt(ctx context.Context, which lookahead) *reader {
	r := w.ahead[which]
	if r == nil {
		in, err := w.document.open(ctx)
		if err != nil {
			w.main.in.Stop(err)
			return nil
		}
		r = &reader{in: in}
		w.ahead[which] = r
	}
	offset := w.open[which.depth].offset
	for {
		token := r.in.next()
		if token == xmlscan.Start && r.in.Offset() == offset {
			return r
		}
		if token == xmlscan.Done {
			w.main.in.Stop(r.in.Err())
			w.main.in.Stop(errChanged)
			return nil
		}
	}
}

func (w *walker) readRecord(ctx context.Context, r *reader, place *node) {
	shape := w.layout.record
	w.row.Cleared = w.row.Cleared[:0]
	w.cells.Reset()
	text, members := r.read(shape)
	w.row.Number = r.line
	if shape.hasText {
		w.cells.Set(len(shape.members), cellOf(record.StringOf(text)))
	}
	for _, m := range members {
		w.set(m.node.index, m.node, m.value)
		for _, attribute := range m.node.attributeColumns {
			w.set(attribute.column, attribute.node, record.Item(m.value.Text).Get(attribute.node.label))
		}
	}
	for _, wanted := range place.enclosing {
		value, mentioned := wanted.pick(w.wantedOf(ctx, wanted.element()))
		if mentioned {
			w.set(wanted.column, wanted.path[len(wanted.path)-1], value)
		}
	}
	w.main.in.Stop(r.in.Err())
	w.cells.Fill(&w.row, len(w.layout.names))
	if w.main.in.Err() == nil && len(w.row.Cells) > 0 {
		w.main.in.Stop(w.yield(w.row))
	}
}

func (w *walker) set(column int, n *node, value record.Value) {
	cell := cellOf(value)
	if cell.Kind == format.Map && n.isTextWithAttributes() {
		cell.Kind = format.Attributed
	}
	if cell.Kind == format.Empty {
		w.row.Cleared = append(w.row.Cleared, column)
	}
	w.cells.Set(column, cell)
}

// wantedOf returns the members of an open element that records take values from.
func (w *walker) wantedOf(ctx context.Context, n *node) []member {
	depth := n.depth()
	element := &w.open[depth]
	if element.isRead {
		return element.wanted
	}
	r := w.readerAt(ctx, lookahead{depth: depth})
	if r == nil {
		return nil
	}
	_, members := r.read(w.layout.views[n])
	w.main.in.Stop(r.in.Err())
	element.wanted = slices.Clone(members)
	element.isRead = true
	return element.wanted
}
