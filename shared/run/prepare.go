package run

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/shared/anomaly"
	"sluice/shared/fault"
	"sluice/shared/guard"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/progress"
	"sluice/shared/schema"
	"sluice/shared/sequence"
	"sluice/shared/store"
	"sluice/shared/table"
)

// importPlanner prepares the run of one Input.
type importPlanner struct {
	runner *Runner
	chain  *chain
	in     Input
	// method is the input's, with its action and key filled in.
	method   job.Method
	prepared *prepared
	// keeping stores the copy of the files while they are planned.
	keeping errgroup.Group
	// disputed says that the file is compared as if it were the newest, though the order says otherwise.
	disputed bool
}

// prepareImport fetches, reads and plans. Unless it fails, the run is ready to commit, be it as a refusal.
func prepareImport(ctx context.Context, s *Session, in Input) (*prepared, error) {
	r := s.Runner
	summary := ledger.Summary{Dataset: in.Dataset, Job: in.Job, File: in.Files.Name(), Sheet: in.Sheet, Retries: in.Retries}
	p, err := newPrepared(ctx, r, summary, in.table())
	if err != nil {
		return nil, err
	}
	planner := &importPlanner{runner: r, chain: s.chainOf(in.Dataset), in: in, prepared: p}
	if err := planner.applySettings(ctx); err != nil {
		return nil, err
	}
	err = p.endIfRefused(planner.fetchAndPlan(ctx))
	p.run.Origin.Files = in.Files.KeptFiles()
	return p, p.run.MaskError(err)
}

// applySettings fills in what the run takes from its rule. Its errors are not the file's.
func (ip *importPlanner) applySettings(ctx context.Context) error {
	p, in := ip.prepared, ip.in
	if err := checkTable(p.dataset, p.run.Table, in.Files.Method.Action); err != nil {
		return err
	}
	if err := checkExclusive(p.run.Table, in.Rule, in.Files.Method); err != nil {
		return err
	}
	if !p.dataset.HoldsRows() {
		p.catalog = schema.Catalog{}
	}
	p.run.MaxReadUnits = in.Rule.MaxReadUnits
	if in.Files.Method.Action != job.Catalog {
		if err := p.openTable(ctx, ip.runner.Store.Tables); err != nil {
			return err
		}
	}
	method, err := completeMethod(p, in)
	if err != nil {
		return err
	}
	ip.method = method
	run := &p.run
	markSensitive(&run.Summary, method.SensitiveColumns(run.Sensitive), method.IDKeys)
	run.Action = ledger.Action(method.Action)
	run.MaxWriteUnits = in.Rule.MaxWriteUnits
	run.Origin = in.Origin
	run.Origin.Snapshot = method.IsSnapshot()
	run.Origin.UsedPGPSecrets = usesPGP(in.Files.Secrets)
	run.Origin.RuleJSON = encodeRule(*in.Rule, method)
	if run.Origin.Position.IsZero() {
		run.Origin.Order = run.Before.Order
		run.Origin.Position = run.Origin.Order.PlaceNow(run.Before, run.File, time.Now())
	} else {
		run.Origin.Position = sequence.PlaceByTime(run.Before, run.Origin)
	}
	run.Warn(in.Warnings...)
	return nil
}

// fetchAndPlan decides what it can without the file, and otherwise keeps a copy of it while it is being planned.
func (ip *importPlanner) fetchAndPlan(ctx context.Context) error {
	p, outcome := ip.prepared, ip.in.Preset
	placement := sequence.PlacementOf(p.run.Before, p.run.Origin)
	if outcome.Status == ledger.Superseded && placement == sequence.InOrder {
		return ErrPostponed // the snapshot has been rolled back meanwhile
	}
	if outcome.Status == "" && placement == sequence.Superseded && !ip.in.AsNewest {
		outcome = Superseded(p.run.Before.Snapshot)
	}
	ip.disputed = placement != sequence.InOrder
	if ip.disputed && outcome.Status == "" && ip.in.Retries == "" && isBehindHeldSnapshot(p.dataset, &p.run) {
		return ErrBehindHold
	}
	isNeedless := outcome.Status == ledger.Superseded
	if outcome.Status == ledger.Stalled || isNeedless && !ip.in.NeedsCopy {
		p.end(outcome)
		return nil
	}
	err := ip.in.Files.Fetch(ctx)
	if isNeedless && fault.IsRefusal(err) { // without a copy, the file stays where it is
		p.end(outcome)
		return nil
	}
	if err != nil {
		return err
	}
	ip.keeping.Go(func() error { return ip.in.Files.Keep(ctx, ip.runner.Store.Blobs) })
	if outcome.Status == "" {
		err = ip.plan(ctx)
	} else {
		p.end(outcome)
	}
	return cmp.Or(ip.keeping.Wait(), err)
}

// checkUnread returns the refusal of a file that need not be read.
func (ip *importPlanner) checkUnread() error {
	p := ip.prepared
	switch {
	case ip.in.Force:
		return nil
	case followsSuspectedPart(p.dataset, p.run.Origin) && !ip.disputed:
		return errSuspectedParts(p.dataset.SuspectedPart.Position.Name, p.run.File)
	case ip.in.Check != nil:
		return ip.in.Check()
	default:
		return nil
	}
}

func (ip *importPlanner) plan(ctx context.Context) error {
	p := ip.prepared
	if err := ip.checkUnread(); err != nil {
		return err
	}
	// Parts of several snapshots would only be refused for their repeated keys.
	findings := setEvidence(ip.in, p.dataset).reasonsToHold(ip.in)
	if len(findings) > 0 {
		p.hold(findings)
		return nil
	}
	state, origin := p.run.Before, p.run.Origin
	if ip.disputed {
		state, origin = sequence.AsNewest(state, origin, time.Now())
	}
	p.run.After = sequence.StateAfter(state, origin)
	newer, err := newerPlans(ctx, ip.chain, state, origin)
	if err != nil {
		return err
	}
	if err := ip.read(ctx, newer); err != nil {
		return err
	}
	if p.run.Status == ledger.Applying { // a held file keeps its own place
		p.run.Origin.Position = origin.Position
	}
	return nil
}

