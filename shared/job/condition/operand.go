package condition

import (
	"strings"
	"time"

	"sluice/shared/notation"
	"sluice/shared/record"
)

// operand is a value or a bound. The zero operand is null, or no bound.
type operand struct {
	text string
	// kind is string, number, date (with a time or without) or time.
	kind record.Type
	// canonical is the text as a column of that kind would store it.
	canonical string
	ambiguous bool
}

func newOperand(literal Literal) operand {
	text := record.KeyText(string(literal))
	if text == "" {
		return operand{}
	}
	number, err := record.ParseNumber(text)
	if err == nil {
		return operand{text: text, kind: record.TypeNumber, canonical: number.Text}
	}
	kind, iso := readDateOrTime(text)
	if kind != "" {
		return operand{text: text, kind: kind, canonical: iso}
	}
	ambiguous := new(notation.Number).Scan(text) || notation.IsAmount(text) || new(notation.DateTime).Scan(text)
	return operand{text: text, kind: record.TypeString, canonical: strings.ToLower(text), ambiguous: ambiguous}
}

// readDateOrTime returns no kind unless the text can be read in just one way.
func readDateOrTime(text string) (kind record.Type, iso string) {
	var written notation.DateTime
	var texts notation.Arena
	switch {
	case !written.Scan(text) || written.Zero || written.ShortYear || written.Fits == notation.Either:
		return "", ""
	case !written.HasDate:
		return record.TypeTime, written.Time(&texts)
	case written.HasClock:
		return record.TypeDate, written.DateTime(written.Fits, &texts)
	default:
		return record.TypeDate, written.Date(written.Fits, &texts)
	}
}

// equals takes a string for a code, not a number, so that 007 and 7 stay apart.
func (o *operand) equals(value record.Value, matchCase bool) bool {
	switch {
	case value.Kind == record.Number:
		return o.kind == record.TypeNumber && o.canonical == value.Text
	case o.text == value.Text, strings.EqualFold(o.text, value.Text) && (!matchCase || o.text == "true" || o.text == "false"):
		return true
	case o.kind == record.TypeDate || o.kind == record.TypeTime:
		order, comparable := o.compare(value)
		return comparable && order == 0
	default:
		return false
	}
}

// compare returns a negative order for a value below the operand, and a positive one for a value above.
func (o *operand) compare(value record.Value) (order int, comparable bool) {
	if o.kind == "" || value.Text == "" {
		return 0, false
	}
	switch o.kind {
	case record.TypeString:
		return strings.Compare(strings.ToLower(value.Text), o.canonical), value.Kind == record.String
	case record.TypeNumber:
		number, err := record.ParseNumber(value.Text)
		return record.CompareNumbers(number.Text, o.canonical), err == nil
	default:
		kind, iso := readDateOrTime(value.Text)
		if kind != o.kind {
			return 0, false
		}
		return compareTimes(iso, o.canonical), true
	}
}

// compareTimes takes ISO 8601. A date without a time stands for its whole day, and zones count only if both have one.
func compareTimes(a, b string) int {
	const day = len(time.DateOnly)
	if len(a) >= day && len(b) >= day && (len(a) == day || len(b) == day) {
		return strings.Compare(a[:day], b[:day])
	}
	aInstant, aErr := time.Parse(time.RFC3339, a)
	bInstant, bErr := time.Parse(time.RFC3339, b)
	if aErr == nil && bErr == nil {
		return aInstant.Compare(bInstant)
	}
	return strings.Compare(withoutZone(a), withoutZone(b))
}

func withoutZone(iso string) string {
	zone := strings.LastIndexAny(iso, "Z+-")
	if zone < len(time.DateOnly) {
		return iso
	}
	return iso[:zone]
}
