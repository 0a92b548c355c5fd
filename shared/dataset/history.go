package dataset

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"

	"sluice/shared/changeset"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/text"
)

// Runs returns the latest runs of those datasets, the newest first. A limit of zero is none.
func (r Reader) Runs(ctx context.Context, datasets []string, limit int) ([]ledger.Summary, error) {
	var runs []ledger.Summary
	for _, dataset := range datasets {
		taken := 0
		for run, err := range r.Ledger.Runs(ctx, dataset) {
			if err != nil {
				return nil, err
			}
			runs = append(runs, run.Masked())
			taken++
			if taken == limit {
				break
			}
		}
	}
	// One dataset's runs are in order already, whatever their writers' clocks said.
	if len(datasets) > 1 {
		slices.SortStableFunc(runs, func(a, b ledger.Summary) int { return b.Started.Compare(a.Started) })
	}
	if limit > 0 {
		runs = runs[:min(limit, len(runs))]
	}
	return runs, nil
}

// Run returns a run, or an *UnknownError that names the latest run of the dataset most like it.
func (r Reader) Run(ctx context.Context, id string) (ledger.Run, error) {
	run, err := r.Ledger.Run(ctx, id)
	if !errors.Is(err, ledger.ErrNoRun) {
		return run, err
	}
	datasets, active, err := r.Visible(ctx)
	if err != nil {
		return run, err
	}
	var names []string
	latest := map[string]string{}
	for _, dataset := range datasets {
		names = append(names, dataset.Name)
		latest[dataset.Name] = statusOf(dataset, active[dataset.Name].Run).LastRun
	}
	return run, &UnknownError{Kind: "run", Name: id, Nearest: latest[text.Nearest(runNumber.ReplaceAllString(id, ""), names)]}
}

var runNumber = regexp.MustCompile(`(--[0-9a-f]+)?-\d+$`)

// ErrExpired means that a run's changes or notes are older than the store keeps them.
var ErrExpired = errors.New("no longer kept")

// Changes yields what a run changed, or set out to: the puts and then the deletes.
func (r Reader) Changes(ctx context.Context, run ledger.Run) iter.Seq2[store.Change, error] {
	return func(yield func(store.Change, error) bool) {
		if run.Plan.Len() == 0 {
			return
		}
		changes, err := changeset.Open(ctx, r.Store.Blobs, run.Plan)
		if err != nil {
			yield(store.Change{}, expired(err, "changes", run))
			return
		}
		changes.All(ctx)(yield)
	}
}

// Notes yields the rows that a run rejected, skipped or left out.
func (r Reader) Notes(ctx context.Context, run ledger.Run) iter.Seq2[changeset.Note, error] {
	return func(yield func(changeset.Note, error) bool) {
		if run.Notes == "" {
			return
		}
		for note, err := range changeset.Notes(ctx, r.Store.Blobs, run.Notes) {
			if !yield(note, expired(err, "rejected, skipped and left-out rows", run)) {
				return
			}
		}
	}
}

func expired(err error, what string, run ledger.Run) error {
	if errors.Is(err, store.ErrNotFound) && run.Purged {
		return fmt.Errorf("the %s of run %s were purged, and are %w", what, run.ID, ErrExpired)
	}
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("the %s of run %s are %w", what, run.ID, ErrExpired)
	}
	return err
}

// Change is a change as users are shown it. Its JSON is part of the command line's contract.
type Change struct {
	Op     string       `json:"op"`
	Key    string       `json:"key"`
	Before record.Value `json:"before"`
	After  record.Value `json:"after"`
}

// ChangeOf returns a planned change with null for the side on which there is no record.
func ChangeOf(c store.Change) Change {
	before := record.Value{Kind: record.Map, Text: string(c.Before)}
	after := record.Value{Kind: record.Map, Text: string(c.After)}
	switch c.Op {
	case store.Insert:
		return Change{Op: "insert", Key: c.Key, After: after}
	case store.Delete:
		return Change{Op: "delete", Key: c.Key, Before: before}
	default:
		return Change{Op: "update", Key: c.Key, Before: before, After: after}
	}
}
