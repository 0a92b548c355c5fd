package run

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/shared/changeset"
	"sluice/shared/guard"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/progress"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
)

// importPlanner prepares the run of one Input.
type importPlanner struct {
	runner *Runner
	in     Input
	// method is the input's, with its action and key filled in.
	method   job.Method
	prepared *prepared
}

// prepareImport fetches, reads and plans. Unless it fails, the run is ready to commit, be it as a refusal.
func prepareImport(ctx context.Context, r *Runner, in Input) (*prepared, error) {
	summary := ledger.Summary{Dataset: in.Dataset, Job: in.Job, File: in.Files.Name(), Sheet: in.Sheet, Retries: in.Retries}
	p, err := newPrepared(ctx, r, summary, in.table())
	if err != nil {
		return nil, err
	}
	planner := &importPlanner{runner: r, in: in, prepared: p}
	if err := planner.applySettings(ctx); err != nil {
		return nil, err
	}
	err = p.endIfRefused(planner.fetchAndPlan(ctx))
	p.run.Origin.Files = in.Files.KeptFiles()
	return p, err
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
	run.Action = ledger.Action(method.Action)
	run.MaxWriteUnits = in.Rule.MaxWriteUnits
	run.Origin = in.Origin
	run.Origin.Snapshot = method.IsSnapshot()
	run.Origin.RuleJSON = encodeRule(*in.Rule, method)
	if run.Origin.Position.IsZero() {
		run.Origin.Order = run.Before.Order
		run.Origin.Position = run.Origin.Order.PlaceNow(run.Before, run.File, time.Now())
	}
	run.Warn(in.Warnings...)
	return nil
}

// fetchAndPlan keeps a copy of the file while it is being planned.
func (ip *importPlanner) fetchAndPlan(ctx context.Context) error {
	p, preset := ip.prepared, ip.in.Preset
	if preset.Status == ledger.Superseded && !p.run.Origin.Order.IsNewer(p.run.Before.Snapshot, p.run.Origin.Position) {
		return ErrPostponed // the snapshot has been rolled back meanwhile
	}
	if preset.Status == ledger.Superseded || preset.Status == ledger.Stalled {
		p.end(preset) // the file is too much for this call to fetch
		return nil
	}
	if err := ip.in.Files.Fetch(ctx); err != nil {
		return err
	}
	var keeping errgroup.Group
	keeping.Go(func() error { return ip.in.Files.Keep(ctx, ip.runner.Store.Blobs) })
	planErr := ip.plan(ctx)
	if err := keeping.Wait(); err != nil {
		return err
	}
	return planErr
}

func (ip *importPlanner) plan(ctx context.Context) error {
	p := ip.prepared
	outcome := ip.in.Preset
	if outcome.Status == "" {
		outcome = checkOrder(p.dataset, p.run.Origin, p.run.File, ip.in.Force)
	}
	if outcome.Status != "" {
		p.end(outcome)
		return nil
	}
	p.run.After = stateAfter(p.run.Before, p.run.Origin)
	newer, err := newerPlans(ctx, ip.runner, p.run.Before, p.run.Origin)
	if err != nil {
		return err
	}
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
func (ip *importPlanner) compare(ctx context.Context, t *table.Table, newer []*changeset.Reader) error {
	p, run := ip.prepared, &ip.prepared.run
	run.After.Table = run.Table
	run.After.Shared = run.Table.External && !ip.in.Rule.Table.Exclusive
	indexed := ip.nextCatalog(t)
	if err := p.configureTable(indexed); err != nil {
		return err
	}
	target := p.target(indexed, ip.runner.Runtime.Limits)
	checks := guard.Input{Method: ip.method, Force: ip.in.Force, Table: t, Remembered: p.catalog, External: run.Table.External}
	file := plan.File{Table: t, Method: ip.method, Remembered: p.catalog, Newer: newer, Precheck: func(result *plan.Result) error {
		checks.Result = result
		return guard.CheckFile(checks)
	}}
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
	next := ip.nextCatalog(t) // now with the profiles
	next.Padding = paddingAfter(&ip.method, t.Padding, made.Padding)
	p.nextCatalog = &next
	run.Warn(guard.Warnings(checks)...)
	run.Warn(schemaWarnings(t.Changes, next, target.Mode)...)
	if run.Rows == 0 && !run.Origin.Snapshot {
		run.After.Delta = run.Before.Delta // an empty delta is no reason to refuse an older snapshot
	}
	return nil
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
	return err
}
