package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/shared/schema"

	"golang.org/x/sync/errgroup"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/table"
)

// stalledError is a lasting fault that is recorded as a run, though it is not the file's.
type stalledError struct{ error }

var errSuperseded = errors.New("a newer snapshot has been loaded")

// preparation is the draft of a delivery.
type preparation struct {
	*draft
	delivery delivery
	// method is the delivery's, with its action and key settled.
	method job.Method
}

// prepare fetches, reads and plans. Unless it fails, the draft is ready to commit, be it as a refusal.
func (s *session) prepare(ctx context.Context, d delivery) (*draft, error) {
	draft, err := s.newDraft(ctx, ledger.Summary{Dataset: d.dataset, Job: d.job, File: d.parcel.name(), Sheet: d.sheet, Retries: d.retries}, d.table())
	if err != nil {
		return nil, err
	}
	p := &preparation{draft: draft, delivery: d, method: *d.parcel.method}
	if err := p.bind(); err != nil {
		return nil, err
	}
	run := &p.run
	if would := s.rehearsed[d.dataset]; would.Snapshot.After(run.Before.Snapshot) {
		run.Before.Snapshot = would.Snapshot
	} else if would.Scattered.Settings != "" {
		p.dataset.Scattered = would.Scattered
	}
	run.Action, run.MaxWriteUnits, run.Origin = p.method.Action, d.rule.MaxWriteUnits, d.origin
	run.Origin.Snapshot, run.Origin.Used = isSnapshot(&p.method), withMethod(*d.rule, p.method)
	if run.Origin.Position.Listed.IsZero() {
		run.Origin.Position = run.Before.Next(run.File, time.Now())
	}
	p.warn(d.warnings...)

	switch err := p.examine(ctx); {
	case err == nil:
	case errors.Is(err, errSuperseded):
		p.end(ledger.Superseded, nil)
		p.warn(err.Error())
	case errors.As(err, &stalledError{}):
		p.end(ledger.Stalled, err)
	case fault.IsRefusal(err):
		p.end(ledger.Failed, err)
	default:
		return draft, err
	}
	run.Origin.Files = d.parcel.files()
	return draft, nil
}

// withMethod returns the rule with no other method. Which of the three places holds it does not matter.
func withMethod(rule job.Rule, method job.Method) *job.Rule {
	rule.Methods = job.Methods{Update: &method}
	return &rule
}

// examine keeps a copy of the file while it is being planned.
func (p *preparation) examine(ctx context.Context) error {
	d := p.delivery
	if d.verdict != nil && !fault.IsRefusal(d.verdict) { // the file is too much for this call to fetch
		if errors.Is(d.verdict, errSuperseded) && !p.run.Before.Snapshot.After(p.run.Origin.Position) {
			return errContinues // the snapshot has been rolled back meanwhile
		}
		return d.verdict
	}
	if err := d.parcel.fetch(ctx); err != nil {
		return err
	}
	var keeping errgroup.Group
	if !d.dryRun {
		keeping.Go(func() error { return d.parcel.keep(ctx) })
	}
	err := p.judge(ctx)
	if kept := keeping.Wait(); kept != nil {
		return kept
	}
	return err
}

func (p *preparation) judge(ctx context.Context) error {
	if p.delivery.verdict != nil {
		return p.delivery.verdict
	}
	newer, err := p.place(ctx)
	if err != nil {
		return err
	}
	if p.method.Action == job.Catalog {
		return p.describe(ctx)
	}
	if err := p.openTable(ctx); err != nil {
		return err
	}
	options := table.Options{Remembered: p.known, KeysOnly: p.method.Action == job.Delete, Profile: !p.delivery.dryRun}
	if p.run.Table.External {
		options.UserTable = p.userTable()
		if err := p.resolveKey(options.UserTable); err != nil {
			return err
		}
	}
	options.Shape = p.method.Shape
	file := plan.File{Method: p.method, Force: p.delivery.force, Known: p.known.Known(), LineEnded: p.known.LineEnded, Newer: newer}
	file.Table, err = p.delivery.parcel.read(ctx, p.delivery.sheet, options)
	if err != nil {
		return err
	}
	defer file.Table.Close()
	p.warn(file.Table.Warnings...)
	if err := p.compareWithRival(ctx, file.Table, options); err != nil {
		return err
	}
	return p.compare(ctx, file)
}

