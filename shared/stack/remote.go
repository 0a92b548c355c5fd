package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/fault"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/run"
	"sluice/shared/scheduler"
)

// RunRemote makes a job's pass in the stack's poll function, and waits until the work is done.
// It returns the job's runs meanwhile, whichever call made them.
func (b *Backend) RunRemote(ctx context.Context, name string) ([]run.Result, error) {
	if b.poll == nil {
		return nil, fault.Settingsf("--remote runs a job in a stack's function: give --stack too")
	}
	if _, err := jobstore.Load(ctx, b.Jobs, name); err != nil {
		return nil, err
	}
	before, err := b.Ledger.Datasets(ctx)
	if err != nil {
		return nil, err
	}
	passErr := b.pollUntilDone(ctx, name)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("stopped waiting, and the stack goes on with the job %s: %w", name, context.Cause(ctx))
	}
	results, err := b.runsSince(ctx, name, before)
	return results, errors.Join(passErr, err)
}

func (b *Backend) pollUntilDone(ctx context.Context, name string) error {
	start, err := b.Ledger.AllowLogin(ctx, name)
	if err != nil {
		return err
	}
	// Each call logs in, so a job that stays pending is asked less and less often.
	delays := backoff.Exponential{First: time.Second, Max: time.Minute}
	for calls := 0; ; calls++ {
		b.Runner.Progress.Begin(progress.Waiting, b.poll.name)
		if err := b.poll.run(ctx, scheduler.Call{Job: name}); err != nil {
			return b.withCode(ctx, name, start, err)
		}
		state, err := b.awaitIdle(ctx, name)
		if err != nil {
			return err
		}
		// Only a pass that began after the start has seen the files that the caller means.
		passed := state.Finished > start.Passes && state.Holder == ""
		switch {
		case passed && state.Error != "":
			return state.Code.Wrap(errors.New(state.Error))
		case passed && !state.Pending:
			return nil
		}
		if err := delays.Wait(ctx, calls); err != nil {
			return err
		}
	}
}

// withCode gives a failed call's error the code that its pass has recorded, since Lambda passes on only the words.
func (b *Backend) withCode(ctx context.Context, name string, start ledger.JobState, callErr error) error {
	state, err := b.Ledger.Job(ctx, name)
	if err != nil || state.Finished <= start.Passes {
		return callErr
	}
	return state.Code.Wrap(callErr)
}

// awaitIdle returns the job's state once neither a pass nor the state machine is at work on it.
func (b *Backend) awaitIdle(ctx context.Context, name string) (ledger.JobState, error) {
	for {
		state, err := b.Ledger.Job(ctx, name)
		if err != nil {
			return state, err
		}
		busy, err := b.isBusy(ctx, state)
		if err != nil || !busy {
			return state, err
		}
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return state, err
		}
	}
}

func (b *Backend) isBusy(ctx context.Context, state ledger.JobState) (bool, error) {
	alive, err := b.Ledger.Holders().SeemsAlive(ctx, state.Holder)
	if alive || err != nil {
		return alive, err
	}
	active, err := b.Ledger.ActiveTables(ctx)
	for _, table := range active {
		if table.Run.Job != state.Name {
			continue
		}
		attended, err := b.Ledger.SeemsAttended(ctx, table, b.Runner.StateMachine)
		if attended || err != nil {
			return attended, err
		}
	}
	return false, err
}

// runsSince returns the job's runs that had not ended when the datasets were as before, the oldest first.
func (b *Backend) runsSince(ctx context.Context, name string, before []ledger.Dataset) (results []run.Result, err error) {
	ended := map[string]int{}
	for _, dataset := range before {
		ended[dataset.Name] = dataset.LastRecordedRun
	}
	datasets, err := b.Ledger.Datasets(ctx)
	for _, dataset := range datasets {
		if dataset.LastRunNumber == ended[dataset.Name] {
			continue
		}
		for made, err := range b.Ledger.Runs(ctx, dataset.Name) {
			if err != nil {
				return nil, err
			}
			if made.Number <= ended[dataset.Name] {
				break
			}
			if made.Job == name {
				results = append(results, run.Result{Summary: made.Summary})
			}
		}
	}
	slices.Reverse(results)
	slices.SortStableFunc(results, func(a, b run.Result) int { return a.Started.Compare(b.Started) })
	return results, err
}
