package main

import (
	"context"

	"github.com/spf13/cobra"

	"sluice/shared/inbox"
	"sluice/shared/run"
)

func (a *app) approveCommand() *cobra.Command {
	var options run.Options
	var reason, secrets string
	command := a.command(&cobra.Command{
		Use:   "approve RUN",
		Short: "Import a held file",
		Example: `  sluice approve suppliers-12 --reason "the bank has merged, confirmed by phone"
  sluice approve suppliers-12 --dry-run`,
	}, func(ctx context.Context, args []string) error {
		return a.decide(ctx, args[0], reason, func(poller *inbox.Poller) ([]run.Result, error) {
			if err := giveSecrets(poller, secrets); err != nil {
				return nil, err
			}
			return poller.Approve(ctx, args[0], options)
		})
	})
	addReason(command, &reason)
	addJobSecrets(command, &secrets)
	addDryRun(command, &options.DryRun)
	return command
}

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	command := a.command(&cobra.Command{
		Use:     "reject RUN",
		Short:   "Refuse a held file, which then gets the failure action",
		Example: `  sluice reject suppliers-12 --reason "the export was cut short"`,
	}, func(ctx context.Context, args []string) error {
		return a.decide(ctx, args[0], reason, func(poller *inbox.Poller) ([]run.Result, error) { return poller.Reject(ctx, args[0]) })
	})
	addReason(command, &reason)
	return command
}

// decide makes a decision on a held run. On a stack the schedule then does the result action, from the stack's own address.
func (a *app) decide(ctx context.Context, id, reason string, decision func(*inbox.Poller) ([]run.Result, error)) error {
	backend, err := a.backend(ctx, false)
	if err != nil {
		return err
	}
	held, err := backend.Datasets().Run(ctx, id)
	if err != nil {
		return err
	}
	a.identify(ctx, backend, reason)
	results, err := decision(backend.Poller)
	if err := a.reportResults(results, err); err != nil {
		return err
	}
	isDryRun := len(results) > 0 && results[len(results)-1].ID == ""
	if a.stack != "" || held.Job == "" || isDryRun {
		return nil
	}
	return backend.Poller.DoResultActions(ctx, held.Job)
}
