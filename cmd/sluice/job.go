package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/filename"
	"sluice/shared/inspect"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/progress"
	"sluice/shared/text"
)

func (a *app) jobCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "job",
		Short: "Draft, test, store and remove jobs",
		Example: `  sluice job init inbox/suppliers-2024-03-25.csv > suppliers.json
  sluice job check suppliers.json
  sluice job put suppliers.json`,
	}
	command.AddCommand(a.jobInitCommand(), a.jobCheckCommand(), a.jobPutCommand(), a.jobApplyCommand(),
		a.jobListCommand(), a.jobShowCommand(), a.jobRemoveCommand(), a.jobSchemaCommand())
	return command
}

func (a *app) jobInitCommand() *cobra.Command {
	var flags fileFlags
	var dataset string
	command := a.command(&cobra.Command{
		Use:   "init FILE",
		Short: "Draft a job from a sample file, and suggest a key",
		Example: `  sluice job init inbox/suppliers-2024-03-25.csv > suppliers.json
  sluice job init prices.xlsx --sheet EUR --dataset prices --set action=upsert`,
	}, func(ctx context.Context, args []string) error {
		file, err := flags.file(args[0], "")
		if err != nil {
			return err
		}
		file.Rule.Dataset = dataset
		a.console.Show(progress.Event{Phase: progress.Reading, Subject: file.Path})
		draft, found, err := inspect.Draft(ctx, file)
		if err != nil {
			return err
		}
		a.printDocument(draft.JSON())
		_ = a.out.Flush()
		for _, warning := range found.Warnings {
			a.console.Warn("%s", warning)
		}
		if len(found.SuggestedKey) > 0 {
			a.console.Say("The key %s is unique and never empty in this file. Make sure that it will be in every file.", text.List(found.SuggestedKey))
		} else if len(found.Key) == 0 {
			a.console.Warn("no column looks like a key, so the job can only replace the whole dataset; name one with --key")
		}
		a.sayOrder(draft.Rules[0].Methods.All()[0].Selection, filepath.Base(file.Path))
		a.console.Say("The job takes files from the sample's folder. For SFTP or S3, change credentials and path, and add a schedule.")
		a.console.Say(`  For SFTP: "schedule": "15 * * * *", "credentials": {"type": "sftp", "host": "HOST", "username": "USER"}`)
		a.console.Say(`  Its secrets go in a file of their own, for --secrets: {"password": "PASSWORD"}`)
		a.console.Say(`  To be alerted when no file comes, add to the rule: "expect_every": "26h"`)
		return nil
	})
	command.Flags().StringVar(&dataset, "dataset", "", "the dataset's `name` (default: from the file's name)")
	addFileFlags(command, &flags)
	return command
}

// sayOrder explains the order that a draft has taken from the sample's name, or the choices if its date is ambiguous.
func (a *app) sayOrder(selection job.Selection, name string) {
	var choices []string
	for _, format := range filename.Formats(name) {
		choices = append(choices, fmt.Sprintf(`"name_date": %q`, format))
	}
	switch {
	case len(choices) == 0 || selection.OrderBy == job.ByModified:
	case selection.OrderBy == job.ByName || selection.NameDate != "":
		a.console.Say("Files are ordered by the date in their names, so an old file that is sent again does not count as the newest.")
	default:
		a.console.Say("The date in the name can be read in several ways. To order files by it, add to the method %s.", strings.Join(choices, " or "))
	}
}

// printDocument prints JSON on one line for --json, and otherwise indented.
func (a *app) printDocument(document []byte) {
	if a.json {
		_ = a.out.JSON(json.RawMessage(document))
		return
	}
	_, _ = a.out.WriteString(text.EscapeJSON(strings.TrimSpace(string(indented(document)))) + "\n")
}

func (a *app) jobSchemaCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of job files, for an editor's completion",
		Example: `  sluice job schema > job.schema.json`,
	}, func(context.Context, []string) error {
		a.printDocument(job.Schema())
		return nil
	})
}

