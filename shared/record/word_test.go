package record

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWordsFindWhatALoopFinds(t *testing.T) {
	const edges = "\x00\x01\x1f !\"#,-\\a\x7f\x80\xa2\xc2\xc3\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		text := slices.Repeat([]byte("a"), random.IntN(26))
		for range min(len(text), random.IntN(4)) {
			text[random.IntN(len(text))] = edges[random.IntN(len(edges))]
		}
		isPlain := !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > 0x7f })
		if IsPlainASCII(string(text)) != isPlain {
			t.Fatalf("IsPlainASCII(%q) is %v", text, !isPlain)
		}
		from := random.IntN(len(text) + 1)
		want := from
		for want < len(text) && text[want] >= ' ' && !slices.Contains([]byte("\"\\\x7f\xc2"), text[want]) {
			want++
		}
		got := nextToEscape(string(text), from)
		if got != want {
			t.Fatalf("nextToEscape(%q, %d) = %d, want %d", text, from, got, want)
		}
	}
}
