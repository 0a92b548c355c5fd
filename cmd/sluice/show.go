package main

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/ledger"
)

func (a *app) showCommand() *cobra.Command {
	var all bool
	var rejects, original, part string
	command := a.command(&cobra.Command{
		Use:   "show RUN",
		Short: "Show what a run changed, with old and new values, and the rows that it did not store",
		Example: `  sluice show suppliers-12
  sluice show suppliers-12 --rejects for-the-sender.xlsx
  sluice show suppliers-12 --json | jq '.notes[] | select(.fate == "rejected")'`,
	}, func(ctx context.Context, args []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		run, err := backend.Datasets().Run(ctx, args[0])
		if err != nil {
			return err
		}
		switch {
		case rejects != "":
			return a.writeRejects(ctx, backend.Datasets(), run, rejects)
		case original != "":
			return a.writeOriginal(ctx, backend.Datasets(), run, part, original)
		}
		changes := unexpired(a, backend.Datasets().Changes(ctx, run))
		notes := unexpired(a, backend.Datasets().Notes(ctx, run))
		if a.json {
			return a.view.RunAsJSON(run, changes, notes)
		}
		a.view.RunDetails(run)
		// Whoever decides on a held file must see all that it would do.
		if err := a.view.RunChanges(run, changes, all || run.IsOpenHold()); err != nil {
			return err
		}
		if err := a.view.RunNotes(run, notes, all); err != nil {
			return err
		}
		a.view.Findings(run)
		_ = a.out.Flush()
		opened, err := backend.Datasets().Open(ctx, run.Dataset)
		if err == nil {
			a.suggest(nextSteps(run, opened)...)
		}
		return nil
	})
	command.Flags().BoolVar(&all, "all", false, "show every change and row in full, as --json does")
	command.Flags().StringVar(&rejects, "rejects", "", "write the rejected rows to this .csv or .xlsx `file`, for the sender")
	command.Flags().StringVar(&original, "original", "", "write the kept copy of the run's file to this `file`")
	command.Flags().StringVar(&part, "part", "", "with --original, the `name` of one of the run's several files")
	command.MarkFlagsMutuallyExclusive("rejects", "original")
	return command
}

// nextSteps returns what a person can do about a run that is unfinished, or refused and not dealt with.
func nextSteps(run ledger.Run, opened *dataset.Dataset) []advice.Step {
	switch {
	case run.Ended.IsZero():
		return advice.ForUnfinishedRun(run.Summary)
	case slices.ContainsFunc(opened.Stored.Refusals, func(r ledger.Refusal) bool { return r.Run == run.ID }):
		return advice.ForOpenRefusal(run.Summary, opened.Active != nil)
	default:
		return nil
	}
}

// unexpired makes a warning of the expiry of a run's details, since the rest is still worth showing.
func unexpired[T any](a *app, all iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for one, err := range all {
			if errors.Is(err, dataset.ErrExpired) {
				a.console.Warn("%v", err)
			} else if !yield(one, cmp.Or(err, a.out.Err())) {
				return
			}
		}
	}
}
