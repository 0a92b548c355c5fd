package main

import (
	"context"
	"errors"
	"slices"

	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/run"
	"sluice/shared/text"
)

// advisedError is an error that says what to run next.
type advisedError struct {
	error
	steps []advice.Step
}

func advise(err error, steps ...advice.Step) error {
	if err == nil || len(steps) == 0 {
		return err
	}
	return advisedError{error: err, steps: steps}
}

func (e advisedError) Unwrap() error { return e.error }

// explain prints the error that ended the command, and the next steps.
func (a *app) explain(ctx context.Context, err error) {
	interrupted := ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
	var unfinished *run.UnfinishedError
	var advised advisedError
	var unknown *dataset.UnknownError
	var steps []advice.Step
	switch {
	case errors.As(err, &unfinished):
		steps = advice.ForUnfinishedRun(unfinished.Run)
	case errors.As(err, &advised) && !interrupted:
		steps = advised.steps
	case errors.As(err, &unknown) && listings[unknown.Kind] != nil:
		steps = append(steps, advice.New("list them", listings[unknown.Kind]...))
	}
	a.console.FlushWarnings(err.Error())
	switch {
	case interrupted && unfinished != nil:
		a.console.Say("Stopped. Run %s has %s left to write.", unfinished.Run.ID, text.Count(unfinished.Remaining, "change"))
	case interrupted:
		a.console.Say("Stopped. To go on, run the same command again.")
	default:
		a.console.Fail(err.Error())
	}
	a.suggest(steps...)
}

// afterRefusedConnection returns the next steps for a stored job whose login or host key is wrong. A job file is corrected in place.
func afterRefusedConnection(name string, err error) []advice.Step {
	if isJobFile(name) {
		return nil
	}
	return advice.ForRefusedConnection(name, fault.CodeOf(err))
}

// mentionStack is for an empty embedded store, which may be in use only because --stack was forgotten.
func (a *app) mentionStack() {
	if a.stack == "" && a.dir == defaultDir {
		a.console.Say("  For a deployed stack, give --stack NAME or set SLUICE_STACK.")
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
func (a *app) suggest(steps ...advice.Step) {
	for _, step := range steps {
		command := step.Command(a.storeFlags()...)
		if slices.Contains(step.Arguments, "--help") {
			command = step.Command()
		}
		a.console.Say("  To %s: %s", step.Purpose, command)
	}
}
