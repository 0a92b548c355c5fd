package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/shared/fault"
	"sluice/shared/finding"
	"sluice/shared/ledger"
)

// maxFindings keeps a run's entry in the ledger small, and what a person must read short.
const maxFindings = 30

// hold ends the run without a change. It keeps its counts and its plan, for the person who decides.
func (p *prepared) hold(findings []finding.Finding) {
	findings = findings[:min(len(findings), maxFindings)]
	counts := p.run.Counts
	p.end(Outcome{Status: ledger.Held, Cause: errors.New("the file is held for a person to decide:\n  " + finding.Describe(findings))})
	p.run.Counts = counts
	p.run.Findings = findings
}

// hasUnseen reports whether there is evidence that the person who approved the file has not seen.
// Its count may have grown by the given share, since the dataset moves on while a file is held.
func hasUnseen(found, approved []finding.Finding, growth float64) bool {
	if len(approved) == maxFindings { // they were shown all that a run keeps
		found = found[:min(len(found), maxFindings)]
	}
	return slices.ContainsFunc(found, func(f finding.Finding) bool {
		return !slices.ContainsFunc(approved, func(seen finding.Finding) bool {
			return seen.IsSame(f) && float64(f.Rows) <= float64(seen.Rows)*(1+growth)
		})
	})
}

// OpenHold returns the run, or an error that says why it is not waiting for a decision.
func OpenHold(ctx context.Context, l *ledger.Ledger, id string) (ledger.Run, error) {
	run, err := l.Run(ctx, id)
	switch {
	case err != nil || run.IsOpenHold():
		return run, err
	case run.Status == ledger.Held:
		return run, fault.Settingsf("run %s is no longer waiting: its file has been tried again as run %s", id, run.FollowedBy)
	case run.FollowedBy != "":
		return run, fault.Settingsf("run %s is no longer waiting: a newer snapshot has been loaded by run %s", id, run.FollowedBy)
	default:
		return run, fault.Settingsf("run %s is not held; its status is %s", id, run.Status)
	}
}

// Reject ends a held run as failed, so that its file gets the failure action.
func (s *Session) Reject(ctx context.Context, id string) error {
	r := s.Runner
	held, err := OpenHold(ctx, r.Ledger, id)
	if err != nil {
		return err
	}
	return s.withTableLock(ctx, held.Table, never, func(lock *ledger.TableLock) error {
		if err := finish(ctx, s, lock, nil); err != nil {
			return err
		}
		// Someone may have decided while this call waited for the lock.
		rejected, err := OpenHold(ctx, r.Ledger, id)
		if err != nil {
			return err
		}
		rejected.SetStatus(ledger.Failed, fmt.Errorf("the file was held, and then rejected:\n  %s", finding.Describe(rejected.Findings)))
		rejected.Ended = time.Now().UTC()
		rejected.By = r.By
		rejected.Reason = ledger.Clip(r.Reason)
		// As the active run, the decision is recorded in full whatever dies.
		if err := lock.Commit(ctx, rejected); err != nil {
			return err
		}
		return finish(ctx, s, lock, nil)
	})
}
