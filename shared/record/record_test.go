package record

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func number(text string) Value { return Value{Number, text} }

func randomText(random *rand.Rand) (text string) {
	for range random.IntN(5) {
		text += pick(random, "a", "#", `\`, `"`, "\n", "\x00", "\x1b", "\x7f", "\u0080", "\u009f", "\u00a0", "é", "😀", strings.Repeat("x", 130))
	}
	return text
}

func TestKeys(t *testing.T) {
	for got, want := range map[string]string{
		JoinKey(`a#b\`): `a#b\`, JoinKey("a#b", `c\`, ""): `a\#b#c\\#`, KeyText(" Ma\u0308rz\u00a0\t"): "März", KeyText("0042"): "0042",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = randomText(random)
		}
		got := SplitKey(JoinKey(parts...), len(parts))
		if !slices.Equal(got, parts) {
			t.Fatalf("%q came back as %q", parts, got)
		}
	}
}

// Plans and the embedded store hold these bytes.
func TestTheEncodingIsFixed(t *testing.T) {
	got := NewItem([]Field{
		{"n", number("1.5")}, {"gone", Value{}}, {"l", ListOf([]Value{BoolOf(true), {}})}, {"m", MapOf([]Field{{"s", StringOf("é")}})},
	})
	want := Item("\x01l\x04\x0a\x00\x03\x04true\x00\x06\x00" + "\x01m\x05\x06\x01s\x01\x02é" + "\x01n\x02\x031.5")
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func itemOf(values map[string]Value) Item {
	var fields []Field
	for name, value := range values {
		fields = append(fields, Field{name, value})
	}
	return NewItem(fields)
}

func TestItemsAndDiffAgreeWithMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	names := []string{"", "B", "a", "ab", strings.Repeat("n", 200), "é"}
	randomValues := func() map[string]Value {
		values := map[string]Value{}
		for range random.IntN(8) {
			values[pick(random, names...)] = pick(random, StringOf("1"), number("1"), StringOf(""), Value{Kind: Null}, StringOf(randomText(random)))
		}
		return values
	}
	for range 2000 {
		before, after := randomValues(), randomValues()
		var want []Difference
		for _, name := range names {
			got := itemOf(before).Get(name)
			if got != before[name] {
				t.Fatalf("%q of %v is %v", name, before, got)
			}
			if before[name] != after[name] {
				want = append(want, Difference{name, before[name], after[name]})
			}
		}
		got := Diff(itemOf(before), itemOf(after))
		if !slices.Equal(got, want) || (itemOf(before) == itemOf(after)) != maps.Equal(before, after) {
			t.Fatalf("%v to %v: got %v, want %v", before, after, got, want)
		}
	}
}

func TestSizes(t *testing.T) {
	for value, want := range map[Value]int{
		StringOf("März"): 5, BoolOf(false): 1, {Kind: Null}: 1, {Binary, "\x00\xff"}: 2,
		number("7"): 2, number("12"): 2, number("123"): 3, number("1000000"): 2, number("110"): 3, number("-12"): 3,
		number("1.5"): 3, number("0.15"): 2, number("0.015"): 3, number("-0.0001"): 3, number(strings.Repeat("9", 38)): 20,
		ListOf(nil): 3, ListOf([]Value{StringOf("ab"), number("1")}): 9, MapOf([]Field{{"key", StringOf("ab")}}): 9,
		SetOf(StringSet, []Value{StringOf("ab"), StringOf("c")}): 3,
	} {
		got := value.Size()
		if got != want {
			t.Errorf("%v takes %d bytes, want %d", value, got, want)
		}
	}
	got := NewItem([]Field{{"é", StringOf("abc")}, {"n", number("5")}}).Size()
	if got != 8 {
		t.Errorf("the item takes %d bytes", got)
	}
	units := []int{WriteUnits(0), WriteUnits(1024), WriteUnits(1025), ReadUnits(0), ReadUnits(4096), ReadUnits(4097)}
	if !slices.Equal(units, []int{1, 1, 2, 1, 1, 2}) {
		t.Errorf("units: %v", units)
	}
	depth := ListOf([]Value{number("1"), MapOf([]Field{{"a", ListOf(nil)}})}).Depth()
	if depth != 3 {
		t.Errorf("depth: %d", depth)
	}
}

func TestJSON(t *testing.T) {
	got := AppendObject(nil, []Field{
		{"gone", Value{}}, {"z", number("12345678901234567890.1")}, {"b", Value{Binary, "\x00\xff"}},
		{"l", ListOf([]Value{{}, BoolOf(true), MapOf(nil), ListOf(nil)})}, {"s", SetOf(StringSet, []Value{StringOf("<b>"), StringOf("\n")})},
	})
	want := `{"z":12345678901234567890.1,"b":"AP8=","l":[null,true,{},[]],"s":["\n","<b>"]}`
	if string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestQuotedTextReadsBackAndHasNoControls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for range 3000 {
		text := randomText(random)
		quoted := AppendQuoted(nil, text)
		var back string
		if err := json.Unmarshal(quoted, &back); err != nil || back != text || strings.ContainsFunc(string(quoted), unicode.IsControl) {
			t.Fatalf("%q became %q, and then %q, %v", text, quoted, back, err)
		}
	}
}
