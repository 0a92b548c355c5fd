// Package sums adds up a table's columns before their notation is known, to prove its totals.
// The sums are evidence and never stored, so floats do.
package sums

import (
	"math"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/notation"
)

// Running is what the records so far add up to. The zero Running has no records.
type Running struct {
	// InGroup counts the records since the last total.
	Records, InGroup int

	columns []column
	texts   notation.Arena
}

type column struct {
	whole, group amount
	last         string
}

// amount is a number as read with each decimal mark, or 0 where it cannot be read so.
type amount struct{ withPoint, withComma float64 }

// Add takes a record.
func (r *Running) Add(cells []format.Cell) {
	r.Records++
	r.InGroup++
	for position, cell := range cells {
		if cell.Kind == format.Empty {
			continue
		}
		c := r.at(position)
		c.last = cell.Text
		number := r.amountOf(cell)
		c.whole.add(number)
		c.group.add(number)
	}
}

// StartGroup notes a total.
func (r *Running) StartGroup() {
	r.InGroup = 0
	for i := range r.columns {
		r.columns[i].group = amount{}
	}
}

// Last returns a column's latest text.
func (r *Running) Last(position int) string { return r.at(position).last }

// IsSum reports whether the cell is the sum of its column, or of the column since the last total.
func (r *Running) IsSum(position int, cell format.Cell) bool {
	number := r.amountOf(cell)
	return number.matches(r.at(position).whole) || number.matches(r.at(position).group)
}

// IsCount reports whether the cell gives the number of records, in a column that has nothing to sum.
func (r *Running) IsCount(position int, cell format.Cell) bool {
	return r.Records > 0 && r.at(position).whole == amount{} && r.amountOf(cell).withPoint == float64(r.Records)
}

// IsNonZero reports whether the cell is a number other than zero.
func (r *Running) IsNonZero(cell format.Cell) bool { return r.amountOf(cell) != amount{} }

func (r *Running) at(position int) *column {
	for len(r.columns) <= position {
		r.columns = append(r.columns, column{})
	}
	return &r.columns[position]
}

func (r *Running) amountOf(cell format.Cell) amount {
	if cell.Kind == format.Number {
		exact, _ := strconv.ParseFloat(cell.Text, 64)
		return amount{withPoint: exact, withComma: exact}
	}
	var number notation.Number
	if cell.Kind != format.Untyped && cell.Kind != format.String || !number.Scan(strings.Trim(cell.Text, "$€£¥ ")) {
		return amount{}
	}
	return amount{withPoint: r.floatOf(&number, notation.Point), withComma: r.floatOf(&number, notation.Comma)}
}

func (r *Running) floatOf(number *notation.Number, mark notation.Choice) float64 {
	if !number.Fits.Admits(mark) {
		return 0
	}
	exact, err := number.Value(mark, &r.texts)
	if err != nil {
		return 0
	}
	value, _ := strconv.ParseFloat(exact.Text, 64)
	return value
}

func (a *amount) add(other amount) {
	a.withPoint += other.withPoint
	a.withComma += other.withComma
}

func (a *amount) matches(sum amount) bool {
	return isRoundedSum(a.withPoint, sum.withPoint) || isRoundedSum(a.withComma, sum.withComma)
}

// isRoundedSum allows for the rounding of the figures that are shown, and for that of floats.
func isRoundedSum(value, sum float64) bool {
	tolerance := min(0.051, math.Abs(value)/1000) + math.Abs(value)/1e9
	return value != 0 && math.Abs(value-sum) <= tolerance
}
