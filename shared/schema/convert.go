package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/format/json"
	"sluice/shared/internal/words"
	"sluice/shared/normalize"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/text"
)

// workbookDigits is how many digits of a number a workbook keeps.
const workbookDigits = 15

// Converter turns a column's cells into values.
type Converter struct {
	Column
	IsKey, Required bool
	// Verbatim says that a cell of text is stored as it is, so that a caller in a hurry may skip Convert.
	Verbatim bool

	choice notation.Choice
	format *notation.Format
	pad    int
	// A declared type takes more spellings than one that was inferred: 0042 as a number, yes as a boolean.
	declared bool
	workbook bool
	// invisible says that some cells have invisible characters, and outline that some numbers differ only in a last zero.
	invisible, outline bool
	// mixedUnits names the units of a column whose amounts have several.
	mixedUnits string
}

// applyNotation sets the converter up for its column's Notation.
func (c *Converter) applyNotation() {
	at := max(slices.Index(markNames[:], c.Notation), slices.Index(orderNames[:], c.Notation))
	if at >= 0 {
		c.choice = notation.Choice(at)
		return
	}
	declared, err := notation.ParseFormat(c.Notation)
	if err == nil {
		c.format = declared
		c.choice = declared.Order
	}
}

var cellKindOf = map[record.Kind]format.Kind{
	record.String: format.Untyped, record.Number: format.Number, record.Bool: format.Bool, record.List: format.List, record.Map: format.Map,
}

// Convert returns a stored value, or text typed by a user, as a value of the column, or says why it cannot be one.
func Convert(value record.Value, to Column) (record.Value, error) {
	if to.Type == "" || value.Kind == record.Absent || value.Kind == record.Null {
		return value, nil
	}
	if to.Notation == cleanKeys && value.Kind == record.String {
		key, _ := record.CutFormulaGuard(record.Visible(value.Text))
		return record.StringOf(key), nil
	}
	kind, known := cellKindOf[value.Kind]
	if !known {
		return value, fmt.Errorf("binary data and sets cannot become a %s", to.Type)
	}
	cell := format.Cell{Kind: kind, Text: value.Text}
	if kind == format.Untyped && to.Type != record.TypeString {
		cell.Text = strings.TrimSpace(cell.Text)
		if cell.Text == "" {
			return record.Value{}, nil
		}
	}
	c := Converter{Column: to, declared: true}
	c.applyNotation()
	// Sluice prints numbers with a point, so people type them so.
	var number notation.Number
	if to.Type == record.TypeNumber && number.Scan(cell.Text) && number.Fits == notation.Point {
		c.choice = notation.Point
	}
	return c.Convert(cell, &notation.Arena{})
}

// Convert reads a cell that is not empty. The value may keep its text in texts.
func (c *Converter) Convert(cell format.Cell, texts *notation.Arena) (record.Value, error) {
	if cell.Kind >= format.Error {
		return record.Value{}, CellError(cell)
	}
	if c.invisible || cell.Kind == format.Attributed {
		cell = c.clean(cell)
		if cell.Kind == format.Empty {
			return record.Value{}, nil
		}
	}
	switch c.Type {
	case record.TypeString:
		return c.toString(cell)
	case record.TypeNumber:
		return c.toNumber(cell, texts)
	case record.TypeDate, record.TypeDateTime, record.TypeTime:
		return c.toDateOrTime(cell, texts)
	case record.TypeBoolean:
		return c.toBoolean(cell)
	case record.TypeList, record.TypeMap:
		return c.toNested(cell)
	default: // the column has only dates of zeros
		return record.Value{}, nil
	}
}

// clean leaves only a cell's visible text, unless the column holds maps or lists of them.
func (c *Converter) clean(cell format.Cell) format.Cell {
	if cell.Kind == format.Attributed && (c.Type == record.TypeMap || c.Type == record.TypeList) {
		return format.Cell{Kind: format.Map, Text: cell.Text}
	}
	cell = cell.Plain()
	if cell.Kind > format.String {
		return cell
	}
	cell.Text = record.TrimInvisible(cell.Text)
	if cell.Text == "" {
		return format.Cell{}
	}
	return cell
}

// CellError explains a cell of ClassError.
func CellError(cell format.Cell) error {
	if cell.Kind == format.Uncached {
		return errors.New("the formula has no stored result; open the workbook in a spreadsheet program and save it again")
	}
	return fmt.Errorf("the cell holds the error %s; correct it, or list it in `null_values`", text.Clip(cell.Text, 60))
}

