package ledger

import (
	"context"
	"time"

	"sluice/shared/document"
)

// Freshness says how current a dataset is. Applications read it, so its JSON is a contract and has no file names.
type Freshness struct {
	Dataset string `json:"dataset"`
	// Run is the latest run that wrote to the dataset or found it up to date, and Number is that run's.
	Run    string `json:"run"`
	Number int    `json:"number"`
	// Imported is when a file was last imported.
	Imported time.Time `json:"imported,omitzero"`
	// FileTime is the time of the newest file in effect, and SnapshotTime that of the snapshot in effect.
	FileTime     time.Time `json:"file_time,omitzero"`
	SnapshotTime time.Time `json:"snapshot_time,omitzero"`
	// Complete is false after a run was abandoned part way.
	Complete bool `json:"complete"`
}

// Freshness returns the zero value for a dataset that no run has written to.
func (l *Ledger) Freshness(ctx context.Context, name string) (Freshness, error) {
	return l.freshnessDocument(name).Load(ctx)
}

func (l *Ledger) freshnessDocument(name string) *document.Document[Freshness] {
	return documentAt[Freshness](l, freshnessPartition, Slug(name))
}

// recordFreshness publishes the state that the run left, unless a later run has published its own.
func (l *Ledger) recordFreshness(ctx context.Context, run Run, imported time.Time) error {
	if !run.Wrote() {
		return nil
	}
	state := run.After
	next := Freshness{
		Dataset:      run.Dataset,
		Run:          run.ID,
		Number:       run.Number,
		Imported:     imported,
		FileTime:     state.Order.Newest(state).Time(),
		SnapshotTime: state.Snapshot.Time(),
		Complete:     run.Status == Succeeded,
	}
	_, err := l.freshnessDocument(run.Dataset).Update(ctx, func(stored *Freshness) error {
		if stored.Number >= run.Number {
			return document.ErrUnchanged
		}
		*stored = next
		return nil
	})
	return err
}