func (ip *importPlanner) read(ctx context.Context, newer []plan.Later) error {
	p := ip.prepared
	options := table.Options{
		Shape:      ip.method.Shape,
		Remembered: p.catalog,
		UserTable:  userTable(p),
		KeysOnly:   ip.method.Action == job.Delete,
		Profile:    true,
	}
	t, err := ip.in.Files.ReadOrEmpty(ctx, ip.in.Sheet, options)
	if err != nil {
		return err
	}
	defer t.Close()
	p.run.Warn(t.Warnings...)
	if ip.method.Action == job.Catalog {
		return ip.describe(ctx, t)
	}
	isPart, err := looksLikePart(ctx, ip.in, t, options)
	if err != nil {
		return err
	}
	if isPart {
		p.run.SuspectedPart = true
		return errSuspectedParts(p.run.File, ip.in.PreviousSnapshot.Name())
	}
	return ip.compare(ctx, t, newer)
}

// compare plans the file's changes, and the dataset as they leave it.
func (ip *importPlanner) compare(ctx context.Context, t *table.Table, newer []plan.Later) error {
	p, run := ip.prepared, &ip.prepared.run
	run.After.Table = run.Table
	run.After.Shared = run.Table.External && !ip.in.Rule.Table.Exclusive
	indexed := ip.nextCatalog(t)
	if err := p.configureTable(indexed); err != nil {
		return err
	}
	target := p.target(indexed, ip.runner.Runtime.Limits)
	checks := guard.Input{Method: ip.method, Force: ip.in.Force, Table: t, Remembered: p.catalog, External: run.Table.External}
	detector := anomaly.NewDetector(anomaly.Input{Method: ip.method, Table: t, Remembered: p.catalog, Shared: run.After.Shared})
	file := plan.File{Table: t, Method: ip.method, Remembered: p.catalog, Newer: newer, Observer: detector}
	file.Precheck = func(result *plan.Result) error {
		checks.Result = result
		return guard.CheckFile(checks)
	}
	ip.runner.Progress.Begin(progress.Planning, run.File)
	made, err := plan.Diff(ctx, ip.in.Files.Workspace.Dir, target, file)
	p.setPlan(made, target)
	if err != nil {
		return err
	}
	if run.Table.External && !made.Scanned { // DynamoDB's own count can be hours old
		checks.CountRows = func() (int, error) { return countRows(ctx, p, target.Size.Bytes) }
	}
	if err := guard.CheckPlan(checks); err != nil {
		return err
	}
	if err := ip.keeping.Wait(); err != nil { // for the files' digests
		return err
	}
	report := detector.Report(&made.Result, fileFacts(ip.in.Files))
	next := ip.nextCatalog(t) // now with the profiles
	next.Usual = detector.Usual(ip.in.Approved)
	next.Padding = paddingAfter(ip.method.Action, replacesAll(run), t.Padding, made.Padding)
	p.nextCatalog = &next
	run.Warn(guard.Warnings(checks)...)
	run.Warn(schemaWarnings(t.Changes, next, target.Mode)...)
	run.Warn(indexWarnings(run, p.catalog, next)...)
	if run.Rows == 0 && !run.Origin.Snapshot {
		run.After.Delta = run.Before.Delta // an empty delta makes no other file late
	}
	ip.judge(report, made.Changes.Ref.Len())
	return nil
}

// judge holds the file if there is evidence against it that nobody has accepted.
func (ip *importPlanner) judge(report anomaly.Report, changes int) {
	p, run := ip.prepared, &ip.prepared.run
	if ip.disputed && !ip.in.AsNewest && changes == 0 {
		p.end(Superseded(run.Before.Snapshot))
		return
	}
	found := evidence{watched: report.Watched, unusual: report.Unusual}
	if ip.disputed {
		found.order = append(found.order, sequence.DatedBeforeFinding(run.Before, run.Origin, changes))
	}
	if changes > 0 && sequence.IsFromOtherFolder(run.Before, run.Origin) {
		found.unusual = append(found.unusual, sequence.OtherFolderFinding(run.Before, run.Origin, changes))
	}
	findings := found.reasonsToHold(ip.in)
	if len(findings) > 0 {
		p.hold(findings)
		return
	}
	run.Findings = ip.in.Approved
	run.ValuesChanged = report.Alerts[:min(len(report.Alerts), maxFindings)]
}

func countRows(ctx context.Context, p *prepared, expectedBytes int64) (int, error) {
	rows := 0
	err := p.scanTable(ctx, expectedBytes, func(store.Row) error {
		rows++
		return nil
	})
	return rows, err
}

// describe records a file's columns and profile, and stores no rows.
func (ip *importPlanner) describe(ctx context.Context, t *table.Table) error {
	run := &ip.prepared.run
	err := t.Rows(ctx, func(row *table.Row) error {
		plan.CountRow(&run.Counts, row)
		if row.Disposition == table.Rejected {
			run.Warn(fmt.Sprintf("not profiled: %s", plan.NoteOf(t, row)))
		}
		return nil
	})
	run.Skipped = run.Rows - run.Rejected
	run.After.Size = store.Size{Rows: run.Rows}
	ip.prepared.nextCatalog = new(ip.nextCatalog(t))
	if err == nil {
		ip.judge(anomaly.Report{}, run.Rows)
	}
	return err
}
