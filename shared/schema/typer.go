package schema

import (
	"cmp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/notation"
	"sluice/shared/record"
)

// A Column's Notation is one of these, or a declared format.
var (
	markNames  = [...]string{notation.Point: "decimal point", notation.Comma: "decimal comma"}
	orderNames = [...]string{notation.DayFirst: "day first", notation.MonthFirst: "month first"}
)

// These are the notations of string columns.
const (
	// Numbers or dates whose notation was never proved. Every later file is warned of them too.
	ambiguousNumbers = "numbers as typed"
	ambiguousDates   = "dates as typed"
	// Lists or maps among other values.
	nestedAsJSON = "JSON"
	// Keys as they are read from a file today. Only a Change has this notation.
	cleanKeys = "clean keys"
)

var markOfDecimal = map[string]notation.Choice{".": notation.Point, ",": notation.Comma}

// columnFacts is all that decides one column's type and notation.
type columnFacts struct {
	name       string
	declared   job.Column
	remembered Column
	evidence   *Evidence
	// wasKey says that the column is part of the remembered key.
	isKey, wasKey bool
	// attributeType is set for a key column of a table that the user made.
	attributeType record.Type

	decimal, delimiter   string
	inferTypes, workbook bool
	// fileUsesComma says that the file as a whole speaks for a decimal comma.
	fileUsesComma bool
	place         func(RowRef) string
}

// columnTyper works out one column's converter, and what to warn of.
type columnTyper struct {
	columnFacts
	converter Converter
	warning   string
}

func typeColumn(facts columnFacts) (*columnTyper, error) {
	dateFormat, err := facts.declaredFormat()
	if err != nil {
		return nil, err
	}
	declared := facts.declaredType(dateFormat)
	t := &columnTyper{columnFacts: facts}
	t.converter = Converter{
		Column:     Column{Name: facts.name, Type: facts.fixedType(declared), Normalize: facts.declared.Normalize},
		IsKey:      facts.isKey,
		Required:   facts.declared.IsRequired(),
		format:     dateFormat,
		pad:        facts.declared.Pad,
		declared:   declared != "",
		workbook:   facts.workbook,
		invisible:  facts.evidence.invisible > 0,
		mixedUnits: facts.evidence.mixedUnits(),
	}
	c := &t.converter
	if c.Type == facts.remembered.Type {
		c.Notation = facts.remembered.Notation
	}
	if c.Type == "" {
		c.Type = t.infer()
	}
	t.resolveNotation()
	c.Verbatim = c.Type == record.TypeString && c.pad == 0 && c.Normalize == "" && c.Notation != ambiguousDates && !c.invisible
	return t, nil
}

// declaredFormat returns nil if none is declared.
func (f columnFacts) declaredFormat() (dateFormat *notation.Format, err error) {
	if f.declared.Format != "" {
		dateFormat, err = notation.ParseFormat(f.declared.Format)
	}
	if err != nil {
		return nil, fault.Settingsf("`columns.%s.format` is %q, but %w; write it like DD.MM.YYYY or YYYY-MM-DD HH:mm:ss",
			f.name, f.declared.Format, err)
	}
	return dateFormat, nil
}

// declaredType returns the type that the job names, or implies by a format, a pad, a normaliser or a template.
func (f columnFacts) declaredType(dateFormat *notation.Format) record.Type {
	switch {
	case f.declared.Type != "":
		return f.declared.Type
	case dateFormat == nil && (f.declared.Pad > 0 || f.declared.Normalize != "" || f.declared.Value != ""):
		return record.TypeString
	case dateFormat == nil:
		return ""
	case !dateFormat.HasDate:
		return record.TypeTime
	case dateFormat.HasClock || f.remembered.Type == record.TypeDateTime:
		return record.TypeDateTime
	case f.remembered.Type != record.TypeDate && f.evidence.count(ClassDateTime) > 0:
		return record.TypeDateTime
	default:
		return record.TypeDate
	}
}

// fixedType returns the type that the column has whatever its cells hold, if there is one.
func (f columnFacts) fixedType(declared record.Type) record.Type {
	fixed := cmp.Or(declared, f.remembered.Type)
	switch {
	case !f.isKey:
		return fixed
	case f.attributeType != "" && f.attributeType.Kind() != fixed.Kind():
		return f.attributeType
	case f.attributeType == "" && declared == "" && fixed == record.TypeNumber && !f.wasKey:
		// A column that becomes a key is text as any new key is, so that 007 and 7 stay apart.
		return record.TypeString
	default:
		return cmp.Or(fixed, record.TypeString)
	}
}

func (t *columnTyper) resolveNotation() {
	c := &t.converter
	switch c.Type {
	case record.TypeNumber:
		t.chooseDecimalMark()
		// A column that has held numbers so far needs more to count as codes.
		c.outline = !c.declared && t.isOutline() && !t.evidence.outline.hasHundredths
	case record.TypeDate, record.TypeDateTime, record.TypeTime:
		if t.remembered.Type == record.TypeDate || t.remembered.Type == record.TypeDateTime {
			c.Notation = t.remembered.Notation
		}
		c.Notation = cmp.Or(t.declared.Format, c.Notation)
		c.applyNotation()
		if c.format == nil {
			c.chooseNotation(&t.evidence.orders, orderNames[:])
		}
		t.warnIfSwapped()
	case record.TypeString:
		if c.declared || c.IsKey {
			c.Notation = ""
		}
		t.warnIfAmbiguous()
	}
}

func (t *columnTyper) chooseDecimalMark() {
	c := &t.converter
	marks := &t.evidence.marks
	mark, declared := markOfDecimal[t.decimal]
	onlyPoints := marks.of(notation.Comma).count == 0 && marks.of(notation.Either).count == 0
	switch {
	case declared:
		c.choice = mark
		c.Notation = markNames[mark]
	case c.Notation == markNames[notation.Comma] && onlyPoints:
		// An export has points whatever the dataset's files have, and no value that could be read in two ways.
		c.choice = notation.Point
	case c.Notation == "" && t.doubtsComma() && marks.of(notation.Point).count == 0:
		c.choice = notation.Neutral
	default:
		c.chooseNotation(marks, markNames[:])
	}
}

// chooseNotation takes the remembered notation, or the one that the column proves.
// Where the evidence is split it takes none, so only values that need none are read.
func (c *Converter) chooseNotation(v *votes, names []string) {
	remembered := notation.Choice(max(slices.Index(names, c.Notation), 0))
	c.choice = notation.Neutral
	for _, choice := range []notation.Choice{notation.First, notation.Second} {
		inFavor := v.of(choice).count
		against := v.of(notation.Either ^ choice).count
		upheld := choice == remembered && inFavor >= against
		proved := remembered == notation.Neutral && inFavor > 0 && inFavor >= 10*against
		if upheld || proved {
			c.choice = choice
			c.Notation = names[choice]
		}
	}
}

// Property types the value beside a label, such as "Valid from:", as a column of one cell.
func Property(label string, cell format.Cell) (record.Field, bool) {
	name := record.OneLine(strings.Clone(strings.TrimRight(label, ":=： ")))
	if name == "" {
		return record.Field{}, false
	}
	cell.Text = strings.Clone(cell.Text)
	var evidence Evidence
	evidence.Add(cell, RowRef{})
	typed, err := typeColumn(columnFacts{name: name, evidence: &evidence, inferTypes: true})
	if err != nil {
		return record.Field{}, false
	}
	value, err := typed.converter.Convert(cell, &notation.Arena{})
	return record.Field{Name: name, Value: value}, err == nil && value.Kind != record.Absent
}
