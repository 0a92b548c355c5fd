package query

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"

	"sluice/shared/importer"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/text"
)

// Runs returns the latest runs of those datasets, the newest first. A limit of zero is none.
func Runs(ctx context.Context, im *importer.Importer, datasets []string, limit int) ([]ledger.Summary, error) {
	var runs []ledger.Summary
	for _, dataset := range datasets {
		taken := 0
		for run, err := range im.Ledger.Runs(ctx, dataset) {
			if err != nil {
				return nil, err
			}
			runs = append(runs, run.Summary)
			if taken++; taken == limit {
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
func Run(ctx context.Context, im *importer.Importer, id string) (ledger.Run, error) {
	run, err := im.Ledger.Run(ctx, id)
	if !errors.Is(err, ledger.ErrNoRun) {
		return run, err
	}
	datasets, active, err := Visible(ctx, im)
	if err != nil {
		return run, err
	}
	var names []string
	latest := map[string]string{}
	for _, dataset := range datasets {
		names, latest[dataset.Name] = append(names, dataset.Name), statusOf(dataset, active[dataset.Name].Run).LastRun
	}
	return run, &UnknownError{"run", id, latest[text.Nearest(runNumber.ReplaceAllString(id, ""), names)]}
}

var runNumber = regexp.MustCompile(`(--[0-9a-f]+)?-\d+$`)

// ErrExpired means that a run's changes or notes are older than the store keeps them.
var ErrExpired = errors.New("no longer kept")

// Changes yields what a run changed, or set out to: the puts and then the deletes.
func Changes(ctx context.Context, im *importer.Importer, run ledger.Run) iter.Seq2[store.Change, error] {
	return func(yield func(store.Change, error) bool) {
		if run.Plan.Len() == 0 {
			return
		}
		changes, err := plan.Open(ctx, im.Store.Blobs, run.Plan)
		if err != nil {
			yield(store.Change{}, expired(err, "changes", run))
			return
		}
		changes.All(ctx)(yield)
	}
}

// Notes yields the rows that a run rejected, skipped or left out.
func Notes(ctx context.Context, im *importer.Importer, run ledger.Run) iter.Seq2[plan.Note, error] {
	return func(yield func(plan.Note, error) bool) {
		if run.Notes == "" {
			return
		}
		for note, err := range plan.Notes(ctx, im.Store.Blobs, run.Notes) {
			if !yield(note, expired(err, "rejected, skipped and left-out rows", run)) {
				return
			}
		}
	}
}

func expired(err error, what string, run ledger.Run) error {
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
	before, after := record.Value{Kind: record.Map, Text: string(c.Before)}, record.Value{Kind: record.Map, Text: string(c.After)}
	switch c.Op {
	case store.Insert:
		return Change{"insert", c.Key, record.Value{}, after}
	case store.Delete:
		return Change{"delete", c.Key, before, record.Value{}}
	default:
		return Change{"update", c.Key, before, after}
	}
}
