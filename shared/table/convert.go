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
	keys []int
	// optional matches keys, and says which parts may be empty.
	optional   []bool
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
		c.optional = append(c.optional, t.options.Shape.Column(key).IsOptional() && !c.userTable)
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
	if disposition == Filtered {
		return
	}
	if disposition != Record {
		clear(c.values)
	}
	var err error
	// A malformed row's cells may have shifted, so its key is not read.
	if disposition != Rejected && source.Fault == "" {
		err = c.readKey(p, source)
	}
	if err == nil && disposition == Record {
		err = c.readValues(p, source)
	}
	if err != nil && disposition != LeftOut {
		c.row.Disposition = Rejected
		c.row.Reason = err.Error()
	}
	switch {
	case c.row.Disposition == Record || c.row.Disposition == Deletion:
		c.row.Values = c.values
	case p.kept.dropsColumns && (disposition == Rejected || source.Fault != ""):
		// A dropped column's value may have shifted to any place, or be the one that `where` could not read.
		c.row.Reason = text.MaskValues(c.row.Reason, p.layout.Delimiter)
	default:
		c.row.Cells = p.kept.cellsOf(source)
	}
	if c.row.Disposition == Record && p.layout.Kind == format.Named {
		c.row.Unmentioned = c.findUnmentioned(p, source)
	}
}

func (c *rowConverter) readKey(p *part, source *spool.Row) error {
	if len(c.keys) == 0 {
		return nil
	}
	filled := false
	for i, column := range c.keys {
		converter := &c.converters[column]
		value, err := c.readKeyPart(p, source, column)
		if err == nil && value.Text == "" && !c.optional[i] {
			err = c.emptyKeyPart(converter)
		}
		if err != nil {
			return inColumn(converter, err)
		}
		filled = filled || value.Text != ""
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
	if !filled {
		return inColumn(&c.converters[c.keys[0]], errNoKey)
	}
	key := record.JoinKey(c.keyParts...)
	if !c.userTable && len(key) > record.MaxKeySize {
		return inColumn(&c.converters[c.keys[0]], keyTooLong(len(key), record.MaxKeySize))
	}
	c.row.Key = key
	return nil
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

func (c *rowConverter) readValues(p *part, source *spool.Row) error {
	positions := p.positions
	size := c.namesSize
	for i := range c.converters {
		converter, value := &c.converters[i], &c.values[i]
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
	for i := range p.shaper.rules {
		rule := &p.shaper.rules[i]
		if err := rule.check(source); err != nil {
			return inColumn(&rule.column.converter, err)
		}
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
func (c *rowConverter) findUnmentioned(p *part, source *spool.Row) []int {
	c.cleared = c.cleared[:0]
	for _, position := range source.Cleared {
		for len(c.cleared) <= position {
			c.cleared = append(c.cleared, false)
		}
		c.cleared[position] = true
	}
	mentions := func(position int) bool {
		isCleared := position >= 0 && position < len(c.cleared) && c.cleared[position]
		return isCleared || source.Cell(position).Kind != format.Empty
	}
	c.unmentioned = c.unmentioned[:0]
	for column, position := range p.positions {
		isMentioned := mentions(position)
		if position >= firstComputed {
			sources := p.shaper.sourcesOf(position)
			isMentioned = len(sources) == 0 || slices.ContainsFunc(sources, mentions)
		}
		if !isMentioned {
			c.unmentioned = append(c.unmentioned, column)
		}
	}
	return c.unmentioned
}
