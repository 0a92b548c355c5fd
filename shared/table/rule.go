package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// workbookDigits is how many digits of a number a workbook keeps.
const workbookDigits = 15

// rule turns a column's cells into values.
type rule struct {
	Column
	choice notation.Choice
	format *notation.Format
	pad    int
	// A declared type takes more spellings than one that was found: 0042 as a number, yes as a boolean.
	declared, key, required, workbook bool
	// verbatim says that text is stored as it is.
	verbatim bool
}

// adoptNotation sets the rule up for its column's Notation.
func (r *rule) adoptNotation() {
	if at := max(slices.Index(markNames[:], r.Notation), slices.Index(orderNames[:], r.Notation)); at >= 0 {
		r.choice = notation.Choice(at)
	} else if declared, err := notation.ParseFormat(r.Notation); err == nil {
		r.format, r.choice = declared, declared.Order
	}
}

var kindsOfValues = map[record.Kind]format.Kind{
	record.String: format.Untyped, record.Number: format.Number, record.Bool: format.Bool, record.List: format.List, record.Map: format.Map,
}

// Convert returns a stored value, or text typed by a user, as a value of the column, or says why it cannot be one.
func Convert(value record.Value, to Column) (record.Value, error) {
	if to.Type == "" || value.Kind == record.Absent || value.Kind == record.Null {
		return value, nil
	}
	kind, known := kindsOfValues[value.Kind]
	if !known {
		return value, fmt.Errorf("binary data and sets cannot become a %s", to.Type)
	}
	cell := format.Cell{Kind: kind, Text: value.Text}
	if kind == format.Untyped && to.Type != record.TypeString {
		if cell.Text = strings.TrimSpace(cell.Text); cell.Text == "" {
			return record.Value{}, nil
		}
	}
	r := rule{Column: to, declared: true}
	r.adoptNotation()
	// Sluice prints numbers with a point, so people type them so.
	if n := (notation.Number{}); to.Type == record.TypeNumber && n.Scan(cell.Text) && n.Fits == notation.Point {
		r.choice = notation.Point
	}
	return r.convert(cell, &notation.Arena{})
}

// convert reads a cell that is not empty.
func (r *rule) convert(cell format.Cell, texts *notation.Arena) (record.Value, error) {
	if cell.Kind >= format.Error {
		return record.Value{}, cellFault(cell)
	}
	switch r.Type {
	case record.TypeString:
		return r.toString(cell)
	case record.TypeNumber:
		return r.toNumber(cell, texts)
	case record.TypeDate, record.TypeDateTime, record.TypeTime:
		return r.toMoment(cell, texts)
	case record.TypeBoolean:
		return r.toBoolean(cell)
	case record.TypeList, record.TypeMap:
		return r.toNested(cell)
	default: // the column has only dates of zeros
		return record.Value{}, nil
	}
}

func cellFault(cell format.Cell) error {
	if cell.Kind == format.Uncached {
		return errors.New("the formula has no stored result; open the workbook in a spreadsheet program and save it again")
	}
	return fmt.Errorf("the cell holds the error %s; correct it, or list it in `null_values`", clip(cell.Text, 60))
}

func (r *rule) misfit(cell format.Cell) error {
	return fmt.Errorf("%s is not a %s; correct it, list it in `null_values`, or change `columns.%s.type`", quote(textOf(cell)), r.Type, r.Name)
}

func (r *rule) toString(cell format.Cell) (record.Value, error) {
	text := cell.Text
	switch cell.Kind {
	case format.Number:
		if number, err := record.ParseNumber(text); err == nil {
			text = number.Text
		}
	case format.List, format.Map:
		if r.key || !r.declared && r.Notation != nestedAsJSON {
			return record.Value{}, r.misfit(cell)
		}
		text = textOf(cell)
	}
	if r.Notation == unsettledDates && classOf(cell) == classZeroDate {
		return record.Value{}, nil
	}
	if r.key {
		text = record.KeyText(text)
	}
	if len(text) < r.pad && record.AllDigits(text) {
		text = strings.Repeat("0", r.pad-len(text)) + text
	}
	return record.StringOf(text), nil
}

// checkKey rejects a key that has lost digits, since it may now be that of another record.
func (r *rule) checkKey(cell format.Cell) error {
	switch {
	case notation.IsRounded(cell.Text):
		return fmt.Errorf("the key %s is in scientific notation, so a spreadsheet has rounded it; export the column as text", quote(cell.Text))
	case r.workbook && cell.Kind == format.Number && len(cell.Text) > workbookDigits && record.AllDigits(cell.Text):
		return fmt.Errorf("the key %s is a number of more than the 15 digits that a workbook keeps; enter it as text", quote(cell.Text))
	default:
		return nil
	}
}

