// Package run takes one file into one dataset: it prepares a plan, commits it, applies it and records the outcome.
// It also resumes, abandons and undoes runs. Every trigger and every command comes here.
package run

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"sluice/shared/input"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/progress"
	"sluice/shared/store"
)

// Runner is safe for concurrent use once its fields are set. Its methods take
// their time budget from the context's deadline, and stop in good order before it.
type Runner struct {
	Store   store.Store
	Ledger  *ledger.Ledger
	Runtime Runtime
	Log     *slog.Logger

	// The rest are optional.
	TempDir      string
	StateMachine StateMachine
	Publisher    notify.Publisher
	Progress     progress.Func
	// By is the person whose command this is, and Reason is what they said of it. Each run records them.
	By, Reason string
}

// Runtime is what differs between a Lambda function and the command line.
type Runtime struct {
	Limits input.Limits
	// Scheduled means that the scheduler calls again for any work that is left, so a call does not wait for a busy lock.
	Scheduled bool
}

// The runtimes.
var (
	Function    = Runtime{Limits: input.FunctionLimits, Scheduled: true}
	CommandLine = Runtime{Limits: input.CommandLineLimits}
)

// Notifier returns the way to send the runner's events and alerts.
func (r *Runner) Notifier() notify.Notifier {
	return notify.Notifier{Publisher: r.Publisher, Log: r.Log}
}

// Options are a person's choices for one command.
type Options struct {
	// Force lifts the guards whose codes are Forcible.
	Force  bool
	DryRun bool
}

// Result is a run that a call ended, planned or left unfinished. A refusal is a result, not an error.
type Result struct {
	ledger.Summary
	// Sample holds some of a dry run's changes.
	Sample []store.Change `json:"-"`
}

// UnfinishedError means that a run which has begun to write was interrupted or has stalled.
type UnfinishedError struct {
	Run       ledger.Summary
	Remaining int
	cause     error
}

func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("run %s has %d changes left to write: %v", e.Run.ID, e.Remaining, e.cause)
}

func (e *UnfinishedError) Unwrap() error { return e.cause }

// IsUnfinished reports whether err wraps an UnfinishedError.
func IsUnfinished(err error) bool { return errors.As(err, new(*UnfinishedError)) }

// Do does the work in a session, and returns the runs that it made.
func (r *Runner) Do(ctx context.Context, dryRun bool, work func(context.Context, *Session) error) ([]Result, error) {
	session, err := newSession(ctx, r, dryRun)
	if err != nil {
		return nil, err
	}
	defer session.close(ctx)
	ctx, cancel := session.Budget.Limit(ctx)
	defer cancel()
	err = work(ctx, session)
	// What a command prints often ends up in a log.
	for i, result := range session.results {
		session.results[i].Summary = result.Masked()
	}
	return session.results, err
}
