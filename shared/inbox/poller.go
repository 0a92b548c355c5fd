// Package inbox decides which of a job's files to import and in what order, has package run import them,
// and does their result actions. One such look at a job's storage is a pass.
package inbox

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sluice/shared/dryrun"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/source"
)

// ErrPaused means that a pass was asked of a job that is switched off.
var ErrPaused = errors.New("the job is paused (enabled is false)")

// ConnectFunc opens a job's storage.
type ConnectFunc func(context.Context, *job.Job, job.Secrets) (source.Source, error)

// Poller makes the passes of stored jobs. It is safe for concurrent use.
type Poller struct {
	Runner  *run.Runner
	Jobs    jobstore.Reader
	Connect ConnectFunc
	// GivenSecrets stand in for the stored ones when a person approves or retries a file. They are optional.
	GivenSecrets job.Secrets
}

// Pass lists a job's folders, imports the new files in order, and does the result actions.
// Work that is left, because time ran out or another writer is at work, is no error: the job stays pending.
func (p *Poller) Pass(ctx context.Context, name string) ([]run.Result, error) {
	return p.Runner.Do(ctx, false, func(ctx context.Context, session *run.Session) error { return p.passes(ctx, session, name) })
}

// DryPass plans what Pass would import, also for a paused job, and without waiting for files to settle.
// It changes neither tables, files nor the ledger.
func (p *Poller) DryPass(ctx context.Context, name string) ([]run.Result, error) {
	return p.Runner.Do(ctx, true, func(ctx context.Context, session *run.Session) error {
		j, err := jobstore.Load(ctx, p.Jobs, name)
		if err != nil {
			return err
		}
		lock, err := session.LockJob(ctx, name)
		if err != nil {
			return err
		}
		connect := func(ctx context.Context, j *job.Job, secrets job.Secrets) (source.Source, error) {
			storage, err := p.Connect(ctx, j, secrets)
			return dryrun.Source{Source: storage}, err
		}
		dry := pass{session: session, lock: lock, jobs: p.Jobs, job: j, skipSettling: true}
		return dry.run(ctx, connect)
	})
}

// Object is a file in a bucket.
type Object struct{ Bucket, Key string }

// Uploaded makes the pass of each job that watches one of the objects.
func (p *Poller) Uploaded(ctx context.Context, objects []Object) ([]run.Result, error) {
	return p.Runner.Do(ctx, false, func(ctx context.Context, session *run.Session) error {
		watchers, faults := p.watchers(ctx, objects)
		for i, name := range watchers {
			if i > 0 { // the first job may use up the call
				faults = errors.Join(faults, p.Runner.Ledger.MarkPending(ctx, name))
			}
		}
		for _, name := range watchers {
			if err := p.passes(ctx, session, name); !isOff(err) {
				faults = errors.Join(faults, err)
			}
		}
		return faults
	})
}

func (p *Poller) watchers(ctx context.Context, objects []Object) ([]string, error) {
	texts, err := p.Jobs.Texts(ctx)
	if err != nil {
		return nil, err
	}
	var watchers []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		j, err := jobstore.Parse(name, texts[name])
		if err != nil {
			p.Runner.Log.Warn("passed over a job with bad settings", "job", name, "error", err)
			continue
		}
		if !j.Paused() && slices.ContainsFunc(objects, func(o Object) bool { return j.Watches(o.Bucket, o.Key) }) {
			watchers = append(watchers, name)
		}
	}
	return watchers, nil
}

// passes makes one pass, and another each time that the job is triggered meanwhile.
func (p *Poller) passes(ctx context.Context, session *run.Session, name string) error {
	j, loadErr := loadEnabled(ctx, p.Jobs, name)
	if isOff(loadErr) {
		return loadErr
	}
	// Such a job is pending, so the trigger is not lost. This call may be Lambda's retry of the one that was refused.
	if loadErr == nil && j.Credentials.Type == job.SFTP && session.Runner.Runtime.Scheduled {
		state, err := session.Runner.Ledger.Job(ctx, name)
		if err == nil && state.LoginSuspended() {
			session.Runner.Log.Warn("the server refused the last login, so the job waits", "job", name, "until", state.RetryAt)
			return nil
		}
	}
	lock, err := session.LockJob(ctx, name)
	if err != nil {
		return keepTrigger(ctx, session, name, err)
	}
	for {
		end, err := ledger.PassEnd{Unfinished: true}, loadErr
		if loadErr == nil {
			end, err = p.pass(ctx, session, j, lock)
		}
		again, err := endPass(ctx, session, lock, end, err)
		if err != nil || !again {
			return err
		}
		j, loadErr = loadEnabled(ctx, p.Jobs, name)
	}
}

// keepTrigger marks a job as pending whose lock could not be taken, since this may be the only trigger that its file gets.
func keepTrigger(ctx context.Context, session *run.Session, name string, lockErr error) error {
	if session.Runner.Runtime.Scheduled && !errors.Is(lockErr, lease.ErrBusy) {
		err := run.WithoutCancel(ctx, func(ctx context.Context) error { return session.Runner.Ledger.RequestPass(ctx, name) })
		if err != nil {
			return errors.Join(lockErr, err)
		}
	}
	return session.IgnorePostponed(ctx, lockErr)
}

func (p *Poller) pass(ctx context.Context, session *run.Session, j *job.Job, lock *ledger.JobLock) (ledger.PassEnd, error) {
	one := pass{session: session, lock: lock, jobs: p.Jobs, job: j, lastIdleDigest: lock.State.IdleDigest, checkpoint: lock.Checkpoint()}
	err := registerJob(ctx, session.Runner.Ledger, j, lock.State)
	if err == nil {
		err = session.Runner.UpdateWriteCaps(ctx, j)
	}
	if err == nil {
		err = one.run(ctx, p.Connect)
	}
	return ledger.PassEnd{IdleDigest: one.idleDigest, Checkpoint: one.checkpoint, Unfinished: one.unfinished || err != nil}, err
}

// endPass records how a pass ended and alerts of its failure. It reports whether another pass has begun.
func endPass(ctx context.Context, session *run.Session, lock *ledger.JobLock, end ledger.PassEnd, passErr error) (again bool, err error) {
	passErr = session.IgnorePostponed(ctx, passErr)
	if ctx.Err() == nil && !isOff(passErr) {
		end.Err = passErr
	}
	recordErr := run.WithoutCancel(ctx, func(ctx context.Context) error {
		again, err = lock.EndPass(ctx, end)
		// A stalled run has an alert of its own.
		if err == nil && end.Err != nil && !lock.State.Alerted && !run.IsUnfinished(end.Err) {
			session.Runner.Notifier().JobFailed(ctx, session.Runner.Ledger, lock.State.Name, end.Err)
		}
		return err
	})
	return again, errors.Join(passErr, recordErr)
}

func loadEnabled(ctx context.Context, jobs jobstore.Reader, name string) (*job.Job, error) {
	j, err := jobstore.Load(ctx, jobs, name)
	if err == nil && j.Paused() {
		return nil, ErrPaused
	}
	return j, err
}

func isOff(err error) bool { return errors.Is(err, jobstore.ErrNotFound) || errors.Is(err, ErrPaused) }
