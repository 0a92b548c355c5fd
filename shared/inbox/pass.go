package inbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/run"
	"sluice/shared/source"
)

// pass is one look at a job's storage. It takes several rounds if files are still being written.
type pass struct {
	session *run.Session
	lock    *ledger.JobLock
	jobs    jobstore.Reader
	job     *job.Job
	// lastIdleDigest is that of the listing in which the last pass left nothing to do.
	lastIdleDigest string
	// checkpoint is that of the last pass, and then of each round. It is zero while the records are being changed.
	checkpoint ledger.Checkpoint
	// skipSettling is for a dry run, and actionsOnly for following up a person's decision.
	skipSettling, actionsOnly bool

	secrets job.Secrets
	source  source.Source
	records recordKeeper

	// blocked holds the datasets that the pass can get no further with, and failedActions the files.
	blocked, failedActions map[string]bool
	// faults are the errors behind those, by dataset or path.
	faults map[string]error
	// lookAgain is when another round is worth making. It is zero if none is.
	lookAgain time.Time
	// wakeAt is when another pass is needed though nothing new has come. It is zero if none is.
	wakeAt time.Time
	// listed is the digest of this round's listing, and listedAtChange that of the last in which a file was not as listed.
	listed, listedAtChange string
	changedInRound         bool
	// removedFiles says that a result action has been done, and unfinished that work is left for a later pass.
	removedFiles, unfinished bool
	// idleDigest is set if the pass leaves nothing to do.
	idleDigest string
}

func (p *pass) run(ctx context.Context, connect ConnectFunc) error {
	p.blocked = map[string]bool{}
	p.failedActions = map[string]bool{}
	p.faults = map[string]error{}
	// This needs no connection, so a server that is down holds up no run.
	if err := p.finishInterrupted(ctx); err != nil {
		return err
	}
	err := p.connect(ctx, connect)
	if err == nil {
		defer p.source.Close()
		err = p.rounds(ctx)
	}
	for _, name := range slices.Sorted(maps.Keys(p.faults)) {
		err = errors.Join(err, p.faults[name])
	}
	return err
}

func (p *pass) connect(ctx context.Context, connect ConnectFunc) error {
	secrets, err := p.jobs.Secrets(ctx, p.job.SecretsName())
	if err != nil {
		return err
	}
	p.secrets = secrets
	connected, err := connect(ctx, p.job, secrets)
	p.source = newStorage(connected)
	p.records = recordKeeper{ledger: p.session.Runner.Ledger, job: p.job.Name, source: p.source, dir: p.session.Workspace.Dir}
	return err
}

// finishInterrupted also finishes a run that the job began under another name, so that its outcome can be inherited.
func (p *pass) finishInterrupted(ctx context.Context) error {
	active, err := p.session.Runner.Ledger.ActiveTables(ctx)
	for _, state := range active {
		sameRule := slices.ContainsFunc(p.job.Rules, func(rule job.Rule) bool { return rule.Dataset == state.Run.Origin.Rule })
		if state.Run.Job != p.job.Name && !sameRule {
			continue
		}
		p.lastIdleDigest = ""
		p.checkpoint = ledger.Checkpoint{}
		if err := p.session.FinishActiveRun(ctx, state.Run.Table); p.stops(ctx, state.Run.Dataset, err) {
			p.blocked[state.Run.Dataset] = true
			p.blocked[state.Run.Origin.Rule] = true
		}
	}
	return err
}

// stops notes an error of a dataset or a file, so that the rest of the job can go on. It reports whether that one must be left as it is.
func (p *pass) stops(ctx context.Context, name string, err error) bool {
	if err == nil {
		return false
	}
	// A file that differs from its listing, though the listing stays the same, will never be as listed.
	if errors.Is(err, source.ErrChanged) && p.listed != p.listedAtChange {
		p.changedInRound = true
		p.session.Runner.Log.Info("a file changed under the pass", "job", p.job.Name, "reason", err)
		p.lookAgain = later(p.lookAgain, time.Now())
		return false
	}
	p.unfinished = true
	err = p.session.IgnorePostponed(ctx, err)
	if run.IsUnfinished(err) {
		p.faults[name] = err
	} else if err != nil {
		p.faults[name] = fmt.Errorf("%s: %w", name, err)
	}
	return true
}