func (c *Converter) misfit(cell format.Cell) error {
	return fmt.Errorf("%s is not a %s; "+
		"correct it, list it in `null_values`, or change `columns.%s.type`", text.Quote(CellText(cell)), c.Type, c.Name)
}

func (c *Converter) toString(cell format.Cell) (record.Value, error) {
	result := cell.Text
	switch cell.Kind {
	case format.Number:
		number, err := record.ParseNumber(result)
		if err == nil {
			result = number.Text
		}
	case format.List, format.Map:
		if c.IsKey || !c.declared && c.Notation != nestedAsJSON {
			return record.Value{}, c.misfit(cell)
		}
		result = CellText(cell)
	}
	if c.Notation == ambiguousDates && ClassOf(cell) == ClassZeroDate {
		return record.Value{}, nil
	}
	if c.Normalize != "" {
		// Without its point and its plus, a rounded number would pass for an identifier.
		if c.Normalize != normalize.Text && notation.IsRounded(cell.Text) {
			return record.Value{}, fmt.Errorf("%s is in scientific notation, so a spreadsheet has rounded it; "+
				"export the column as text", text.Quote(cell.Text))
		}
		result = c.Normalize.Apply(result)
		if result == "" {
			return record.Value{}, nil
		}
	}
	if c.IsKey {
		result = record.KeyText(result)
	}
	if len(result) < c.pad && record.AllDigits(result) {
		result = strings.Repeat("0", c.pad-len(result)) + result
	}
	return record.StringOf(result), nil
}

// CheckKey rejects a key that has lost digits, since it may now be that of another record.
func (c *Converter) CheckKey(cell format.Cell) error {
	cell = cell.Plain()
	switch {
	case notation.IsRounded(cell.Text):
		return fmt.Errorf("the key %s is in scientific notation, so a spreadsheet has rounded it; "+
			"export the column as text", text.Quote(cell.Text))
	case c.workbook && cell.Kind == format.Number && len(cell.Text) > workbookDigits && record.AllDigits(cell.Text):
		return fmt.Errorf("the key %s is a number of more than the 15 digits that a workbook keeps; enter it as text", text.Quote(cell.Text))
	default:
		return nil
	}
}

func (c *Converter) toNumber(cell format.Cell, texts *notation.Arena) (value record.Value, err error) {
	switch cell.Kind {
	case format.Number:
		value, err = record.ParseNumber(cell.Text)
	case format.Untyped, format.String, format.Padded:
		var number notation.Number
		switch {
		case !number.Scan(cell.Text):
			return c.amountToNumber(cell, texts)
		case c.outline && losesZero(cell.Text):
			return value, fmt.Errorf("%s would lose its last zero, in a column where that tells codes apart; "+
				"set `columns.%s.type` to string or number", text.Quote(cell.Text), c.Name)
		case number.Lossy && !c.declared:
			return value, fmt.Errorf("%s is written like a code, but the column holds numbers; "+
				"set `columns.%s.type` to string or number", text.Quote(cell.Text), c.Name)
		case !number.Fits.Admits(c.choice):
			return value, c.otherNotation(cell, number.Fits, "`decimal`")
		}
		value, err = number.Value(c.choice, texts)
	default:
		return value, c.misfit(cell)
	}
	if err != nil {
		return value, c.pastLimit(cell, err)
	}
	return value, nil
}

// amountToNumber reads a number with a currency or percent sign, which takes a declared type.
func (c *Converter) amountToNumber(cell format.Cell, texts *notation.Arena) (record.Value, error) {
	var amount notation.Amount
	switch {
	case !c.declared || !amount.Scan(cell.Text):
		return record.Value{}, c.misfit(cell)
	case c.mixedUnits != "":
		return record.Value{}, fmt.Errorf("%s would lose its sign, in a column that has both %s; "+
			"write all its values alike, or set `columns.%s.type` to string", text.Quote(cell.Text), c.mixedUnits, c.Name)
	case !amount.Fits.Admits(c.choice):
		return record.Value{}, c.otherNotation(cell, amount.Fits, "`decimal`")
	}
	value, err := amount.Value(c.choice, texts)
	if err != nil {
		return value, c.pastLimit(cell, err)
	}
	return value, nil
}

func (c *Converter) pastLimit(cell format.Cell, limit error) error {
	return fmt.Errorf("%s is past a limit: %w; round it, or set `columns.%s.type` to string", text.Quote(cell.Text), limit, c.Name)
}

