package schema_test

import (
	"testing"

	"sluice/shared/record"
	"sluice/shared/schema"
)

func TestConvert(t *testing.T) {
	text, number := record.StringOf, func(text string) record.Value { return record.Value{Kind: record.Number, Text: text} }
	numbers := schema.Column{Type: record.TypeNumber}
	commaNumbers := schema.Column{Type: record.TypeNumber, Notation: "decimal comma"}
	dayFirst := schema.Column{Type: record.TypeDate, Notation: "day first"}
	for _, c := range []struct {
		from record.Value
		to   schema.Column
		want record.Value
	}{
		{text("0042"), numbers, number("42")},
		{text("2.500"), commaNumbers, number("2500")},
		{text("4.75"), commaNumbers, number("4.75")},
		{text("4.75"), numbers, number("4.75")},
		{text("2.500"), numbers, record.Value{}},
		{number("2.5"), commaNumbers, number("2.5")},
		{number("42"), schema.Column{Type: record.TypeString}, text("42")},
		{text(""), schema.Column{Type: record.TypeString}, text("")},
		{text("05/06/2024"), dayFirst, text("2024-06-05")},
		{text("2024-06-05"), schema.Column{Type: record.TypeDateTime, Notation: "MM/DD/YYYY"}, text("2024-06-05T00:00:00")},
		{text("Yes"), schema.Column{Type: record.TypeBoolean}, record.BoolOf(true)},
		{text("x"), numbers, record.Value{}},
		{text("x"), schema.Column{}, text("x")},
		{record.Value{Kind: record.Binary, Text: "x"}, numbers, record.Value{}},
	} {
		got, err := schema.Convert(c.from, c.to)
		fails := c.want.Kind == record.Absent
		if fails != (err != nil) || !fails && got != c.want {
			t.Errorf("Convert(%v, %+v) = %v, %v; want %v", c.from, c.to, got, err, c.want)
		}
	}
}
