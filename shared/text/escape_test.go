package text

import "testing"

func TestEscapingAndClipping(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{got: Escape("ž\u200b\u200c\n\xff", Hidden), want: `ž\u200b` + "\u200c" + `\n` + "\ufffd"},
		{got: EscapeTerminal("\x1b[2J\u202e\xff\ufffd\"\n", "\n"), want: `\x1b[2J\u202e\xff` + "\ufffd\"\n"},
		{got: EscapeJSON("\"\x7f\u009b\""), want: `"\u007f\u009b"`},
		{got: ClipRunes("žluť", 3), want: "žlu…"},
		{got: ClipRunes("žluť", 4), want: "žluť"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
