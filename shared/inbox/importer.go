package inbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"sluice/shared/budget"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/run"
)

// importer hands a round's pending imports to package run.
type importer struct {
	session  *run.Session
	job      *job.Job
	jobs     jobstore.Reader
	secrets  job.Secrets
	records  recordKeeper
	settling settling
	// hasRelatedJobs says that another job has been found to read the same place into the same datasets.
	hasRelatedJobs bool
	// wakeAt is when a file that had to be passed over is worth another look.
	wakeAt time.Time
	// waits are the files that lack a part or a sidecar.
	waits []ledger.Wait
}

// importQueue makes a dataset's imports in order, and calls afterEach with the files of each.
// It stops at a file that has stalled, which is too much for a function.
func (im *importer) importQueue(ctx context.Context, q queue, afterEach func(context.Context, []*file)) (stalled bool, err error) {
	const tooLittleTime = 0.25
	isStalled := func(p pendingImport) bool { return p.newest().record.Stalled && im.session.Budget.Limited() }
	for _, p := range q.imports {
		if im.session.Budget.ShareLeft() < tooLittleTime {
			return false, run.ErrPostponed
		}
		if p.blocked != nil {
			return false, p.blocked
		}
		in := im.inputOf(p)
		if isStalled(p) {
			dataset, err := im.session.Runner.Ledger.Dataset(ctx, p.dataset)
			if err != nil || !p.method.order.Supersedes(dataset.Snapshot, p.position) {
				return true, err
			}
			in.Preset = run.Superseded(dataset.Snapshot)
			in.NeedsCopy = false // it is too much to fetch
		}
		err := im.attempt(ctx, p, in)
		if errors.Is(err, run.ErrBehindHold) {
			continue
		}
		if errors.Is(err, errStaleChecksum) {
			im.wakeAt = sooner(im.wakeAt, p.newest().record.Listed.Add(ledger.LongestSilentWait))
			continue
		}
		if err != nil {
			return false, err
		}
		if isStalled(p) {
			return true, nil
		}
		afterEach(ctx, p.files)
	}
	return false, nil
}

func (im *importer) inputOf(p pendingImport) run.Input {
	m, newest := p.method, p.lastPending()
	sums := &checksums{source: im.records.source, dir: im.session.Workspace.Dir}
	in := run.Input{
		Files:     im.setOf(p, p.files, sums),
		Findings:  p.findings,
		Check:     func() error { return sums.mismatch },
		NeedsCopy: slices.ContainsFunc(p.files, (*file).hasSuccessAction),
		Rule:      m.rule,
		Job:       im.job.Name,
		Dataset:   p.dataset,
		Origin:    ledger.Origin{Position: p.position, Order: m.order, Rule: m.rule.Dataset, MethodID: newest.methodIDs()[m], RuleDigest: m.ruleDigest},
		IsHandled: func(ctx context.Context, dataset string) (bool, error) {
			return im.isHandled(ctx, newest, m, dataset)
		},
	}
	in.Origin.Root = im.job.Credentials.Root()
	if newest.isListing {
		in.Origin.Position.Name = in.Files.Title
	}
	if p.previous != nil {
		in.PreviousSnapshot = im.setOf(p, p.previous, nil)
	}
	if p.refusal != nil {
		in.Preset = run.Refused(p.refusal)
	}
	return in
}

// setOf verifies the files' checksums if sums is not nil.
func (im *importer) setOf(p pendingImport, files []*file, sums *checksums) *input.Set {
	set := &input.Set{Workspace: im.session.Workspace, Method: p.method.method, Secrets: im.secrets}
	for _, f := range files {
		fetch := input.FromSource(im.records.source, f.remote)
		sidecar, hasChecksum := f.sidecars[p.method.method.ChecksumSuffix]
		if hasChecksum && sums != nil {
			fetch = sums.verifying(fetch, f, sidecar)
		}
		if f.isListing {
			set.Title = "listing of " + p.method.method.Path
			fetch = im.listingFetcher(p, f)
		}
		kept := ledger.KeptFile{Path: f.remote.Path, Version: f.remote.Version, Size: f.remote.Size, Modified: f.remote.Modified.UTC()}
		set.Files = append(set.Files, &input.File{Kept: kept, Size: f.remote.Size, Fetch: fetch})
	}
	return set
}

func (im *importer) listingFetcher(p pendingImport, f *file) input.FetchFunc {
	return func(ctx context.Context, into *os.File) (err error) {
		listing := input.Listing{
			Workspace:      im.session.Workspace,
			Source:         im.records.source,
			Blobs:          im.session.Runner.Store.Blobs,
			Dataset:        input.ListingDataset(p.method.rule, p.dataset, f.remote.Path),
			Members:        listingMembers(f, p.method, im.settling),
			IncludeContent: p.method.method.IncludeContent,
		}
		if listing.IncludeContent {
			listing.PreviousBlob, listing.PreviousTime, err = lastListing(ctx, im.session.Runner.Ledger, listing.Dataset)
			if err != nil {
				return err
			}
		}
		return listing.Fetch(ctx, into)
	}
}

// attempt makes an import, and counts the calls that its file has outlasted, so that one that is too much for a function stalls.
func (im *importer) attempt(ctx context.Context, p pendingImport, in run.Input) error {
	const maxTimeouts, maxStarts, fairChance = 2, 5, 0.75
	isLimited := im.session.Budget.Limited()
	before := p.newest().record
	counts := isLimited && im.session.Budget.ShareLeft() > fairChance
	if isLimited && (before.Timeouts >= maxTimeouts || before.Starts >= maxStarts) {
		in.Preset = run.Outcome{Status: ledger.Stalled, Cause: fmt.Errorf(
			"the file could not be fetched and planned within a function's time and memory; "+
				"import it with `sluice run %s`, which has no time limit. Later files of the dataset wait for it", im.job.Name)}
	} else if counts {
		if err := im.records.update(ctx, p.newest(), func(record *ledger.File) { record.Starts = before.Starts + 1 }); err != nil {
			return err
		}
	}
	err := im.session.Import(ctx, in)
	if errors.Is(err, syscall.ENOSPC) && !before.Stalled {
		err = im.stallForSpace(ctx, in, err)
	}
	if err != nil {
		if counts {
			im.countReturn(ctx, p.newest(), before, budget.OutOfTime(ctx) && !errors.Is(err, run.ErrPostponed))
		}
		return err
	}
	for _, f := range p.files {
		if err := im.records.afterImport(ctx, f, p.method, in.Origin.MethodID); err != nil {
			return err
		}
	}
	return nil
}

// stallForSpace records a run for a file that fills the temporary storage, so that there is one to see and to abandon.
func (im *importer) stallForSpace(ctx context.Context, in run.Input, cause error) error {
	in.Preset = run.Outcome{Status: ledger.Stalled, Cause: fmt.Errorf("the file needs more temporary storage than there is (%w); "+
		"import it with `sluice run %s` on a machine that has more. Later files of the dataset wait for it", cause, im.job.Name)}
	if err := im.session.Import(ctx, in); err != nil || im.session.Budget.Limited() {
		return err
	}
	return cause // only a function stops at a stalled file by itself
}

// countReturn notes that a call has come back from the file without an outcome.
func (im *importer) countReturn(ctx context.Context, f *file, before ledger.File, timedOut bool) {
	run.BestEffort(ctx, im.session.Runner.Log, "count the attempt", func(ctx context.Context) error {
		return im.records.update(ctx, f, func(record *ledger.File) {
			record.Starts = before.Starts
			if timedOut {
				record.Timeouts = min(record.Timeouts, before.Timeouts) + 1
			}
		})
	})
}
