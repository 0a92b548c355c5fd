package input

import (
	"testing"

	"sluice/shared/fault"
	"sluice/shared/job"
)

func TestAListingWithSignersIsTheJobsFault(t *testing.T) {
	set := Set{Method: &job.Method{Reading: job.Reading{Format: job.Listing}}, Secrets: job.Secrets{PGPSigners: "a key"}}
	if err := set.Fetch(t.Context()); !fault.IsSettings(err) {
		t.Errorf("got %v, want a settings fault", err)
	}
}
