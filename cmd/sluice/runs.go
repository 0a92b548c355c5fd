package main

import (
	"context"

	"github.com/spf13/cobra"

	"sluice/shared/ledger"
	"sluice/shared/text"
)

// What is shown unless all is asked for: runs in all, and a run's changes and rows of each kind.
const (
	runsListed   = 20
	shownOfAKind = 10
)

func (a *app) runsCommand() *cobra.Command {
	var all bool
	command := a.command(&cobra.Command{
		Use:   "runs [DATASET]",
		Short: "List the runs, the newest first",
		Example: `  sluice runs
  sluice runs suppliers --json | jq 'select(.status == "failed")'`,
	}, func(ctx context.Context, datasets []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		if len(datasets) == 0 {
			datasets, err = backend.Datasets().Names(ctx)
		} else {
			_, err = backend.Datasets().Open(ctx, datasets[0])
		}
		if err != nil {
			return err
		}
		limit := runsListed + 1 // one more tells that there are more
		if all || a.json {
			limit = 0
		}
		runs, err := backend.Datasets().Runs(ctx, datasets, limit)
		switch {
		case err != nil:
			return err
		case a.json:
			for _, run := range runs {
				_ = a.out.json(lineOf(run, nil))
			}
		case len(runs) == 0:
			a.console.say("There are no runs in %s.", a.storeName())
		case len(runs) == limit:
			a.printRuns(runs[:runsListed])
			_ = a.out.Flush()
			a.console.say("These are the latest %d; --all lists the rest.", runsListed)
		default:
			a.printRuns(runs)
		}
		return nil
	})
	command.Flags().BoolVar(&all, "all", false, "list every run, as --json does")
	return command
}

func (a *app) printRuns(runs []ledger.Summary) {
	columns := []column{{title: "RUN"}, {title: "STARTED"}, {title: "STATUS", colors: statusColors}, {title: "ACTION"}}
	for _, title := range []string{"ROWS", "INSERTED", "UPDATED", "DELETED", "REJECTED"} {
		columns = append(columns, column{title: title, right: true})
	}
	var rows [][]string
	for _, run := range runs {
		rows = append(rows, []string{
			run.ID, formatTime(run.Started), string(run.Status), string(run.Action),
			text.Grouped(run.Rows), text.Grouped(run.Inserted), text.Grouped(run.Updated),
			text.Grouped(run.Deleted), text.Grouped(run.Rejected), sourceOf(run),
		})
	}
	a.out.table(append(columns, column{title: "FILE"}), rows)
}
