package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"sluice/shared/advice"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/stack"
	"sluice/shared/text"
)

type applyFlags struct {
	dryRun, prune bool
	variables     []string
}

func (a *app) jobApplyCommand() *cobra.Command {
	var flags applyFlags
	command := a.command(&cobra.Command{
		Use:   "apply DIR",
		Short: "Check every job file in a folder, show the differences, and store the jobs that changed",
		Example: `  sluice --stack prod job apply jobs --var ENV=prod --prune --dry-run
  sluice --stack prod job apply jobs --var ENV=prod --prune`,
	}, func(ctx context.Context, args []string) error { return a.applyJobs(ctx, args[0], flags) })
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show what differs, and change nothing")
	command.Flags().BoolVar(&flags.prune, "prune", false, "remove the stored jobs that have no file in the folder, and their secrets")
	addVariables(command, &flags.variables)
	return command
}

func (a *app) applyJobs(ctx context.Context, dir string, flags applyFlags) error {
	jobs, err := readJobFolder(dir, flags.variables)
	if err != nil {
		return err
	}
	backend, err := a.backend(ctx, !flags.dryRun)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		err = errors.Join(err, backend.Jobs.Check(j))
	}
	if err != nil {
		return err
	}
	changes, err := jobstore.Compare(ctx, backend.Jobs, jobs)
	if err != nil {
		return err
	}
	withoutFile := namesWith(jobstore.Remove, changes)
	sharesNoJob := len(namesWith(jobstore.Add, changes)) == len(jobs)
	if flags.prune && len(withoutFile) > 0 && sharesNoJob {
		err := fault.Settingsf("no job in %s has a file in %s, so --prune would remove them all: %s. Check the folder and the stack",
			a.storeName(), dir, text.List(withoutFile))
		return advise(err, advice.New("remove one", "job", "rm", "JOB"))
	}
	if !flags.prune {
		changes = slices.DeleteFunc(changes, func(change jobstore.Change) bool { return change.Action == jobstore.Remove })
	}
	applier := jobApplier{backend: backend}
	for _, change := range changes {
		if !flags.dryRun {
			if err := applier.apply(ctx, change); err != nil {
				return err
			}
		}
		a.printJobChange(change)
	}
	_ = a.out.Flush()
	a.warnOfJobs(ctx, backend.Jobs, changes)
	for _, j := range jobs {
		if lacksHostKey(j) {
			a.console.Warn("job %s: it cannot run until it has credentials.host_key; `sluice job check` shows the server's keys", j.Name)
		}
	}
	a.sayApplied(changes, flags.dryRun)
	if !flags.prune && len(withoutFile) > 0 {
		a.console.Say("These stored jobs have no file in %s, and stay unless --prune is given: %s.", dir, text.List(withoutFile))
	}
	return nil
}

func namesWith(action jobstore.Action, changes []jobstore.Change) []string {
	var names []string
	for _, change := range changes {
		if change.Action == action {
			names = append(names, change.Name)
		}
	}
	return names
}

// jobApplier takes the removals after all other changes.
type jobApplier struct {
	backend *stack.Backend
	// remaining are the stored jobs, which are listed once, for the first removal.
	remaining map[string][]byte
}

func (a *jobApplier) apply(ctx context.Context, change jobstore.Change) error {
	switch change.Action {
	case jobstore.Keep:
		return nil
	case jobstore.Remove:
		return a.remove(ctx, change.Name)
	default:
		return storeJob(ctx, a.backend, change.Wanted, nil)
	}
}

func (a *jobApplier) remove(ctx context.Context, name string) error {
	if a.remaining == nil {
		texts, err := a.backend.Jobs.Texts(ctx)
		if err != nil {
			return err
		}
		a.remaining = texts
	}
	err := a.backend.Jobs.RemoveAmong(ctx, name, a.remaining)
	delete(a.remaining, name)
	return err
}

func (a *app) printJobChange(change jobstore.Change) {
	var difference string
	if change.Action == jobstore.Update {
		difference = jobDiff(change.Stored, change.Wanted)
	}
	if a.json {
		_ = a.out.JSON(struct {
			Job    string          `json:"job"`
			Action jobstore.Action `json:"action"`
			Diff   string          `json:"diff,omitempty"`
		}{Job: change.Name, Action: change.Action, Diff: difference})
		return
	}
	if change.Action != jobstore.Keep {
		a.out.Line("%s %s", change.Action, change.Name)
	}
	for line := range strings.Lines(difference) {
		a.out.Line("  %s", strings.TrimSuffix(line, "\n"))
	}
}

// jobDiff returns the hunks of a unified diff between the two as `job show` prints them.
func jobDiff(stored []byte, wanted *job.Job) string {
	unified := diff.Diff("stored", indented(stored), "file", indented(wanted.JSON()))
	_, hunks, _ := strings.Cut(string(unified), "+++ file\n")
	return hunks
}

// indented lays out JSON, and leaves any other text as it is.
func indented(document []byte) []byte {
	document = bytes.TrimSpace(document)
	var laidOut bytes.Buffer
	if err := json.Indent(&laidOut, document, "", "  "); err != nil {
		laidOut.Write(document)
	}
	return append(laidOut.Bytes(), '\n')
}

func (a *app) sayApplied(changes []jobstore.Change, dryRun bool) {
	count := func(action jobstore.Action) int { return len(namesWith(action, changes)) }
	format := "Jobs in %s: %d added, %d updated, %d removed, %d unchanged."
	if dryRun {
		format = "Jobs in %s: %d to add, %d to update, %d to remove, %d unchanged. This was a dry run, so nothing was stored."
	}
	a.console.Say(format, a.storeName(), count(jobstore.Add), count(jobstore.Update), count(jobstore.Remove), count(jobstore.Keep))
}