func (c *Converter) otherNotation(cell format.Cell, fits notation.Choice, setting string) error {
	switch {
	case c.Notation == "":
		return fmt.Errorf("%s can be read in two ways, and no other value in the column shows which; set %s", text.Quote(cell.Text), setting)
	case c.choice == notation.Neutral && c.format == nil && fits == notation.Either:
		return fmt.Errorf("%s can be read in two ways, and other values contradict the column's notation (%s); "+
			"set %s", text.Quote(cell.Text), c.Notation, setting)
	default:
		return fmt.Errorf("%s does not fit the column's notation (%s); correct it, or set %s", text.Quote(cell.Text), c.Notation, setting)
	}
}

func (c *Converter) toDateOrTime(cell format.Cell, texts *notation.Arena) (record.Value, error) {
	if cell.Kind == format.Date && c.Type == record.TypeDate || cell.Kind == format.DateTime && c.Type == record.TypeDateTime {
		return record.StringOf(cell.Text), nil
	}
	var m notation.DateTime
	switch {
	case !c.scanDateOrTime(cell, &m) || m.HasDate == (c.Type == record.TypeTime):
		return record.Value{}, c.misfit(cell)
	case m.Zero:
		return record.Value{}, nil
	case m.ShortYear || !m.Fits.Admits(c.choice):
		return record.Value{}, c.otherNotation(cell, m.Fits, "`columns."+c.Name+".format`")
	case c.Type == record.TypeTime:
		return record.StringOf(m.Time(texts)), nil
	case c.Type == record.TypeDateTime:
		return record.StringOf(m.DateTime(c.choice, texts)), nil
	case !m.Midnight():
		return record.Value{}, fmt.Errorf("%s has a time, but the column holds dates; "+
			"set `columns.%s.type` to datetime", text.Quote(cell.Text), c.Name)
	default:
		return record.StringOf(m.Date(c.choice, texts)), nil
	}
}

func (c *Converter) scanDateOrTime(cell format.Cell, m *notation.DateTime) bool {
	if c.format != nil && cell.Kind <= format.Padded && c.format.Scan(cell.Text, m) {
		return true
	}
	if strings.HasSuffix(cell.Text, "/") {
		return m.ScanEpoch(cell.Text, c.Type == record.TypeDateTime)
	}
	// Eight digits that fail a declared format must not pass in another order.
	return m.Scan(cell.Text) || m.ScanCompact(cell.Text) && (m.Zero || c.format == nil)
}

var (
	yesWords = words.NewSet("1, t, y, yes, x, on, j, ja, oui, si, sí, ano, wahr, vrai")
	noWords  = words.NewSet("0, f, n, no, off, nein, non, ne, falsch, faux")
)

func (c *Converter) toBoolean(cell format.Cell) (record.Value, error) {
	value, ok := parseBool(cell.Text)
	if !ok && c.declared {
		value = yesWords.Has(cell.Text)
		ok = value || noWords.Has(cell.Text)
	}
	if !ok {
		return record.Value{}, c.misfit(cell)
	}
	return record.BoolOf(value), nil
}

// toNested reads JSON in text, as an export writes it. It makes a list of a single value, since XML cannot show
// that a child which occurs once could repeat.
func (c *Converter) toNested(cell format.Cell) (record.Value, error) {
	value := record.StringOf(cell.Text)
	for kind, cellKind := range cellKindOf {
		if cell.Kind == cellKind {
			value.Kind = kind
		}
	}
	if value.Kind == record.String {
		nested, isJSON := json.ParseNested(cell.Text)
		if isJSON && nested.Kind == c.Type.Kind() {
			value = nested
		}
	}
	switch {
	case value.Kind == c.Type.Kind():
	case c.Type == record.TypeMap || !c.declared && cell.Kind != format.Untyped && cell.Kind != format.Map:
		return value, c.misfit(cell)
	case value.Kind == record.Number:
		number, err := record.ParseNumber(cell.Text)
		if err != nil {
			return value, c.misfit(cell)
		}
		value = record.ListOf([]record.Value{number})
	default:
		value = record.ListOf([]record.Value{value})
	}
	if value.Depth() > record.MaxDepth {
		return value, fmt.Errorf("the value is nested more than the %d levels that DynamoDB allows; flatten it", record.MaxDepth)
	}
	return value, nil
}
