package importer

import (
	"context"
	"errors"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/scratch"
	"sluice/shared/store"
)

// session is one call of the importer.
type session struct {
	*Importer
	dir     string
	holder  *ledger.Holder
	results []Result
	// budget is the time that the call had at its start, or zero if it has no deadline.
	budget time.Duration
	// passing is the job whose pass this is, if any.
	passing string
	// rehearsed holds the datasets as a dry run's files so far would leave them.
	rehearsed map[string]ledger.Dataset
}

// within does the work in a session, which ends early enough to put things in order.
func (im *Importer) within(ctx context.Context, work func(context.Context, *session) error) ([]Result, error) {
	folder, err := scratch.New(im.TempDir)
	if err != nil {
		return nil, err
	}
	s := &session{Importer: im, dir: folder.Path, rehearsed: map[string]ledger.Dataset{}}
	if deadline, bounded := ctx.Deadline(); bounded {
		const reserve = 20 * time.Second
		s.budget = time.Until(deadline) - min(reserve, time.Until(deadline)*3/10)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.budget, errOutOfTime)
		defer cancel()
	}
	defer s.tidy(ctx, "remove the temporary files", func(context.Context) error { return folder.Remove() })
	defer func() {
		if s.holder != nil {
			s.tidy(ctx, "give up the lease", s.holder.Close)
		}
	}()
	err = work(ctx, s)
	return s.results, err
}

// graciously does a short step even though ctx has ended.
func graciously(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	return step(ctx)
}

// tidy does a step whose failure a later call makes good.
func (im *Importer) tidy(ctx context.Context, what string, step func(context.Context) error) {
	if err := graciously(ctx, step); err != nil && !errors.Is(err, lease.ErrLost) {
		im.Log.Warn("could not "+what, "error", err)
	}
}

// timeLeft returns the share of the budget that remains.
func (s *session) timeLeft(ctx context.Context) float64 {
	deadline, bounded := ctx.Deadline()
	if !bounded {
		return 1
	}
	return float64(time.Until(deadline)) / float64(max(s.budget, 1))
}

func outOfTime(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errOutOfTime) }

// postponed reports whether err only means that the work is left to a later call.
func postponed(ctx context.Context, err error) bool {
	return err != nil && outOfTime(ctx) || errors.Is(err, errContinues) || errors.Is(err, lease.ErrBusy) || errors.Is(err, lease.ErrLost)
}

// contend calls take with the session's holder until it is no longer busy, or only once unless the importer is patient.
func (s *session) contend(ctx context.Context, take func(*ledger.Holder) error) (err error) {
	if s.holder == nil {
		if s.holder, err = s.Ledger.NewHolder(ctx); err != nil {
			return err
		}
	}
	for {
		if err := take(s.holder); !errors.Is(err, lease.ErrBusy) || !s.Patient {
			return err
		}
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (s *session) waitingFor(subject string) func() {
	return func() { s.show(Progress{Phase: Waiting, Subject: subject}) }
}

// holding does the work with the table's lock. An execution keeps the table while it runs, unless displace says otherwise.
func (s *session) holding(ctx context.Context, table store.TableName, displace func(execution string) bool, work func(*ledger.Lock) error) error {
	contest := ledger.Contest{Waiting: s.waitingFor("another writer of " + table.Name)}
	contest.Running = func(ctx context.Context, execution string) (bool, error) {
		if s.Distributor == nil || displace != nil && displace(execution) {
			return false, nil
		}
		contest.Waiting()
		return s.Distributor.Running(ctx, execution)
	}
	var lock *ledger.Lock
	err := s.contend(ctx, func(holder *ledger.Holder) (err error) {
		lock, err = holder.LockTable(ctx, table, contest)
		return err
	})
	if err != nil {
		return err
	}
	defer s.tidy(ctx, "release the table", lock.Release)
	return work(lock)
}

// inTurn does the work with the table's lock, after finishing the run that anyone left on it.
func (s *session) inTurn(ctx context.Context, table store.TableName, work func(*ledger.Lock) error) error {
	return s.holding(ctx, table, nil, func(lock *ledger.Lock) error {
		if err := s.finish(ctx, lock, nil); err != nil {
			return err
		}
		return work(lock)
	})
}
