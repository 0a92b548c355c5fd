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
	// keys are the indexes of the key columns.
	keys       []int
	nullValues []string
	// userTable says that each key column is an attribute of its own, and that there is no record.ID.
	userTable bool
	namesSize int

	// row is the latest result. It and the rest are reused.
	row         Row
	values      []record.Value
	keyParts    []string
	unmentioned []int
	cleared     []bool
	texts       notation.Arena
}

func newRowConverter(t *Table) *rowConverter {
	c := &rowConverter{
		converters: t.converters,
		nullValues: t.options.Shape.NullValues,
		userTable:  t.options.UserTable != nil,
		values:     make([]record.Value, len(t.Columns)),
		keyParts:   make([]string, len(t.Keys)),
	}
	for _, key := range t.Keys {
		c.keys = append(c.keys, slices.IndexFunc(t.Columns, func(column schema.Column) bool { return column.Name == key }))
	}
	for _, column := range t.Columns {
		c.namesSize += len(column.Name)
	}
	return c
}

// convert sets c.row.
func (c *rowConverter) convert(p *part, source *spool.Row) {
	disposition, reason := p.classifier.classify(source)
	c.row = Row{Disposition: disposition, Part: p.index, Number: source.Number, Reason: reason}
	if disposition != Record {
		clear(c.values)
	}
	var err error
	// A malformed row's cells may have shifted, so its key is not read.
	if disposition != Rejected && source.Fault == "" {
		err = c.readKey(source, p.positions)
	}
	if err == nil && disposition == Record {
		err = c.readValues(source, p.positions)
	}
	if err != nil && disposition != LeftOut {
		c.row.Disposition = Rejected
		c.row.Reason = err.Error()
	}
	if c.row.Disposition == Record || c.row.Disposition == Deletion {
		c.row.Values = c.values
	} else {
		c.row.Cells = source.Texts()
	}
	if c.row.Disposition == Record && p.layout.Kind == format.Named {
		c.row.Unmentioned = c.findUnmentioned(source, p.positions)
	}
}

func (c *rowConverter) readKey(source *spool.Row, positions []int) error {
	if len(c.keys) == 0 {
		return nil
	}
	for i, column := range c.keys {
		converter := &c.converters[column]
		value, err := c.readKeyPart(converter, source.Cell(positions[column]))
		if err != nil {
			return inColumn(converter, err)
		}
		limit := record.MaxKeySize
		if i > 0 {
			limit /= 2 // a sort key
		}
		if c.userTable && len(value.Text) > limit {
			return inColumn(converter, keyTooLong(len(value.Text), limit))
		}
		c.values[column] = value
		c.keyParts[i] = value.Text
	}
	key := record.JoinKey(c.keyParts...)
	if !c.userTable && len(key) > record.MaxKeySize {
		return inColumn(&c.converters[c.keys[0]], keyTooLong(len(key), record.MaxKeySize))
	}
	c.row.Key = key
	return nil
}

func (c *rowConverter) readKeyPart(converter *schema.Converter, cell format.Cell) (record.Value, error) {
	if isNull(cell, c.nullValues) {
		return record.Value{}, errNoKey
	}
	if err := converter.CheckKey(cell); err != nil {
		return record.Value{}, err
	}
	value, err := converter.Convert(cell, &c.texts)
	if err == nil && value.Text == "" {
		return record.Value{}, errNoKey
	}
	return value, err
}

func keyTooLong(size, limit int) error {
	return fmt.Errorf("the key has %d bytes, over DynamoDB's limit of %d; shorten it, or choose other `id_keys`", size, limit)
}

func inColumn(converter *schema.Converter, err error) error {
	return fmt.Errorf("column %s: %w", text.Quote(converter.Name), err)
}

func (c *rowConverter) readValues(source *spool.Row, positions []int) error {
	size := c.namesSize
	for i := range c.converters {
		converter, value := &c.converters[i], &c.values[i]
		cell := source.Cell(positions[i])
		switch {
		case converter.IsKey:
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
		size += len(value.Text)
	}
	// No value counts for several times its text, so most rows need no measuring.
	if size > record.MaxItemSize/8 {
		return c.checkSize()
	}
	return nil
}

func (c *rowConverter) checkSize() error {
	size := 0
	if len(c.keys) == 0 {
		size = len(record.ID) + contentKeySize
	} else if !c.userTable {
		size = len(record.ID) + len(c.row.Key)
	}
	largest := 0
	for i, value := range c.values {
		if value.Kind != record.Absent {
			size += len(c.converters[i].Name) + value.Size()
		}
		if len(value.Text) > len(c.values[largest].Text) {
			largest = i
		}
	}
	if size <= record.MaxItemSize {
		return nil
	}
	return fmt.Errorf("the record's size is %d bytes, over DynamoDB's limit of 400 KB; "+
		"shorten its largest column, %s, or leave that out with `only_listed_columns`", size, text.Quote(c.converters[largest].Name))
}

// findUnmentioned returns the columns for which a record of JSON or XML has neither a value nor a null.
func (c *rowConverter) findUnmentioned(source *spool.Row, positions []int) []int {
	c.cleared = c.cleared[:0]
	for _, position := range source.Cleared {
		for len(c.cleared) <= position {
			c.cleared = append(c.cleared, false)
		}
		c.cleared[position] = true
	}
	c.unmentioned = c.unmentioned[:0]
	for column, position := range positions {
		isCleared := position >= 0 && position < len(c.cleared) && c.cleared[position]
		if !isCleared && source.Cell(position).Kind == format.Empty {
			c.unmentioned = append(c.unmentioned, column)
		}
	}
	return c.unmentioned
}
