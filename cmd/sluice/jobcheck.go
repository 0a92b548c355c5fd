package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"sluice/shared/inbox"
	"sluice/shared/progress"
	"sluice/shared/text"
)

func (a *app) jobCheckCommand() *cobra.Command {
	var secrets string
	command := a.command(&cobra.Command{
		Use:   "check JOB",
		Short: "Connect as a stored job or a job file would, and list the files that it takes and why not the others",
		Example: `  sluice job check nightly.json --secrets secrets.json
  sluice --stack prod job check nightly`,
	}, func(ctx context.Context, args []string) error {
		backend, chosen, err := a.chooseJob(ctx, args[0], secrets, false)
		if err != nil {
			return err
		}
		a.console.show(progress.Event{Phase: "listing the files of", Subject: chosen.Job.Name})
		result, err := inbox.Check(ctx, backend.Poller.Connect, chosen.Job, chosen.JobSecrets)
		if err != nil {
			return advise(err, afterRefusedConnection(args[0], err)...)
		}
		if a.json {
			return a.out.json(result)
		}
		a.printCheck(result)
		return nil
	})
	addJobSecrets(command, &secrets)
	return command
}

func (a *app) printCheck(result inbox.CheckResult) {
	var times []string
	for _, next := range result.NextRuns {
		times = append(times, next.Format(timeLayout)) // in the job's own zone
	}
	a.out.fact("Job", result.Job)
	if result.Paused {
		a.out.fact("Paused", "enabled is false")
	}
	a.out.fact("Next", cmp.Or(strings.Join(times, ", "), "no schedule; it runs on uploads or by hand"))
	for _, method := range result.Methods {
		var rows [][]string
		taken := 0
		for _, file := range method.Files {
			fate := "not taken: " + file.WhyNot
			if file.WhyNot == "" {
				fate, taken = "into "+file.Dataset, taken+1
			}
			rows = append(rows, []string{file.Path, text.Grouped(int(file.Size)), formatTime(file.Modified), fate})
		}
		a.out.blank()
		folder := cmp.Or(method.Path, "the root")
		if len(rows) == 0 {
			a.out.line("%s of %s finds no files in %s", method.Method, method.Rule, folder)
			continue
		}
		a.out.line("%s of %s takes %s of the %s in %s", method.Method, method.Rule, text.Grouped(taken), text.Count(len(rows), "file"), folder)
		a.out.table([]column{{title: "FILE"}, {title: "BYTES", right: true}, {title: "MODIFIED"}, {title: "RESULT"}}, rows)
	}
}
