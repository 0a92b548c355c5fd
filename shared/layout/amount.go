package layout

import (
	"math"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/notation"
)

// amount is a number as read with each decimal mark, or 0 where it cannot be read so.
// It is evidence and never stored, so floats do.
type amount struct{ withPoint, withComma float64 }

func (s *sums) amountOf(cell format.Cell) amount {
	if cell.Kind == format.Number {
		exact, _ := strconv.ParseFloat(cell.Text, 64)
		return amount{withPoint: exact, withComma: exact}
	}
	var number notation.Number
	if cell.Kind != format.Untyped && cell.Kind != format.String || !number.Scan(strings.Trim(cell.Text, "$€£¥ ")) {
		return amount{}
	}
	return amount{withPoint: s.floatOf(&number, notation.Point), withComma: s.floatOf(&number, notation.Comma)}
}

func (s *sums) floatOf(number *notation.Number, mark notation.Choice) float64 {
	if !number.Fits.Admits(mark) {
		return 0
	}
	exact, err := number.Value(mark, &s.texts)
	if err != nil {
		return 0
	}
	float, _ := strconv.ParseFloat(exact.Text, 64)
	return float
}

func (a *amount) add(other amount) {
	a.withPoint += other.withPoint
	a.withComma += other.withComma
}

func (a *amount) matches(sum amount) bool {
	return isRoundedSum(a.withPoint, sum.withPoint) || isRoundedSum(a.withComma, sum.withComma)
}

// isRoundedSum allows for the rounding of the figures that are shown, and for that of floats.
func isRoundedSum(shown, sum float64) bool {
	tolerance := min(0.051, math.Abs(shown)/1000) + math.Abs(shown)/1e9
	return shown != 0 && math.Abs(shown-sum) <= tolerance
}
