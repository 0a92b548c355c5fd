package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/ledger"
	"sluice/shared/match/index"
	"sluice/shared/plan"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// prepared is a run before its commit point. Nothing of it shows if it is dropped.
type prepared struct {
	run     ledger.Run
	dataset ledger.Dataset
	// catalog is that before the run, and nextCatalog the one to store, if any.
	catalog     schema.Catalog
	nextCatalog *schema.Catalog
	// table is nil if there is none yet, and plan if nothing was compared.
	table store.Table
	plan  *plan.Plan
	// watched is the table as the planner has it, in a dataset with match steps.
	watched *index.WatchedTable
	// earlyBase is the index for matching, if it is built while the plan is written.
	earlyBase *index.EarlyBase
}

// newPrepared starts a run from the dataset as it stands.
func newPrepared(ctx context.Context, r *Runner, summary ledger.Summary, table store.TableName) (*prepared, error) {
	summary.Status = ledger.Applying
	summary.Started = time.Now().UTC()
	summary.Warnings = []string{}
	dataset, err := r.Ledger.Dataset(ctx, summary.Dataset)
	if err != nil {
		return nil, err
	}
	catalog, err := schema.LoadCatalog(ctx, r.Store.Blobs, dataset.Catalog)
	if err != nil {
		return nil, err
	}
	markSensitive(&summary, catalog.Sensitive, catalog.Keys)
	return &prepared{run: ledger.Run{Summary: summary, Table: table, Before: dataset.State}, dataset: dataset, catalog: catalog}, nil
}

func (p *prepared) close() {
	if p != nil && p.plan != nil {
		p.earlyBase.Close()
		p.plan.Close()
	}
}

// end gives the run an outcome that changes nothing in the dataset.
func (p *prepared) end(outcome Outcome) {
	run := &p.run
	if outcome.Status == ledger.Superseded {
		run.SetStatus(outcome.Status, nil)
		run.Warn(outcome.Cause.Error())
	} else {
		run.SetStatus(outcome.Status, outcome.Cause)
	}
	run.Ended = time.Now().UTC()
	run.Before = ledger.State{}
	run.After = ledger.State{}
	run.Counts = changeset.Counts{Rows: run.Rows, Rejected: run.Rejected, LeftOut: run.LeftOut, Filtered: run.Filtered}
	p.nextCatalog = nil
}

// endIfRefused makes a refusal the run's outcome, and returns any other error.
func (p *prepared) endIfRefused(err error) error {
	if !fault.IsRefusal(err) {
		return err
	}
	p.end(Refused(err))
	return nil
}

// openTable applies the run's cap on reads. It leaves table nil if Sluice is yet to make it.
func (p *prepared) openTable(ctx context.Context, tables store.Tables) error {
	table, err := tables.Open(ctx, p.run.Table)
	switch {
	case err == nil:
		p.table = table
		maxUnits := unitCap(p.run.Table, p.run.MaxReadUnits, table.Info().ReadCapacity)
		if maxUnits > 0 {
			p.table = table.LimitReads(maxUnits)
		}
		return nil
	case !errors.Is(err, store.ErrNotFound):
		return err
	case p.run.Table.External:
		return fmt.Errorf("table.name: there is no table %s in this account and region: %w", p.run.Table.Name, err)
	default:
		return nil
	}
}

// scanTable reads the table, and charges the run for it.
func (p *prepared) scanTable(ctx context.Context, expectedBytes int64, each func(store.Row) error) error {
	units, err := p.table.Scan(ctx, expectedBytes, each)
	p.run.ReadUnits += units
	return err
}

func (p *prepared) tableInfo() store.TableInfo {
	if p.table == nil {
		return store.TableInfo{}
	}
	return p.table.Info()
}

// isKnownTable reports whether the table is the one that the dataset's last run left.
func (p *prepared) isKnownTable() bool {
	return p.table != nil && p.table.Info().ID == p.run.Before.TableID
}

// configureTable gives the run the indexes of that catalog, and the table's capacity.
func (p *prepared) configureTable(catalog schema.Catalog) error {
	run, info := &p.run, p.tableInfo()
	indexes, err := catalog.TypedIndexes()
	if err != nil {
		return fault.Settingsf("%w", err)
	}
	run.Indexes = indexes
	run.Reindex = !run.Table.External && len(info.IndexKeys)+len(indexes) > 0
	run.WriteCapacity = info.WriteCapacity
	if !p.isKnownTable() && run.Before.TableID != "" && run.Before.Rows > 0 {
		run.Warn(fmt.Sprintf("the table that held the dataset's %d rows has been deleted; this run starts from what the new table holds",
			run.Before.Rows))
	}
	return nil
}

// target describes the table to the planner, once configureTable has been given the same catalog.
func (p *prepared) target(catalog schema.Catalog, limits input.Limits) plan.Target {
	// A table is larger than its file, since each item repeats the columns' names.
	const growth = 3
	before, info := p.run.Before, p.tableInfo()
	target := plan.Target{
		Table:     p.watchScans(catalog),
		Mode:      p.run.After.Mode(),
		ScanLimit: store.Size{Rows: limits.Rows, Bytes: growth * limits.Bytes},
		Indexes:   p.run.Indexes,
	}
	for _, index := range p.run.Indexes {
		target.Constraints = append(target.Constraints, index.Key()...)
	}
	for _, key := range info.IndexKeys {
		// Indexes that Sluice did not make stay as they are.
		if !p.catalog.Indexed(key.Name) && !catalog.Indexed(key.Name) {
			target.Constraints = append(target.Constraints, key)
		}
	}
	if target.Mode.External() {
		target.Constraints = append(target.Constraints, info.Key...)
	}
	shared := target.Mode == store.SharedTable
	othersAdded := shared && info.Rows > int64(before.Rows)
	switch {
	case target.Mode.External() && !p.isKnownTable(), othersAdded:
		target.Size = store.Size{Rows: int(info.Rows), Bytes: info.Bytes}
	case p.isKnownTable():
		target.Size = before.Size
		target.Omitted = before.Omitted
		target.Recount = before.Recount && !shared
	default:
		target.Recount = true
	}
	return target
}

// setPlan copies what the planner found into the run, whether or not it got to the end.
func (p *prepared) setPlan(made *plan.Plan, target plan.Target) {
	p.plan = made
	p.run.Counts = made.Counts
	p.run.ReadUnits += made.ReadUnits
	p.run.After.Size = made.After
	p.run.After.Omitted = made.Omitted
	p.run.After.Recount = target.Recount && !made.Scanned
	warnOfSlowWrites(&p.run, made.WriteUnits)
}
