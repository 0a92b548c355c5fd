package record

import (
	"strings"
	"testing"
)

func TestIsPlainASCIISeesEveryByteAtEveryPlace(t *testing.T) {
	const length = 19
	for at := range length {
		for b := range 256 {
			text := strings.Repeat(" ", at) + string([]byte{byte(b)}) + strings.Repeat("\x7f", length-at-1)
			if IsPlainASCII(text) != (b >= ' ' && b <= 0x7f) {
				t.Errorf("wrong for %q", text)
			}
		}
	}
}
