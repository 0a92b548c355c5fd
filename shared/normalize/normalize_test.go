package normalize

import "testing"

func TestApply(t *testing.T) {
	for _, c := range []struct {
		kind        Kind
		value, want string
	}{
		{kind: Text, value: "  Müller & Söhne,  GmbH. ", want: "muller sohne gmbh"},
		{kind: Text, value: "Mu\u0308ller\u00a0STRAẞE", want: "muller strasse"},
		{kind: Text, value: "Łódź Ørsted İzmir", want: "lodz orsted izmir"},
		{kind: Text, value: "O’Neil´s Café™", want: "oneils cafe"},
		{kind: Text, value: "ΟΔΌΣ οδός", want: "οδοσ οδοσ"},
		{kind: Text, value: "ＡＢＣ　東京", want: "abc 東京"},
		{kind: Text, value: " - ", want: ""},
		{kind: ID, value: "de89 3704-0044.0", want: "DE89370400440"},
		{kind: ID, value: "a\u0308-００7", want: "Ä007"},
		{kind: VAT, value: "de 811 111 111", want: "DE811111111"},
		{kind: "", value: " a-B ", want: " a-B "},
	} {
		got := c.kind.Apply(c.value)
		if got != c.want {
			t.Errorf("%s of %q = %q, want %q", c.kind, c.value, got, c.want)
		}
		if c.kind.Apply(got) != got {
			t.Errorf("%s changes its own result %q", c.kind, got)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		kind Kind
		a, b string
		want bool
	}{
		{kind: Text, a: "A.B.C. Bau", b: "abc-bau", want: true},
		{kind: Text, a: "Hall 1-23", b: "Hall 12-3", want: false},
		{kind: Text, a: "-", b: "?", want: false},
		{kind: ID, a: "007", b: "7", want: false},
		{kind: ID, a: "DE811111111", b: "811111111", want: false},
		{kind: VAT, a: "DE 811 111 111", b: "811111111", want: true},
		{kind: VAT, a: "DE811111111", b: "EE811111111", want: false},
		{kind: VAT, a: "ESB12345678", b: "B-12345678", want: true},
		{kind: VAT, a: "A12345678", b: "B12345678", want: false},
		{kind: VAT, a: "EL123456789", b: "GR123456789", want: true},
		{kind: VAT, a: "CHE-123.456.789 MWST", b: "123456789", want: true},
		{kind: VAT, a: "DE", b: "", want: false},
		{kind: "", a: "a", b: "A", want: false},
	} {
		if c.kind.Match(c.a, c.b) != c.want || c.kind.Match(c.b, c.a) != c.want {
			t.Errorf("%s: match of %q and %q is not %v", c.kind, c.a, c.b, c.want)
		}
	}
}

func TestIsPlaceholder(t *testing.T) {
	for _, c := range []struct {
		kind                 Kind
		placeholders, values []string
	}{
		{
			kind:         VAT,
			placeholders: []string{"", "exempt", "DE", "0", "ATU00000000", "NL999999999B99"},
			values:       []string{"DE811111111", "DE100000000", "FR9"},
		},
		{
			kind:         ID,
			placeholders: []string{"-", "n/a", "NA", "k.A.", "Unknown", "0", "XXXX", "DE00 0000 0000 0000 0000 00"},
			values:       []string{"DEUTDEFF", "ND", "A0", "999999", "000102"},
		},
		{
			kind:         Text,
			placeholders: []string{"?", "N.A.", "Entfällt", "not  applicable"},
			values:       []string{"NA", "0", "Unknown Worlds", "Citibank N.A."},
		},
		{kind: "", placeholders: []string{"--", "NULL", "#N/A"}, values: []string{"NA", "0", "X", "€"}},
	} {
		for _, value := range c.placeholders {
			if !c.kind.IsPlaceholder(value) {
				t.Errorf("%s takes %q for a value", c.kind, value)
			}
		}
		for _, value := range c.values {
			if c.kind.IsPlaceholder(value) {
				t.Errorf("%s takes %q for a placeholder", c.kind, value)
			}
		}
	}
}
