package main

import (
	"context"

	"github.com/spf13/cobra"

	"sluice/shared/run"
)

func (a *app) rollbackCommand() *cobra.Command {
	var id, reason string
	var options run.Options
	command := &cobra.Command{
		Use:   "rollback DATASET",
		Short: "Undo the latest run that changed a dataset, or an earlier one; a second rollback undoes the first",
		Example: `  sluice rollback suppliers --dry-run
  sluice rollback suppliers
  sluice rollback suppliers --run suppliers-12`,
	}
	a.command(command, func(ctx context.Context, args []string) error {
		backend, _, err := a.openDataset(ctx, args[0])
		if err != nil {
			return err
		}
		a.identify(ctx, backend, reason)
		if !command.Flags().Changed("run") { // an empty --run must not undo the latest
			return a.reportResults(backend.Runner.Rollback(ctx, args[0], options))
		}
		if _, err := backend.Datasets().Run(ctx, id); err != nil {
			return err
		}
		return a.reportResults(backend.Runner.RollbackRun(ctx, args[0], id, options))
	})
	command.Flags().StringVar(&id, "run", "", "undo this `run`, and keep what later files have set")
	addReason(command, &reason)
	addDryRun(command, &options.DryRun)
	return command
}
