package table

import (
	"fmt"
	"strings"
	"sync"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// reference reads a column that a condition, a rule or a template names. The column need not be stored.
type reference struct {
	name string
	// A computed column has a template, and any other a position.
	template *template
	position int

	// converter gives the text as the file has it, unless the column's settings or a comparison ask for more.
	converter  schema.Converter
	nullValues []string
}

// arenas let several goroutines use one reference.
var arenas = sync.Pool{New: func() any { return &notation.Arena{} }}

// cell returns an empty cell for one of null_values.
func (r *reference) cell(row *spool.Row) (format.Cell, error) {
	if r.template != nil {
		return r.template.cell(row)
	}
	return r.cellAt(row, r.position), nil
}

func (r *reference) cellAt(row *spool.Row, position int) format.Cell {
	cell := visible(row.Cell(position))
	if isNull(cell, r.nullValues) {
		return format.Cell{}
	}
	return cell
}

func (r *reference) convert(cell format.Cell) (record.Value, error) {
	if cell.Kind == format.Empty {
		return record.Value{}, nil
	}
	texts, _ := arenas.Get().(*notation.Arena)
	defer arenas.Put(texts)
	return r.converter.Convert(cell, texts)
}

// template computes a column's cells.
type template struct {
	terms []term
	// isKey says that a term which is empty or has lost digits could give the key of another record.
	isKey bool
}

// term is a column or, without one, fixed text.
type term struct {
	column *reference
	// optional says that the column may be empty in a key.
	optional bool
	text     string
}

// cell returns an empty cell if the template names columns and they are all empty.
func (t *template) cell(row *spool.Row) (format.Cell, error) {
	var result strings.Builder
	columns, filled := 0, 0
	for _, term := range t.terms {
		if term.column == nil {
			result.WriteString(term.text)
			continue
		}
		value, err := t.read(term, row)
		if err != nil {
			return format.Cell{}, fmt.Errorf("{%s}: %w", term.column.name, err)
		}
		columns++
		if value != "" {
			filled++
		}
		result.WriteString(value)
	}
	trimmed := strings.TrimSpace(result.String())
	if trimmed == "" || columns > 0 && filled == 0 {
		return format.Cell{}, nil
	}
	return format.Cell{Kind: format.Untyped, Text: trimmed}, nil
}

func (t *template) read(term term, row *spool.Row) (string, error) {
	cell, err := term.column.cell(row)
	if err == nil && t.isKey {
		err = term.column.converter.CheckKey(cell)
	}
	if err != nil {
		return "", err
	}
	value, err := term.column.convert(cell)
	if err == nil && t.isKey && value.Text == "" && !term.optional {
		return "", fmt.Errorf("it is empty, and the key is computed from it; fill it in, or set `columns.%s.required` to false", term.column.name)
	}
	return value.String(), err
}

// positions returns those of the file's columns that the template reads.
func (t *template) positions() []int {
	var positions []int
	for _, term := range t.terms {
		if term.column != nil {
			positions = append(positions, term.column.positions()...)
		}
	}
	return positions
}

func (r *reference) positions() []int {
	if r.template != nil {
		return r.template.positions()
	}
	return []int{r.position}
}
