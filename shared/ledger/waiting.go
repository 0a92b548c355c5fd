package ledger

import (
	"context"
	"slices"
	"time"

	"sluice/shared/document"
)

// LongestSilentWait is how long files wait for a part or a sidecar before a person is told.
const LongestSilentWait = time.Hour

// maxWaits keeps a job's state small. Those that have waited longest are kept.
const maxWaits = 20

// Wait is a file, or a set of parts, that cannot be imported until another file comes.
type Wait struct {
	Dataset string `json:"dataset"`
	// File is the newest of the set, and For says what is missing.
	File string `json:"file"`
	For  string `json:"for"`
	// Since is when the first of the files was seen, in UTC.
	Since time.Time `json:"since"`
}

// IsLong reports whether the wait needs a person.
func (w Wait) IsLong(now time.Time) bool { return now.Sub(w.Since) >= LongestSilentWait }

// SetWaits stores what the pass found waiting, unless it has lost the lock.
func (l *JobLock) SetWaits(ctx context.Context, waits []Wait) error {
	waits = slices.SortedStableFunc(slices.Values(waits), func(a, b Wait) int { return a.Since.Compare(b.Since) })
	waits = waits[:min(len(waits), maxWaits)]
	_, err := l.document.Update(ctx, func(state *JobState) error {
		if state.Holder != l.holder || slices.Equal(state.Waits, waits) {
			return document.ErrUnchanged
		}
		state.Waits = waits
		return nil
	})
	return err
}
