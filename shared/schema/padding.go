package schema

import "sluice/shared/record"

// Padding describes the values of a key column that are all digits. It is stored as JSON.
type Padding struct {
	Shortest int  `json:"shortest,omitempty"`
	Longest  int  `json:"longest,omitempty"`
	Zeros    bool `json:"zeros,omitempty"`
}

// PaddingOf describes one value of a key column.
func PaddingOf(key record.Value) Padding {
	if key.Kind != record.String || !record.AllDigits(key.Text) {
		return Padding{}
	}
	width := len(key.Text)
	return Padding{Shortest: width, Longest: width, Zeros: width > 1 && key.Text[0] == '0'}
}

// Merge describes the values of both.
func (p Padding) Merge(other Padding) Padding {
	if p.Longest == 0 {
		return other
	}
	if other.Longest == 0 {
		return p
	}
	return Padding{
		Shortest: min(p.Shortest, other.Shortest),
		Longest:  max(p.Longest, other.Longest),
		Zeros:    p.Zeros || other.Zeros,
	}
}

// StrippedIn reports whether these keys are all padded to one width, and the other's have lost some or all of those zeros.
func (p Padding) StrippedIn(other Padding) bool {
	isPadded := p.Zeros && p.Shortest == p.Longest
	isShorter := other.Longest > 0 && other.Shortest < p.Shortest
	return isPadded && isShorter && (!other.Zeros || other.Longest < p.Shortest)
}
