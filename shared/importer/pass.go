package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/job"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

// Pass lists a stored job's folders, imports the new files in order, and does the result actions.
// Work that is left, because time ran out or another writer is at work, is no error: the job stays pending.
func (im *Importer) Pass(ctx context.Context, name string) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error { return s.passes(ctx, name) })
}

// DryPass plans what Pass would import, also for a paused job. It changes neither tables, files nor the ledger.
func (im *Importer) DryPass(ctx context.Context, name string) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error {
		j, err := s.Job(ctx, name)
		if err != nil {
			return err
		}
		return (&pass{session: s, job: j, dryRun: true}).make(ctx)
	})
}

// Object is a file in a bucket.
type Object struct{ Bucket, Key string }

// Uploaded makes the pass of each job that watches one of the objects.
func (im *Importer) Uploaded(ctx context.Context, objects []Object) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error {
		texts, err := s.Jobs.Texts(ctx)
		if err != nil {
			return err
		}
		var watchers []string
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			j, err := sharedJob(name, texts[name])
			if err != nil {
				s.Log.Warn("passed over a job with bad settings", "job", name, "error", err)
			} else if !j.Paused() && slices.ContainsFunc(objects, func(o Object) bool { return j.Watches(o.Bucket, o.Key) }) {
				watchers = append(watchers, name)
			}
		}
		// The first job may use up the call.
		for _, name := range watchers[min(len(watchers), 1):] {
			err = errors.Join(err, s.Ledger.AskForPass(ctx, name))
		}
		for _, name := range watchers {
			if fault := s.passes(ctx, name); !errors.Is(fault, ErrPaused) && !errors.Is(fault, ErrNoJob) {
				err = errors.Join(err, fault)
			}
		}
		return err
	})
}

// passes makes one pass, and another each time that the job is triggered meanwhile.
func (s *session) passes(ctx context.Context, name string) error {
	j, unusable := s.runnable(ctx, name)
	if isOff(unusable) {
		return unusable
	}
	var lock *ledger.JobLock
	err := s.contend(ctx, func(holder *ledger.Holder) (err error) {
		lock, err = holder.LockJob(ctx, name, s.waitingFor("another pass of "+name))
		return err
	})
	if err != nil && !errors.Is(err, lease.ErrBusy) && !s.Patient {
		// The job may not be marked as pending yet, and this may be the only trigger that its file gets.
		if unmarked := graciously(ctx, func(ctx context.Context) error { return s.Ledger.AskForPass(ctx, name) }); unmarked != nil {
			return errors.Join(err, unmarked)
		}
	}
	if err != nil {
		return s.unlessPostponed(ctx, err)
	}
	for s.passing = name; ; j, unusable = s.runnable(ctx, name) {
		p := &pass{session: s, job: j, wasClean: lock.Clean}
		err := unusable
		if err == nil {
			err = p.make(ctx)
		}
		end := ledger.PassEnd{Clean: p.clean, Unfinished: p.unfinished || err != nil, Last: p.unfinished || err != nil}
		if err = s.unlessPostponed(ctx, err); ctx.Err() == nil && !isOff(err) {
			end.Fault = err
		}
		again := false
		recorded := graciously(ctx, func(ctx context.Context) (err error) {
			if again, err = lock.EndPass(ctx, end); err == nil && end.Fault != nil && !lock.Alerted {
				s.alertOfFault(ctx, name, end.Fault)
			}
			return err
		})
		if err = errors.Join(err, recorded); err != nil || !again {
			return err
		}
	}
}

func (s *session) runnable(ctx context.Context, name string) (*job.Job, error) {
	j, err := s.Job(ctx, name)
	if err == nil && j.Paused() {
		err = ErrPaused
	}
	return j, err
}

func isOff(err error) bool { return errors.Is(err, ErrNoJob) || errors.Is(err, ErrPaused) }

// unlessPostponed drops an error that the schedule makes good. A patient caller has no schedule behind it.
func (s *session) unlessPostponed(ctx context.Context, err error) error {
	if !s.Patient && postponed(ctx, err) {
		s.Log.Info("left for a later call", "job", s.passing, "reason", err)
		return nil
	}
	return err
}

