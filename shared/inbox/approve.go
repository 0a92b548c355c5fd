package inbox

import (
	"context"
	"slices"

	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/run"
)

// Approve imports a held file from its kept copy, compared afresh and in its place in the dataset's order.
// If that shows evidence which the held run did not, the file is held again.
func (p *Poller) Approve(ctx context.Context, id string, options run.Options) ([]run.Result, error) {
	return p.Runner.Do(ctx, options.DryRun, func(ctx context.Context, session *run.Session) error {
		held, err := run.OpenHold(ctx, session.Runner.Ledger, id)
		if err != nil {
			return err
		}
		in, err := p.inputFromCopy(ctx, session, held)
		if err != nil {
			return err
		}
		in.Approved = held.Findings
		in.AsNewest = isDisputed(held)
		// Someone may have decided, or purged the dataset, while this call waited for the table's lock.
		in.IsHandled = func(ctx context.Context, _ string) (bool, error) {
			current, err := run.OpenHold(ctx, session.Runner.Ledger, id)
			if err == nil && current.Purged {
				return false, errPurged(id)
			}
			return false, err
		}
		return session.Import(ctx, in)
	})
}

// isDisputed reports whether the run was held because its file may be newer than its place in the order says.
func isDisputed(held ledger.Run) bool {
	return slices.ContainsFunc(held.Findings, func(f finding.Finding) bool { return f.Kind == finding.DatedBefore })
}

// Reject ends a held run as failed.
func (p *Poller) Reject(ctx context.Context, id string) ([]run.Result, error) {
	return p.Runner.Do(ctx, false, func(ctx context.Context, session *run.Session) error { return session.Reject(ctx, id) })
}

// DoResultActions is a pass that imports nothing, for a person's decision where no schedule would follow it up.
// It does nothing for a job that is not stored, or is paused.
func (p *Poller) DoResultActions(ctx context.Context, name string) error {
	j, err := loadEnabled(ctx, p.Jobs, name)
	if isOff(err) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = p.Runner.Do(ctx, false, func(ctx context.Context, session *run.Session) error {
		lock, err := session.LockJob(ctx, name)
		if err != nil {
			return err
		}
		actionsOnly := pass{session: session, lock: lock, jobs: p.Jobs, job: j, actionsOnly: true}
		_, err = endPass(ctx, session, lock, ledger.PassEnd{Unfinished: true}, actionsOnly.run(ctx, p.Connect))
		return err
	})
	return err
}
