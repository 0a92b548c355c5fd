package format_test

import (
	"testing"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

func TestColumnLetters(t *testing.T) {
	for position, want := range map[int]string{0: "A", 25: "Z", 26: "AA", 701: "ZZ", 702: "AAA", format.MaxColumns - 1: "XFD"} {
		ft.Equal(t, format.ColumnLetters(position), want)
	}
}