func (im *Importer) alertOfFault(ctx context.Context, name string, fault error) {
	im.Log.Error("job failing", "job", name, "error", fault)
	if errors.As(fault, new(*UnfinishedError)) { // a stalled run has an alert of its own
		return
	}
	if im.alert(ctx, Alert{Kind: JobFailing, Job: name, Cause: fault.Error(), Next: AfterFault(name)}) {
		im.tidy(ctx, "record the alert", func(ctx context.Context) error {
			_, err := im.Ledger.UpdateJob(ctx, name, func(state *ledger.JobState) bool {
				state.Fault, state.Alerted = ledger.Clip(fault.Error()), true
				return true
			})
			return err
		})
	}
}

// pass is one look at a job's storage.
type pass struct {
	*session
	job     *job.Job
	secrets job.Secrets
	source  source.Source
	dryRun  bool

	// wasClean is the digest of the listing in which the last pass left nothing to do, and clean is this pass's.
	wasClean, clean      string
	unfinished, disposed bool
	// lookAgain is when a file that was not ready may be. It is zero if there is none.
	lookAgain time.Time
	// stopped holds the datasets and files that this pass can get no further with, and the fault if there is one.
	stopped map[string]error
}

func (p *pass) make(ctx context.Context) (err error) {
	p.stopped = map[string]error{}
	if err := p.finishInterrupted(ctx); err != nil {
		return err
	}
	if p.secrets, err = p.Jobs.Secrets(ctx, p.job.Name); err == nil {
		p.source, err = p.Connect(ctx, p.job, p.secrets)
	}
	if err == nil {
		defer p.source.Close()
		err = p.rounds(ctx)
	}
	for _, name := range slices.Sorted(maps.Keys(p.stopped)) {
		err = errors.Join(err, p.stopped[name])
	}
	return err
}

// finishInterrupted needs no connection, so a server that is down holds up no run.
func (p *pass) finishInterrupted(ctx context.Context) error {
	if p.dryRun {
		return nil
	}
	active, err := p.Ledger.ActiveTables(ctx)
	for _, state := range active {
		if state.Run.Job == p.job.Name {
			p.wasClean = ""
			p.stop(ctx, state.Run.Dataset, p.inTurn(ctx, state.Run.Table, func(*ledger.Lock) error { return nil }))
		}
	}
	return err
}

// stop notes why a dataset or a file is left as it is, so that the rest of the job can go on.
func (p *pass) stop(ctx context.Context, name string, err error) {
	switch {
	case err == nil:
	case errors.Is(err, source.ErrChanged):
		p.Log.Info("a file changed under the pass", "job", p.job.Name, "reason", err)
		p.waitUntil(time.Now())
	default:
		if p.stopped[name], p.unfinished = p.unlessPostponed(ctx, err), true; p.stopped[name] != nil && !errors.As(err, new(*UnfinishedError)) {
			p.stopped[name] = fmt.Errorf("%s: %w", name, err)
		}
	}
}

func (p *pass) waitUntil(ready time.Time) {
	if ready.After(p.lookAgain) {
		p.lookAgain = ready
	}
}

// rounds waits for files to settle within the pass, so that a daily job does not take them a day late.
func (p *pass) rounds(ctx context.Context) error {
	const mostRounds, longestWait = 4, 5 * time.Minute
	for round := 1; ; round++ {
		p.lookAgain = time.Time{}
		if err := p.round(ctx); err != nil || p.lookAgain.IsZero() || p.dryRun {
			return err
		}
		wait := time.Until(p.lookAgain)
		if round == mostRounds || p.budget > 0 && (wait > longestWait || 2*wait.Seconds() > p.timeLeft(ctx)*p.budget.Seconds()) {
			p.Log.Warn("files that are still being written are left for the next pass", "job", p.job.Name)
			p.unfinished = true
			return nil
		}
		p.waitingFor("new files to settle")()
		if err := backoff.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (p *pass) round(ctx context.Context) error {
	found, err := p.survey(ctx)
	if err != nil {
		return err
	}
	if found.digest == p.wasClean {
		p.clean = found.digest
		return nil
	}
	if err := p.recall(ctx, found); err != nil {
		return err
	}
	lanes := p.lanes(found)
	for _, dataset := range slices.Sorted(maps.Keys(lanes)) {
		if _, stopped := p.stopped[dataset]; !stopped {
			p.stop(ctx, dataset, p.follow(ctx, lanes[dataset]))
		}
	}
	p.act(ctx, found.arrivals)
	if p.lookAgain.IsZero() && len(p.stopped) == 0 && !p.unfinished && !p.disposed {
		p.clean = found.digest
	}
	return nil
}
