package main

import (
	"context"
	"errors"
	"slices"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/text"
)

func step(purpose string, arguments ...string) importer.Step {
	return importer.Step{Purpose: purpose, Arguments: arguments}
}

// advisedError is an error that says what to run next.
type advisedError struct {
	error
	steps []importer.Step
}

func advise(err error, steps ...importer.Step) error {
	if err == nil || len(steps) == 0 {
		return err
	}
	return advisedError{error: err, steps: steps}
}

func (e advisedError) Unwrap() error { return e.error }

// explain prints the error that ended the command, and the next steps.
func (a *app) explain(ctx context.Context, err error) {
	interrupted := ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
	var unfinished *importer.UnfinishedError
	var advised advisedError
	var unknown *dataset.UnknownError
	var steps []importer.Step
	switch {
	case errors.As(err, &unfinished):
		steps = importer.AfterInterruption(unfinished.Run)
	case errors.As(err, &advised) && !interrupted:
		steps = advised.steps
	case errors.As(err, &unknown) && listings[unknown.Kind] != nil:
		steps = append(steps, step("list them", listings[unknown.Kind]...))
	}
	a.console.flushWarnings(err.Error())
	switch {
	case interrupted && unfinished != nil:
		a.console.say("Stopped. Run %s has %s left to write.", unfinished.Run.ID, text.Count(unfinished.Remaining, "change"))
	case interrupted:
		a.console.say("Stopped. To go on, run the same command again.")
	default:
		a.console.fail(err.Error())
	}
	a.suggest(steps...)
}

// afterRefusedConnection returns the next steps for a stored job whose login or host key is wrong. A job file is put right in place.
func afterRefusedConnection(name string, err error) []importer.Step {
	var purpose string
	var flags []string
	switch {
	case isJobFile(name):
		return nil
	case fault.CodeOf(err) == fault.LoginRefused:
		purpose, flags = "store the right secrets", []string{"--secrets", "SECRETS_FILE"}
	case fault.CodeOf(err) == fault.WrongHostKey:
		purpose, flags = "take the server's key once its owner has confirmed it", []string{"--accept-host-key"}
	default:
		return nil
	}
	return []importer.Step{
		step("print the job file, if you do not have it", "job", "show", name),
		step(purpose, append([]string{"job", "put", "JOB_FILE", "--name", name}, flags...)...),
	}
}

// mentionStack is for an empty embedded store, which may be in use only because --stack was forgotten.
func (a *app) mentionStack() {
	if a.stack == "" && a.dir == defaultDir {
		a.console.say("  For a deployed stack, give --stack NAME or set SLUICE_STACK.")
	}
}

// listings are the commands that list each kind of name.
var listings = map[string][]string{"dataset": {"datasets"}, "job": {"job", "list"}, "run": {"runs"}}

// storeFlags are those that make another command use this one's store.
func (a *app) storeFlags() (flags []string) {
	if a.stack != "" {
		flags = append(flags, "--stack", a.stack)
	} else if a.dir != defaultDir {
		flags = append(flags, "--dir", a.dir)
	}
	if a.profile != "" {
		flags = append(flags, "--profile", a.profile)
	}
	if a.region != "" {
		flags = append(flags, "--region", a.region)
	}
	return flags
}

// suggest prints commands that work on the store in use.
func (a *app) suggest(steps ...importer.Step) {
	for _, step := range steps {
		command := dataset.Command(step, a.storeFlags()...)
		if slices.Contains(step.Arguments, "--help") {
			command = step.Command()
		}
		a.console.say("  To %s: %s", step.Purpose, command)
	}
}
