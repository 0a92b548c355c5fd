package main

import (
	"context"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/view"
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
		limit := view.RunsListed + 1 // one more tells that there are more
		if all || a.json {
			limit = 0
		}
		runs, err := backend.Datasets().Runs(ctx, datasets, limit)
		switch {
		case err != nil:
			return err
		case a.json:
			for _, run := range runs {
				_ = a.out.JSON(view.RunLineOf(run, nil))
			}
		case len(runs) == 0:
			a.console.Say("There are no runs in %s.", a.storeName())
		case len(runs) == limit:
			a.view.Runs(runs[:view.RunsListed])
			_ = a.out.Flush()
			a.console.Say("These are the latest %d; --all lists the rest.", view.RunsListed)
		default:
			a.view.Runs(runs)
		}
		return nil
	})
	command.Flags().BoolVar(&all, "all", false, "list every run, as --json does")
	return command
}
