package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFirstLoadDoesNotFlattenTheRest(t *testing.T) {
	w := newWorld(t)
	w.load("d", numbered(2000, "1"), "id_keys=[id]")
	w.load("d", numbered(40, "2"))
	w.load("d", numbered(20, "x"))
	w.load("d", numbered(20, "3"))
	w.load("d", numbered(1, "4"), "action=delete")
	d := &datasetView{}
	var err error
	d.Stored, err = w.Ledger.Dataset(t.Context(), "d")
	w.must(err)
	w.must(d.describe(t.Context(), w.sources().Datasets))

	var bars []bar
	signs := ""
	for _, slot := range d.Chart().Slots {
		bars, signs = append(bars, slot.Bars...), signs+slot.Mark.Sign
	}
	want := []bar{
		{Lane: "inserted", Label: "2k", Top: 16, Height: brokenBar, Broken: true, Peak: true},
		{Lane: "updated", Label: "40", Top: 68, Height: fullBar, Peak: true},
		{Lane: "updated", Label: "20", Top: 80, Height: fullBar / 2},
		{Lane: "deleted", Label: "1", Top: 136, Height: minBar, Peak: true},
	}
	diff := cmp.Diff(want, bars)
	if diff != "" || signs != "✓✓×✓✓" {
		t.Errorf("marks %s; bars (-want +got):\n%s", signs, diff)
	}
}
