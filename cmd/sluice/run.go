package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"sluice/shared/advice"
	"sluice/shared/fault"
	"sluice/shared/inbox"
	"sluice/shared/run"
)

func (a *app) runCommand() *cobra.Command {
	var flags jobFlags
	var dryRun, remote bool
	command := a.command(&cobra.Command{
		Use:   "run JOB",
		Short: "Run a stored job or a job file once: look for new files and import them",
		Example: `  sluice run nightly.json --secrets secrets.json --dry-run
  sluice --stack prod run nightly
  sluice --stack prod run nightly --remote`,
	}, func(ctx context.Context, args []string) error {
		if remote {
			if dryRun || flags.secretsPath != "" || len(flags.variables) > 0 || isJobFile(args[0]) {
				return fault.Settingsf("--remote runs a stored job as it is, so it takes no job file, --secrets, --var or --dry-run")
			}
			return a.runRemote(ctx, args[0])
		}
		backend, chosen, err := a.chooseJob(ctx, args[0], flags, !dryRun)
		if err != nil {
			return err
		}
		a.identify(ctx, backend, "")
		pass := backend.Poller.Pass
		if dryRun {
			pass = backend.Poller.DryPass
		}
		check := []string{"job", "check", args[0]}
		if flags.secretsPath != "" {
			check = append(check, "--secrets", flags.secretsPath)
		}
		check = append(check, variableArguments(flags.variables)...)
		results, err := pass(ctx, chosen.Job.Name)
		return a.reportPass(args[0], results, err, advice.New("see what the job finds", check...))
	})
	addJobFlags(command, &flags)
	addDryRun(command, &dryRun)
	command.Flags().BoolVar(&remote, "remote", false, "run the job in the stack's Lambda function instead of on this machine, and wait for it")
	return command
}

func addJobSecrets(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "secrets", "", "the `file` with the job's secrets (default: the stored ones)")
}

func (a *app) runRemote(ctx context.Context, name string) error {
	if a.stack == "" {
		return fault.Settingsf("--remote runs a job in a stack's function; give --stack too")
	}
	backend, err := a.backend(ctx, false)
	if err != nil {
		return err
	}
	if _, err := storedText(ctx, backend.Jobs, name); err != nil {
		return err
	}
	results, err := backend.RunRemote(ctx, name)
	if ctx.Err() != nil {
		return advise(errors.New("stopped waiting; the stack goes on with the job"), advice.New("see how it ends", "runs"))
	}
	return a.reportPass(name, results, err, advice.New("see its settings", "job", "show", name))
}

func (a *app) reportPass(name string, results []run.Result, err error, next advice.Step) error {
	steps := afterRefusedConnection(name, err)
	switch {
	case steps != nil:
		err = advise(err, steps...)
	case errors.Is(err, inbox.ErrPaused):
		a.console.Say("The job %s is paused, so nothing was imported. Set enabled to true to go on.", name)
		err = nil
	case err == nil && len(results) == 0:
		a.console.Say("There are no new files to import.")
		a.suggest(next)
	case !fault.IsSettings(err):
		err = advise(err, next)
	}
	return a.reportResults(results, err)
}
