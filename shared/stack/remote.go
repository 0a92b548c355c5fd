package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/ledger"
)

// RunRemote makes a job's pass in the stack's poll function, and waits until the work is done.
// It returns the job's runs meanwhile, whichever call made them.
func (b *Backend) RunRemote(ctx context.Context, name string) ([]importer.Result, error) {
	if b.poll == nil {
		return nil, fault.Settingsf("--remote runs a job in a stack's function: give --stack too")
	}
	if _, err := b.Importer.Job(ctx, name); err != nil {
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
	start, err := b.Ledger.Job(ctx, name)
	if err != nil {
		return err
	}
	for {
		if b.Importer.Progress != nil {
			b.Importer.Progress(importer.Progress{Phase: importer.Waiting, Subject: b.poll.name})
		}
		if err := b.poll.run(ctx, importer.Call{Job: name}); err != nil {
			return err
		}
		state, err := b.awaitIdle(ctx, name)
		if err != nil {
			return err
		}
		// Only a pass that began after the start has seen the files that the caller means.
		passed := state.Finished > start.Passes && state.Holder == ""
		switch {
		case passed && state.Fault != "":
			return errors.New(state.Fault)
		case passed && !state.Pending:
			return nil
		}
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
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
	alive, err := b.Ledger.SeemsAlive(ctx, state.Holder)
	if alive || err != nil || b.StateMachine == nil {
		return alive, err
	}
	active, err := b.Ledger.ActiveTables(ctx)
	for _, table := range active {
		if table.Run.Job == state.Name && table.Execution != "" {
			running, err := b.StateMachine.Running(ctx, table.Execution)
			if running || err != nil {
				return running, err
			}
		}
	}
	return false, err
}

// runsSince returns the job's runs that had not ended when the datasets were as before, the oldest first.
func (b *Backend) runsSince(ctx context.Context, name string, before []ledger.Dataset) (results []importer.Result, err error) {
	ended := map[string]int{}
	for _, dataset := range before {
		ended[dataset.Name] = dataset.Settled
	}
	datasets, err := b.Ledger.Datasets(ctx)
	for _, dataset := range datasets {
		if dataset.Numbered == ended[dataset.Name] {
			continue
		}
		for run, err := range b.Ledger.Runs(ctx, dataset.Name) {
			if err != nil {
				return nil, err
			}
			if run.Number <= ended[dataset.Name] {
				break
			}
			if run.Job == name {
				results = append(results, importer.Result{Summary: run.Summary})
			}
		}
	}
	slices.Reverse(results)
	slices.SortStableFunc(results, func(a, b importer.Result) int { return a.Started.Compare(b.Started) })
	return results, err
}