func (r *rule) toNumber(cell format.Cell, texts *notation.Arena) (value record.Value, err error) {
	switch cell.Kind {
	case format.Number:
		value, err = record.ParseNumber(cell.Text)
	case format.Untyped, format.String, format.Padded:
		var number notation.Number
		switch {
		case !number.Scan(cell.Text):
			return value, r.misfit(cell)
		case number.Lossy && !r.declared:
			return value, fmt.Errorf("%s is written like a code, but the column holds numbers; set `columns.%s.type` to string or number", quote(cell.Text), r.Name)
		case !number.Fits.Admits(r.choice):
			return value, r.otherNotation(cell, number.Fits, "`decimal`")
		}
		value, err = number.Value(r.choice, texts)
	default:
		return value, r.misfit(cell)
	}
	if err != nil {
		return value, fmt.Errorf("%s is past a limit: %w; round it, or set `columns.%s.type` to string", quote(cell.Text), err, r.Name)
	}
	return value, nil
}

func (r *rule) otherNotation(cell format.Cell, fits notation.Choice, setting string) error {
	switch {
	case r.Notation == "":
		return fmt.Errorf("%s is in a notation that the column does not settle; set %s", quote(cell.Text), setting)
	case r.choice == notation.Neutral && r.format == nil && fits == notation.Either:
		return fmt.Errorf("%s can be read in two ways, and other values contradict the column's notation (%s); set %s", quote(cell.Text), r.Notation, setting)
	default:
		return fmt.Errorf("%s does not fit the column's notation (%s); correct it, or set %s", quote(cell.Text), r.Notation, setting)
	}
}

func (r *rule) toMoment(cell format.Cell, texts *notation.Arena) (record.Value, error) {
	if cell.Kind == format.Date && r.Type == record.TypeDate || cell.Kind == format.DateTime && r.Type == record.TypeDateTime {
		return record.StringOf(cell.Text), nil
	}
	var m notation.Moment
	switch {
	case !r.scanMoment(cell, &m) || m.HasDate == (r.Type == record.TypeTime):
		return record.Value{}, r.misfit(cell)
	case m.Zero:
		return record.Value{}, nil
	case m.ShortYear || !m.Fits.Admits(r.choice):
		return record.Value{}, r.otherNotation(cell, m.Fits, "`columns."+r.Name+".format`")
	case r.Type == record.TypeTime:
		return record.StringOf(m.Time(texts)), nil
	case r.Type == record.TypeDateTime:
		return record.StringOf(m.DateTime(r.choice, texts)), nil
	case !m.Midnight():
		return record.Value{}, fmt.Errorf("%s has a time, but the column holds dates; set `columns.%s.type` to datetime", quote(cell.Text), r.Name)
	default:
		return record.StringOf(m.Date(r.choice, texts)), nil
	}
}

func (r *rule) scanMoment(cell format.Cell, m *notation.Moment) bool {
	if r.format != nil && cell.Kind <= format.Padded && r.format.Scan(cell.Text, m) {
		return true
	}
	// Eight digits that fail a declared format must not pass in another order.
	return m.Scan(cell.Text) || m.ScanCompact(cell.Text) && (m.Zero || r.format == nil)
}

var (
	yesWords = vocabularyOf("1, t, y, yes, x, on, j, ja, oui, si, sí, ano, wahr, vrai")
	noWords  = vocabularyOf("0, f, n, no, off, nein, non, ne, falsch, faux")
)

func (r *rule) toBoolean(cell format.Cell) (record.Value, error) {
	value, ok := boolOf(cell.Text)
	if !ok && r.declared {
		value = yesWords.has(cell.Text)
		ok = value || noWords.has(cell.Text)
	}
	if !ok {
		return record.Value{}, r.misfit(cell)
	}
	return record.BoolOf(value), nil
}

// toNested makes a list of a single value, since XML cannot show that a child which occurs once could repeat.
func (r *rule) toNested(cell format.Cell) (record.Value, error) {
	value := record.StringOf(cell.Text)
	for kind, cellKind := range kindsOfValues {
		if cell.Kind == cellKind {
			value.Kind = kind
		}
	}
	switch {
	case value.Kind == r.Type.Kind():
	case r.Type == record.TypeMap || !r.declared && cell.Kind != format.Untyped && cell.Kind != format.Map:
		return value, r.misfit(cell)
	case value.Kind == record.Number:
		number, err := record.ParseNumber(cell.Text)
		if err != nil {
			return value, r.misfit(cell)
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
