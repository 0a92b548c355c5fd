package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"sluice/shared/fault"
	"sluice/shared/inbox"
	"sluice/shared/job"
	"sluice/shared/progress"
)

func (a *app) jobCheckCommand() *cobra.Command {
	var flags jobFlags
	var offline bool
	command := a.command(&cobra.Command{
		Use:   "check JOB",
		Short: "Test a job: connect, list the files that it would import, and say why it ignores others",
		Example: `  sluice job check nightly.json --secrets secrets.json
  sluice --stack prod job check nightly
  sluice job check --offline jobs --var ENV=prod`,
	}, func(ctx context.Context, args []string) error {
		if offline {
			return a.checkOffline(args[0], flags)
		}
		backend, chosen, err := a.chooseJob(ctx, args[0], flags, false)
		if err != nil {
			return err
		}
		a.console.Show(progress.Event{Phase: "listing the files of", Subject: chosen.Job.Name})
		result, err := inbox.Check(ctx, backend.Poller.Connect, chosen.Job, chosen.JobSecrets)
		if err != nil {
			return advise(err, afterRefusedConnection(args[0], err)...)
		}
		if a.json {
			return a.out.JSON(result)
		}
		a.view.JobCheck(result)
		return nil
	})
	addJobFlags(command, &flags)
	command.Flags().BoolVar(&offline, "offline", false, "check only the settings of a job file or a folder of them, and connect to nothing")
	return command
}

// checkOffline opens no store, so it needs no credentials.
func (a *app) checkOffline(path string, flags jobFlags) error {
	if flags.secretsPath != "" {
		return fault.Settingsf("--offline does not connect, so it takes no --secrets")
	}
	jobs, err := readJobFileOrFolder(path, flags.variables)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		outcome := struct {
			Job string `json:"job"`
		}{Job: j.Name}
		if err := a.done(outcome, "The settings of %s are valid.", j.Name); err != nil {
			return err
		}
	}
	return nil
}

func readJobFileOrFolder(path string, variables []string) ([]*job.Job, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return readJobFolder(path, variables)
	}
	j, err := readJob(path, "", variables)
	return []*job.Job{j}, err
}
