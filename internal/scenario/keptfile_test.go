package scenario

import (
	"errors"
	"strings"
	"testing"

	"sluice/internal/storetest"
	"sluice/shared/dataset"
	"sluice/shared/erase"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/store"
)

const refusedInFormat1 = "id,name\n4,kept\n,no key\n"

func (w *world) runAndOriginal(id string) (ledger.Run, string) {
	stored, err := w.Ledger.Run(w.t.Context(), id)
	w.must(err)
	var original strings.Builder
	w.must(dataset.Reader{Store: w.Store, Ledger: w.Ledger}.WriteOriginal(w.t.Context(), &original, stored, ""))
	return stored, original.String()
}

func TestKeptFilesOfBothKindsAreShownAndPurged(t *testing.T) {
	const sent = "\ufeffid,name\r\n6,new\r\n"
	w := withFormat1Feed(t)
	w.drop("in/delta-3.csv", sent)
	w.pass("delta-3.csv succeeded")

	var blobs []string
	for id, want := range map[string]string{"d-2": refusedInFormat1, "d-4": sent} {
		stored, original := w.runAndOriginal(id)
		wantText(t, original, want)
		blobs = append(blobs, stored.Origin.Files[0].Blob)
	}
	eraser := erase.Eraser{Runner: w.Runner, Jobs: w}
	_, err := eraser.Purge(t.Context(), "d")
	w.must(err)
	for _, blob := range blobs {
		_, err := w.Store.Blobs.Open(t.Context(), blob, 0, -1)
		if !errors.Is(err, store.ErrNotFound) {
			t.Errorf("opening %s after the purge gave %v", blob, err)
		}
	}
}

func TestAlteredKeptFileIsNotImported(t *testing.T) {
	w := withFormat1Feed(t)
	refused, _ := w.runAndOriginal("d-2")
	storetest.PutBlob(t, w.Store.Blobs, refused.Origin.Files[0].Blob, "id,name\n4,altered\n")
	_, err := w.Retry(t.Context(), "d-2", run.Options{})
	if err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
	w.wantNames("a bad a bad")
}
