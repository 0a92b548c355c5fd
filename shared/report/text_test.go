package report

import "testing"

func TestEscapeHidden(t *testing.T) {
	const ordinary = "žluťoučký\tمی\u200cخواهم\n"
	got := escapeHidden(ordinary + "\u2066\u200b\u0085\x7f\u2028")
	if got != ordinary+`\u2066\u200b\u0085\x7f\u2028` {
		t.Errorf("got %q", got)
	}
}

func TestCompact(t *testing.T) {
	for n, want := range map[int]string{7: "7", 10: "10", 999: "999", 1000: "1k", 9420: "9.4k", 9960: "10k", 999_499: "999k", 999_500: "1M", 50_000_000: "50M"} {
		got := compact(n)
		if got != want {
			t.Errorf("%d: got %s, want %s", n, got, want)
		}
	}
}