// rounds waits for files to settle within the pass, so that a daily job does not take them a day late.
func (p *pass) rounds(ctx context.Context) error {
	const maxRounds, longestWait = 4, 5 * time.Minute
	budget := p.session.Budget
	for round := 1; ; round++ {
		p.lookAgain = time.Time{}
		if err := p.round(ctx); err != nil || p.lookAgain.IsZero() {
			return err
		}
		wait := time.Until(p.lookAgain)
		if round == maxRounds || budget.Limited() && wait > min(longestWait, budget.Left()/2) {
			p.session.Runner.Log.Warn("files that are still being written are left for the next pass", "job", p.job.Name)
			p.unfinished = true
			return nil
		}
		p.session.Runner.Progress.Begin(progress.Waiting, "new files to settle")
		if err := backoff.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (p *pass) round(ctx context.Context) error {
	found, err := list(ctx, p.source, p.job, p.records.hadFiles)
	if err != nil {
		return err
	}
	if p.changedInRound {
		p.listedAtChange = p.listed
	}
	p.listed = found.digest
	p.changedInRound = false
	p.wakeAt = time.Time{}
	if found.digest == p.lastIdleDigest {
		p.idleDigest = found.digest
		return nil
	}
	settling := settling{job: p.job, now: found.began, skip: p.skipSettling}
	read, err := p.records.read(ctx, p.job, found, p.checkpoint)
	if err != nil {
		return err
	}
	p.checkpoint = ledger.Checkpoint{}
	files, err := p.updateRecords(ctx, found, read, settling)
	if err != nil {
		return err
	}
	importer := &importer{session: p.session, job: p.job, jobs: p.jobs, secrets: p.secrets, records: p.records, settling: settling}
	if err := importer.inheritOutcomes(ctx, files); err != nil {
		return err
	}
	if err := findEarlierSets(ctx, p.session.Runner.Ledger, files); err != nil {
		return err
	}
	actions := newActionRound(p, settling, found.files)
	if !p.actionsOnly {
		p.carryOut(ctx, decide(files, settling), importer, actions)
		if err := p.lock.SetWaits(ctx, importer.waits); err != nil {
			return err
		}
	}
	actions.doDue(ctx, files)
	// After a result action the same listing could come about again, with another file in the old one's place.
	// A held file may be decided under the name of another job.
	isHeld := func(f *file) bool { return f.hasOutcome(ledger.Held) }
	nothingLeft := p.lookAgain.IsZero() && p.wakeAt.IsZero() && len(p.blocked) == 0 && !p.unfinished
	if nothingLeft && !p.removedFiles && !slices.ContainsFunc(files, isHeld) {
		p.idleDigest = found.digest
	}
	if len(p.blocked) == 0 && !p.unfinished && !p.changedInRound {
		p.checkpoint = read.checkpoint(p.job, found)
	}
	return p.lock.SetWakeAt(ctx, p.wakeAt)
}

func (p *pass) carryOut(ctx context.Context, decision decision, importer *importer, actions *actionRound) {
	p.lookAgain = later(p.lookAgain, decision.lookAgain)
	for _, q := range decision.queues {
		if p.blocked[q.dataset] {
			continue
		}
		stalled, err := importer.importQueue(ctx, q, actions.doDue)
		if p.stops(ctx, q.dataset, err) || stalled {
			p.blocked[q.dataset] = true
		}
	}
	p.wakeAt = sooner(p.wakeAt, importer.wakeAt)
	for _, waiting := range decision.waiting {
		if p.blocked[waiting.dataset] {
			continue
		}
		wakeAt, err := importer.tendWaiting(ctx, waiting)
		if p.stops(ctx, waiting.dataset, err) {
			p.blocked[waiting.dataset] = true
		}
		p.wakeAt = sooner(p.wakeAt, wakeAt)
	}
}

// updateRecords returns the files that may need work with their records, and one for each dataset that a listing feeds.
func (p *pass) updateRecords(ctx context.Context, found *listing, read readRecords, settling settling) ([]*file, error) {
	records := read.byPath
	// Had another pass come between, the listing would be older than the records, and would turn them back.
	if err := p.session.ConfirmLease(ctx); err != nil {
		return nil, err
	}
	if err := p.records.reconcile(ctx, read.files, records, found.ended); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(read.files, func(f *file) bool { return len(f.newer) > 0 }) {
		p.lookAgain = later(p.lookAgain, time.Now())
	}
	listings, lookAgain := listingFiles(found, records, settling)
	p.lookAgain = later(p.lookAgain, lookAgain)
	if err := p.records.reconcile(ctx, listings, records, found.ended); err != nil {
		return nil, err
	}
	if err := p.records.markGone(ctx, records, found.ended); err != nil {
		return nil, err
	}
	return slices.Concat(read.files, listings), nil
}