func (a *app) jobListCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the stored jobs, with any that are failing",
		Example: `  sluice --stack prod job list`,
	}, func(ctx context.Context, _ []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		jobs, err := backend.Datasets().Jobs(ctx, backend.Jobs, time.Now())
		switch {
		case err != nil:
			return err
		case a.json:
			return terminal.JSONLines(a.out, jobs)
		case len(jobs) == 0:
			a.console.Say("There are no jobs in %s.", a.storeName())
			a.suggest(advice.New("store one", "job", "put", "FILE"))
			a.mentionStack()
		default:
			a.printJobs(jobs)
		}
		return nil
	})
}

func (a *app) printJobs(jobs []dataset.JobStatus) {
	var rows [][]string
	for _, j := range jobs {
		state := "enabled"
		if j.Paused {
			state = "paused"
		} else if j.Error != "" {
			state = "failing"
		}
		rows = append(rows, []string{j.Job, state, j.Source, j.Schedule, terminal.FormatTime(j.LastPass), strings.Join(j.Datasets, ", ")})
	}
	a.out.Table([]terminal.Column{
		{Title: "JOB"}, {Title: "STATE", Colors: map[string]terminal.Color{"paused": terminal.Yellow, "failing": terminal.Red}},
		{Title: "SOURCE"}, {Title: "SCHEDULE"}, {Title: "LAST PASS"}, {Title: "DATASETS"},
	}, rows)
	_ = a.out.Flush()
	for _, j := range jobs {
		if j.Error != "" {
			a.console.WarnLines(j.Job + " is failing: " + j.Error)
			a.suggest(advice.New("test it", "job", "check", j.Job))
		}
	}
}

func (a *app) jobShowCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "show JOB",
		Short:   "Print a stored job as a job file, with " + job.Mask + " for each secret",
		Example: `  sluice --stack prod job show nightly > nightly.json`,
	}, func(ctx context.Context, args []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		stored, err := storedText(ctx, backend.Jobs, args[0])
		if err != nil {
			return err
		}
		j, err := job.Parse(args[0], stored)
		if err != nil {
			if !a.json { // it can only be put right if it can be seen
				_, _ = a.out.WriteString(text.EscapeTerminal(strings.TrimSpace(string(stored)), "\n\t") + "\n")
			}
			return err
		}
		secrets, err := backend.Jobs.Secrets(ctx, j.SecretsName())
		if err != nil {
			return err
		}
		if a.json {
			return a.out.JSON(struct {
				Job      string          `json:"job"`
				Settings json.RawMessage `json:"settings"`
				Secrets  job.Secrets     `json:"secrets"`
			}{Job: j.Name, Settings: j.JSON(), Secrets: secrets.Masked()})
		}
		a.printDocument(j.JSON())
		if secrets == (job.Secrets{}) {
			return nil
		}
		masked, err := terminal.Marshal(secrets.Masked())
		a.out.Line("# secrets: %s", masked)
		return err
	})
}

func (a *app) jobRemoveCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "rm JOB",
		Short:   "Remove a stored job, and its secrets unless another job uses them; its datasets stay",
		Example: `  sluice --stack prod job rm nightly`,
	}, func(ctx context.Context, args []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		if _, err := storedText(ctx, backend.Jobs, args[0]); err != nil {
			return err
		}
		if err := jobstore.RemoveJob(ctx, backend.Jobs, args[0]); err != nil {
			return err
		}
		texts, err := backend.Jobs.Texts(ctx)
		if err != nil {
			return err
		}
		outcome := struct {
			Job string `json:"job"`
		}{Job: args[0]}
		users := jobstore.UsersOf(args[0], texts)
		if len(users) > 0 {
			return a.done(outcome, "Removed the job %s. Its datasets stay, and so do its secrets, for %s.", args[0], text.List(users))
		}
		return a.done(outcome, "Removed the job %s and the secrets that only it used. Its datasets stay.", args[0])
	})
}
