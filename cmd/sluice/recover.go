package main

import (
	"context"

	"github.com/spf13/cobra"

	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/inbox"
	"sluice/shared/run"
	"sluice/shared/stack"
)

func (a *app) recoveryCommands() []*cobra.Command {
	return []*cobra.Command{
		a.approveCommand(), a.rejectCommand(), a.retryCommand(), a.resumeCommand(), a.abandonCommand(), a.rollbackCommand(),
		a.purgeCommand(), a.dropCommand(),
	}
}

func addReason(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "the reason, as `text` that is stored with the run")
}

func giveSecrets(poller *inbox.Poller, path string) error {
	if path == "" {
		return nil
	}
	secrets, err := readSecrets(path)
	poller.GivenSecrets = secrets
	return err
}

// identify has the command's runs record who gave it, and why.
func (a *app) identify(ctx context.Context, backend *stack.Backend, reason string) {
	backend.Runner.By = backend.Caller(ctx)
	backend.Runner.Reason = reason
}

func (a *app) retryCommand() *cobra.Command {
	var reason, secrets string
	var options run.Options
	command := a.command(&cobra.Command{
		Use:   "retry RUN",
		Short: "Import a refused or superseded file again, with its job's current settings",
		Example: `  sluice retry suppliers-12
  sluice retry suppliers-12 --force --dry-run`,
	}, func(ctx context.Context, args []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		if _, err := backend.Datasets().Run(ctx, args[0]); err != nil {
			return err
		}
		if err := giveSecrets(backend.Poller, secrets); err != nil {
			return err
		}
		a.identify(ctx, backend, reason)
		return a.reportResults(backend.Poller.Retry(ctx, args[0], options))
	})
	addReason(command, &reason)
	addJobSecrets(command, &secrets)
	addImportOptions(command, &options)
	return command
}

func (a *app) resumeCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "resume DATASET",
		Short:   "Finish a dataset's interrupted run",
		Example: `  sluice resume suppliers`,
	}, func(ctx context.Context, args []string) error {
		backend, _, err := a.openDataset(ctx, args[0])
		if err != nil {
			return err
		}
		results, err := backend.Runner.Resume(ctx, args[0])
		if err == nil && len(results) == 0 {
			a.console.Say("%s has no unfinished run.", args[0])
		}
		return a.reportResults(results, err)
	})
}

func (a *app) abandonCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "abandon DATASET",
		Short:   "Give up a dataset's interrupted run, keeping what it wrote; with none, dismiss its refused files",
		Example: `  sluice abandon suppliers`,
	}, func(ctx context.Context, args []string) error {
		backend, _, err := a.openDataset(ctx, args[0])
		if err != nil {
			return err
		}
		a.identify(ctx, backend, "")
		results, dismissed, err := backend.Runner.Abandon(ctx, args[0])
		if err := a.reportResults(results, err); err != nil {
			return err
		}
		for _, refused := range dismissed {
			outcome := struct {
				Dismissed dataset.Refusal `json:"dismissed"`
			}{dataset.Refusal{Run: refused.Run, File: refused.File}}
			if err := a.done(outcome, "Gave up %s, which run %s did not import.", refused.File, refused.Run); err != nil {
				return err
			}
		}
		if len(results) > 0 {
			a.suggest(advice.On("undo what it has written", "rollback", args[0]))
		} else if len(dismissed) == 0 {
			a.console.Say("%s has no unfinished run and no refused file.", args[0])
		}
		return nil
	})
}
