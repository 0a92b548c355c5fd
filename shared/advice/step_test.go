package advice_test

import (
	"os/exec"
	"strings"
	"testing"

	"sluice/shared/advice"
	"sluice/shared/text"
)

func TestShellReadsCommandsBack(t *testing.T) {
	for _, name := range []string{"plain", "two words", "a\nb\tc", "'\u202e'", "\u200b", "-it's <i>$(x)\u202e\x1b"} {
		line := advice.On("", "runs", name).Command()
		got, err := exec.CommandContext(t.Context(), "bash", "-c", `sluice() { printf %s "${@: -1}"; }; `+line).Output()
		if err != nil || string(got) != name || strings.ContainsFunc(line, text.Hidden) {
			t.Errorf("%q gave %q (%v), want %q", line, got, err, name)
		}
	}
}
