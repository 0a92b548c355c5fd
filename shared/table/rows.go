package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"sluice/shared/schema"
	"sluice/shared/text"

	"golang.org/x/sync/errgroup"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// contentKeySize allows for the hash and the ordinal that key a row in a dataset without id_keys.
const contentKeySize = 42

// Rows yields every row but the header and blank ones, in file order. It can be called again.
// The row and its slices are reused for later ones; the strings are not.
func (t *Table) Rows(ctx context.Context, yield func(*Row) error) error {
	const underWay = 3
	full, spent := make(chan *batch, underWay), make(chan *batch, underWay)
	for range underWay {
		spent <- &batch{}
	}
	typing, stop := context.WithCancel(ctx)
	var typist errgroup.Group
	typist.Go(func() error {
		defer close(full)
		return t.typeRows(typing, full, spent)
	})
	var err error
	for b := range full {
		for i := 0; i < len(b.rows) && err == nil; i++ {
			if err = yield(&b.rows[i]); err != nil {
				stop()
			}
		}
		spent <- b
	}
	stop()
	return cmp.Or(err, typist.Wait())
}

// batch carries rows from the goroutine that types them to the one that takes them.
type batch struct {
	rows   []Row
	values []record.Value
	weight int
}

// add reports whether the batch is full.
func (b *batch) add(row Row, cells []format.Cell) bool {
	const valueWeight, fullWeight = 24, 128 << 10
	if row.Values != nil {
		b.values = append(b.values, row.Values...)
		row.Values = b.values[len(b.values)-len(row.Values):]
	}
	b.rows, b.weight = append(b.rows, row), b.weight+valueWeight*(1+len(row.Values)+len(row.Cells))
	for _, cell := range cells {
		b.weight += len(cell.Text)
	}
	return b.weight >= fullWeight
}

func (t *Table) typeRows(ctx context.Context, full chan<- *batch, spent <-chan *batch) error {
	r := replay{Table: t, values: make([]record.Value, len(t.rules)), keyParts: make([]string, len(t.keys))}
	for _, column := range t.Columns {
		r.namesSize += len(column.Name)
	}
	var profilers []profiler
	if t.options.Profile && t.Profiles == nil {
		profilers = newProfilers(t.Columns)
	}
	b := <-spent
	for _, p := range t.parts {
		for row, err := range p.each(ctx, 0, p.count) {
			if err != nil {
				return err
			}
			if p.isHeader(row) {
				continue
			}
			if r.read(p, row); r.row.Disposition == Record {
				for i := range profilers {
					profilers[i].add(r.values[i])
				}
			}
			if b.add(r.row, row.Cells) {
				full <- b
				b = <-spent
				*b = batch{rows: b.rows[:0], values: b.values[:0]}
			}
		}
	}
	full <- b
	for i := range profilers {
		t.Profiles = append(t.Profiles, profilers[i].profile())
	}
	return nil
}

// replay is one run through the rows.
type replay struct {
	*Table
	row       Row
	values    []record.Value
	keyParts  []string
	namesSize int
	texts     notation.Arena
}

func (r *replay) read(p *part, source *spool.Row) {
	fate, reason := p.sort(source)
	r.row = Row{Disposition: fate, Part: p.index, Number: source.Number, Reason: reason}
	var err error
	// A malformed row's cells may have shifted, so its key is not read.
	if fate != Rejected && source.Fault == "" {
		if fate != Record {
			clear(r.values)
		}
		if err = r.readKey(p, source.Cells); err == nil && fate == Record {
			err = r.readValues(p, source.Cells)
		}
	}
	if err != nil && fate != LeftOut {
		r.row.Disposition, r.row.Reason = Rejected, err.Error()
	}
	r.row.Fate = r.row.Disposition // TRANSITIONAL
	if r.row.Disposition == Record || r.row.Disposition == Deletion {
		r.row.Values = r.values
	} else {
		r.row.Cells = textsOf(source.Cells)
	}
}

func (r *replay) readKey(p *part, cells []format.Cell) error {
	if len(r.keys) == 0 {
		return nil
	}
	for i, at := range r.keys {
		rule, cell := &r.rules[at], cellAt(cells, p.sources[at])
		r.values[at] = record.Value{}
		var err error
		if !isNull(cell, r.options.Shape.NullValues) {
			if err = rule.CheckKey(cell); err == nil {
				r.values[at], err = rule.Convert(cell, &r.texts)
			}
		}
		if r.keyParts[i] = r.values[at].Text; err == nil && r.keyParts[i] == "" {
			err = errNoKey
		}
		if limit := record.MaxKeySize >> min(i, 1); err == nil && r.options.UserTable != nil && len(r.keyParts[i]) > limit {
			err = keyTooLong(len(r.keyParts[i]), limit)
		}
		if err != nil {
			return inColumn(rule, err)
		}
	}
	key := record.JoinKey(r.keyParts...)
	if len(key) > record.MaxKeySize && r.options.UserTable == nil {
		return inColumn(&r.rules[r.keys[0]], keyTooLong(len(key), record.MaxKeySize))
	}
	r.row.Key = key
	return nil
}

var (
	errNoKey    = errors.New("the key is empty; fill it in, or correct `id_keys`")
	errRequired = errors.New("it is empty, but `required`; fill it in")
)

func keyTooLong(size, limit int) error {
	return fmt.Errorf("the key has %d bytes, over DynamoDB's limit of %d; shorten it, or choose other `id_keys`", size, limit)
}

func inColumn(r *schema.Converter, err error) error {
	return fmt.Errorf("column %s: %w", text.Quote(r.Name), err)
}

func (r *replay) readValues(p *part, cells []format.Cell) (err error) {
	size, nulls := r.namesSize, r.options.Shape.NullValues
	for i := range r.rules {
		rule, value := &r.rules[i], &r.values[i]
		switch cell := cellAt(cells, p.sources[i]); {
		case rule.IsKey:
		case isNull(cell, nulls):
			*value = record.Value{}
		case rule.Verbatim && cell.Kind <= format.String:
			*value = record.StringOf(cell.Text)
		default:
			if *value, err = rule.Convert(cell, &r.texts); err != nil {
				return inColumn(rule, err)
			}
		}
		if rule.Required && value.Kind == record.Absent {
			return inColumn(rule, errRequired)
		}
		size += len(value.Text)
	}
	// No value counts for several times its text, so most rows need no measuring.
	if size > record.MaxItemSize/8 {
		return r.checkSize()
	}
	return nil
}

func (r *replay) checkSize() error {
	size, largest := 0, 0
	if len(r.keys) == 0 {
		size = len(record.ID) + contentKeySize
	} else if r.options.UserTable == nil {
		size = len(record.ID) + len(r.row.Key)
	}
	for i, value := range r.values {
		if value.Kind != record.Absent {
			size += len(r.rules[i].Name) + value.Size()
		}
		if len(value.Text) > len(r.values[largest].Text) {
			largest = i
		}
	}
	if size <= record.MaxItemSize {
		return nil
	}
	return fmt.Errorf("the record's size is %d bytes, over DynamoDB's limit of 400 KB; shorten its largest column, %s, or leave that out with `only_listed_columns`",
		size, text.Quote(r.rules[largest].Name))
}
