package main

import (
	"context"

	"github.com/spf13/cobra"

	"sluice/shared/run"
)

func (a *app) rollbackCommand() *cobra.Command {
	var options run.Options
	command := a.command(&cobra.Command{
		Use:   "rollback DATASET",
		Short: "Undo the latest run that changed a dataset; a second rollback undoes the first",
		Example: `  sluice rollback suppliers --dry-run
  sluice rollback suppliers`,
	}, func(ctx context.Context, args []string) error {
		backend, _, err := a.openDataset(ctx, args[0])
		if err != nil {
			return err
		}
		return a.reportResults(backend.Runner.Rollback(ctx, args[0], options))
	})
	addDryRun(command, &options.DryRun)
	return command
}