// compare plans the file's changes, and the dataset as they leave it.
func (p *preparation) compare(ctx context.Context, file plan.File) error {
	rule, after := p.delivery.rule, &p.run.After
	after.Table, after.Shared = p.run.Table, p.run.Table.External && !rule.Table.Exclusive
	target, err := p.target(after.Shared, p.catalogWith(file.Table, p.run.Origin.Snapshot))
	if err != nil {
		return fault.Settingsf("%w", err)
	}
	if p.method.Action == job.Replace && (target.Size.Rows > p.Limits.Rows || target.Size.Bytes > tableGrowth*p.Limits.Bytes) {
		return fault.Refusalf("the table holds %d rows in %d MB, and a replace here compares at most %d rows in %d MB; import the file from the command line, whose limits are five times a function's",
			target.Size.Rows, target.Size.Bytes>>20, p.Limits.Rows, tableGrowth*p.Limits.Bytes>>20)
	}
	file.Padding, file.KeyNames = file.Table.Padding, file.Table.KeyAttributes
	var added []string
	for _, change := range file.Table.Changes {
		switch {
		case change.Kind == schema.ColumnAdded:
			added = append(added, change.Column.Name)
		case change.Kind == schema.ColumnRetyped && !after.Shared:
			file.Retyped = append(file.Retyped, change.Column)
			p.warn(fmt.Sprintf("column %q changes from %s to %s, in the stored rows too", change.Column.Name, change.From, change.Column.Type))
		}
	}
	p.show(Progress{Phase: Planning, Subject: p.run.File})
	p.plan = plan.New(p.dir, target)
	err = p.plan.Import(ctx, file)
	if p.account(); err != nil {
		return err
	}
	if len(added) > 0 {
		p.warn(fmt.Sprintf("new columns: %q", added))
	}
	next := p.catalogWith(file.Table, p.run.Origin.Snapshot)
	next.Padding, p.next = p.plan.Padding, &next
	for _, name := range next.Indexes {
		if _, known := next.Column(name); !known {
			p.warn(fmt.Sprintf("indexes names %q, which is not a column of the dataset; its index waits for it", name))
		}
	}
	if p.run.Rows == 0 && !p.run.Origin.Snapshot {
		after.Delta = p.run.Before.Delta // an empty delta is no reason to refuse an older snapshot
	}
	return nil
}

// tableGrowth is how much larger than its file a table may be: each item repeats the columns' names.
const tableGrowth = 3

func (p *preparation) catalogWith(t *table.Table, whole bool) schema.Catalog {
	next := p.known.With(t.Description(), whole)
	next.Source, next.FileRows = p.run.File, p.run.Rows
	if indexes := p.delivery.rule.Indexes; indexes != nil {
		next.Indexes = slices.Clone(indexes)
	}
	return next
}

// describe records a file's columns and profile, and stores no rows.
func (p *preparation) describe(ctx context.Context) error {
	t, err := p.delivery.parcel.read(ctx, p.delivery.sheet, table.Options{Shape: p.method.Shape, Profile: true})
	if err != nil {
		return err
	}
	defer t.Close()
	p.warn(t.Warnings...)
	run := &p.run
	err = t.Rows(ctx, func(row *table.Row) error {
		switch row.Disposition {
		case table.LeftOut:
			run.LeftOut++
			return nil
		case table.Rejected:
			run.Rejected++
			p.warn(fmt.Sprintf("not profiled: %s: %s", t.Place(row.Part, row.Number), row.Reason))
		default:
			run.Skipped++
		}
		run.Rows++
		return nil
	})
	next := p.catalogWith(t, true)
	p.next, run.After.Size = &next, plan.Size{Rows: run.Rows}
	return err
}
