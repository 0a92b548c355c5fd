package table

import (
	"errors"
	"fmt"
	"slices"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// contentKeySize allows for the hash and the ordinal that key a row in a dataset without id_keys.
const contentKeySize = 42

var (
	errNoKey    = errors.New("the key is empty; fill it in, or correct `id_keys`")
	errRequired = errors.New("it is empty, but `required`; fill it in")
)

// rowConverter turns rows of cells into Rows, one at a time.
type rowConverter struct {
	converters []schema.Converter
	// keys are the indexes of the key columns, and sortedKeys the same in ascending order.
	keys, sortedKeys []int
	// optional matches keys, and says which parts may be empty.
	optional   []bool
	nullValues []string
	// userTable says that each key column is an attribute of its own, and that there is no record.ID.
	userTable bool

	// keyValues has the latest row's key parts at their columns' indexes.
	keyValues []record.Value
	keyParts  []string
	texts     notation.Arena
	// values and indexes back the slices of the rows since the last reset.
	values  []record.Value
	indexes []int
}

func newRowConverter(t *Table) rowConverter {
	c := rowConverter{
		converters: t.converters,
		nullValues: t.options.Shape.NullValues,
		userTable:  t.options.UserTable != nil,
		keyValues:  make([]record.Value, len(t.Columns)),
		keyParts:   make([]string, len(t.Keys)),
	}
	for _, key := range t.Keys {
		c.keys = append(c.keys, slices.IndexFunc(t.Columns, func(column schema.Column) bool { return column.Name == key }))
		c.optional = append(c.optional, t.options.Shape.Column(key).IsOptional() && !c.userTable)
	}
	c.sortedKeys = slices.Sorted(slices.Values(c.keys))
	return c
}

// reset ends the use of the rows so far.
func (c *rowConverter) reset() {
	c.values = c.values[:0]
	c.indexes = c.indexes[:0]
}

// convert completes a row that has its place. Its Values match its Filled.
func (c *rowConverter) convert(p *part, source *spool.Row, row *Row) {
	disposition, reason := p.classifier.classify(source)
	row.Disposition = disposition
	row.Reason = reason
	if disposition == Filtered {
		return
	}
	var err error
	// A malformed row's cells may have shifted, so its key is not read.
	if disposition != Rejected && source.Fault == "" {
		row.Key, err = c.readKey(p, source)
	}
	if err == nil && disposition == Record {
		err = c.readRecord(p, source, row)
	}
	if err != nil && disposition != LeftOut {
		row.Disposition = Rejected
		row.Reason = err.Error()
	}
	switch {
	case row.Disposition == Record:
	case row.Disposition == Deletion:
		row.Filled = c.sortedKeys
		row.Values = c.newValues(len(c.keys))
		for at, column := range c.sortedKeys {
			row.Values[at] = c.keyValues[column]
		}
	case p.kept.dropsColumns && (disposition == Rejected || source.Fault != ""):
		// A dropped column's value may have shifted to any place, or be the one that `where` could not read.
		row.Reason = text.MaskValues(row.Reason, p.layout.Delimiter)
	default:
		row.Cells = p.kept.cellsOf(source)
	}
}

// newValues returns room for a row's values, each of which the caller must set.
func (c *rowConverter) newValues(count int) []record.Value {
	start := len(c.values)
	c.values = slices.Grow(c.values, count)[:start+count]
	return c.values[start:]
}

func (c *rowConverter) readKey(p *part, source *spool.Row) (string, error) {
	if len(c.keys) == 0 {
		return "", nil
	}
	filled := false
	for i, column := range c.keys {
		converter := &c.converters[column]
		value, err := c.readKeyPart(p, source, column)
		if err == nil && value.Text == "" && !c.optional[i] {
			err = c.emptyKeyPart(converter)
		}
		if err != nil {
			return "", inColumn(converter, err)
		}
		filled = filled || value.Text != ""
		limit := record.MaxKeySize
		if i > 0 {
			limit /= 2 // a sort key
		}
		if c.userTable && len(value.Text) > limit {
			return "", inColumn(converter, keyTooLong(len(value.Text), limit))
		}
		c.keyValues[column] = value
		c.keyParts[i] = value.Text
	}
	if !filled {
		return "", inColumn(&c.converters[c.keys[0]], errNoKey)
	}
	key := record.JoinKey(c.keyParts...)
	if !c.userTable && len(key) > record.MaxKeySize {
		return "", inColumn(&c.converters[c.keys[0]], keyTooLong(len(key), record.MaxKeySize))
	}
	return key, nil
}

func (c *rowConverter) emptyKeyPart(converter *schema.Converter) error {
	if len(c.keys) == 1 || c.userTable {
		return errNoKey
	}
	return fmt.Errorf("%w, or set `columns.%s.required` to false if this part may be empty", errNoKey, converter.Name)
}

// readKeyPart returns an absent value for an empty part.
func (c *rowConverter) readKeyPart(p *part, source *spool.Row, column int) (record.Value, error) {
	converter := &c.converters[column]
	cell, err := p.shaper.cell(source, p.positions[column])
	if err != nil || isNull(cell, c.nullValues) {
		return record.Value{}, err
	}
	if err := converter.CheckKey(cell); err != nil {
		return record.Value{}, err
	}
	value, err := converter.Convert(cell, &c.texts)
	if value.Text == "" {
		return record.Value{}, err
	}
	return value, err
}

func keyTooLong(size, limit int) error {
	return fmt.Errorf("the key has %d bytes, over DynamoDB's limit of %d; shorten it, or choose other `id_keys`", size, limit)
}

func inColumn(converter *schema.Converter, err error) error {
	return fmt.Errorf("column %s: %w", text.Quote(converter.Name), err)
}

// readRecord gives the row its values, unless one is bad.
func (c *rowConverter) readRecord(p *part, source *spool.Row, row *Row) error {
	var columns []int
	columns, c.indexes = p.columns.columnsOf(source, c.indexes)
	values := c.newValues(len(columns))
	positions := p.positions
	size := 0
	for at, i := range columns {
		converter, value := &c.converters[i], &values[at]
		cell := source.Cell(positions[i])
		if positions[i] >= firstComputed && !converter.IsKey {
			computed, err := p.shaper.cell(source, positions[i])
			if err != nil {
				return inColumn(converter, err)
			}
			cell = computed
		}
		switch {
		case converter.IsKey:
			*value = c.keyValues[i]
		case isNull(cell, c.nullValues):
			*value = record.Value{}
		case converter.Verbatim && cell.Kind <= format.String:
			*value = record.StringOf(cell.Text)
		default:
			converted, err := converter.Convert(cell, &c.texts)
			if err != nil {
				return inColumn(converter, err)
			}
			*value = converted
		}
		if converter.Required && value.Kind == record.Absent {
			return inColumn(converter, errRequired)
		}
		size += len(converter.Name) + len(value.Text)
	}
	for i := range p.shaper.rules {
		rule := &p.shaper.rules[i]
		if err := rule.check(source); err != nil {
			return inColumn(&rule.column.converter, err)
		}
	}
	// No value counts for several times its text, so most rows need no measuring.
	if size > record.MaxItemSize/8 {
		if err := c.checkSize(row.Key, columns, values); err != nil {
			return err
		}
	}
	row.Filled = columns
	row.Values = values
	if p.layout.Kind == format.Named {
		c.findMentioned(p, source, row)
	}
	return nil
}

func (c *rowConverter) checkSize(key string, columns []int, values []record.Value) error {
	size := 0
	if len(c.keys) == 0 {
		size = len(record.ID) + contentKeySize
	} else if !c.userTable {
		size = len(record.ID) + len(key)
	}
	largest := 0
	for i, value := range values {
		if value.Kind != record.Absent {
			size += len(c.converters[columns[i]].Name) + value.Size()
		}
		if len(value.Text) > len(values[largest].Text) {
			largest = i
		}
	}
	if size <= record.MaxItemSize {
		return nil
	}
	return fmt.Errorf("the record's size is %d bytes, over DynamoDB's limit of 400 KB; "+
		"shorten its largest column, %s, or leave that out with `only_listed_columns`", size, text.Quote(c.converters[columns[largest]].Name))
}

// findMentioned notes the columns for which a record of JSON or XML has a value or a null, if those are not all.
func (c *rowConverter) findMentioned(p *part, source *spool.Row, row *Row) {
	slices.Sort(source.Cleared)
	mentions := func(position int) bool {
		if source.Cell(position).Kind != format.Empty {
			return true
		}
		_, isCleared := slices.BinarySearch(source.Cleared, position)
		return isCleared
	}
	start := len(c.indexes)
	for _, column := range row.Filled {
		position := p.positions[column]
		isMentioned := mentions(position)
		if position >= firstComputed {
			sources := p.shaper.sourcesOf(position)
			isMentioned = len(sources) == 0 || slices.ContainsFunc(sources, mentions)
		}
		if isMentioned {
			c.indexes = append(c.indexes, column)
		}
	}
	row.Partial = len(c.indexes)-start < len(c.converters)
	if row.Partial {
		row.Mentioned = c.indexes[start:]
	}
}
