package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"sluice/shared/backoff"
	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/ledger"
)

// pollFunction is the way to a stack's poll function.
type pollFunction struct {
	client *lambda.Client
	name   string
}

func (d deployment) pollFunction() *pollFunction {
	return &pollFunction{lambda.NewFromConfig(d.config), d.name + "-poll"}
}

func (p *pollFunction) input(call importer.Call, kind types.InvocationType) *lambda.InvokeInput {
	payload, _ := json.Marshal(call) // only strings
	return &lambda.InvokeInput{FunctionName: &p.name, InvocationType: kind, Payload: payload}
}

// start queues a call.
func (p *pollFunction) start(ctx context.Context, call importer.Call) error {
	if _, err := within(ctx, 10*time.Second, p.client.Invoke, p.input(call, types.InvocationTypeEvent)); err != nil {
		return fmt.Errorf("invoke %s for %s%s: %w", p.name, call.Job, call.Resume, err)
	}
	return nil
}

// run makes a call, once, and waits for its end.
func (p *pollFunction) run(ctx context.Context, call importer.Call) error {
	const longestCall = 16 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	out, err := p.client.Invoke(ctx, p.input(call, types.InvocationTypeRequestResponse),
		func(o *lambda.Options) { o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 })
	if err != nil {
		return fmt.Errorf("invoke %s: %w", p.name, err)
	}
	var said struct {
		Answer
		ErrorMessage string
	}
	err = json.Unmarshal(out.Payload, &said)
	switch {
	case err != nil:
		return fmt.Errorf("the answer of %s: %w", p.name, err)
	case out.FunctionError != nil || said.ErrorMessage != "":
		return fmt.Errorf("%s: %s", p.name, said.ErrorMessage)
	case said.Paused:
		return importer.ErrPaused
	default:
		return nil
	}
}

// RunRemote makes a job's pass in the stack's poll function, and waits until the work is done.
// It returns the job's runs meanwhile, whichever call made them.
func (s *Site) RunRemote(ctx context.Context, name string) ([]importer.Result, error) {
	if s.poll == nil {
		return nil, fault.Settingsf("--remote runs a job in a stack's function: give --stack too")
	}
	if _, err := s.Job(ctx, name); err != nil {
		return nil, err
	}
	before, err := s.Ledger.Datasets(ctx)
	if err != nil {
		return nil, err
	}
	fault := s.pollUntilDone(ctx, name)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("stopped waiting, and the stack goes on with the job %s: %w", name, context.Cause(ctx))
	}
	results, err := s.runsSince(ctx, name, before)
	return results, errors.Join(fault, err)
}

func (s *Site) pollUntilDone(ctx context.Context, name string) error {
	start, err := s.Ledger.Job(ctx, name)
	if err != nil {
		return err
	}
	for {
		if s.Progress != nil {
			s.Progress(importer.Progress{Phase: importer.Waiting, Subject: s.poll.name})
		}
		if err := s.poll.run(ctx, importer.Call{Job: name}); err != nil {
			return err
		}
		state, err := s.awaitIdle(ctx, name)
		// Only a pass that began after the start has seen the files that the caller means.
		switch passed := state.Finished > start.Passes && state.Holder == ""; {
		case err != nil:
			return err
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
func (s *Site) awaitIdle(ctx context.Context, name string) (ledger.JobState, error) {
	for {
		state, err := s.Ledger.Job(ctx, name)
		busy := false
		if err == nil {
			busy, err = s.atWork(ctx, state)
		}
		if err == nil && busy {
			err = backoff.Sleep(ctx, time.Second)
		}
		if err != nil || !busy {
			return state, err
		}
	}
}

func (s *Site) atWork(ctx context.Context, state ledger.JobState) (bool, error) {
	if alive, err := s.Ledger.SeemsAlive(ctx, state.Holder); alive || err != nil || s.Distributor == nil {
		return alive, err
	}
	active, err := s.Ledger.ActiveTables(ctx)
	for _, table := range active {
		if table.Run.Job == state.Name && table.Execution != "" {
			if running, err := s.Distributor.Running(ctx, table.Execution); running || err != nil {
				return running, err
			}
		}
	}
	return false, err
}

// runsSince returns the job's runs that had not ended when the datasets were as before, the oldest first.
func (s *Site) runsSince(ctx context.Context, name string, before []ledger.Dataset) (results []importer.Result, err error) {
	ended := map[string]int{}
	for _, dataset := range before {
		ended[dataset.Name] = dataset.Settled
	}
	datasets, err := s.Ledger.Datasets(ctx)
	for _, dataset := range datasets {
		if dataset.Numbered == ended[dataset.Name] {
			continue
		}
		for run, err := range s.Ledger.Runs(ctx, dataset.Name) {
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
