package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
	"sluice/shared/table"
)

// delivery is a parcel on its way into one dataset.
type delivery struct {
	parcel  *parcel
	rule    *job.Rule
	job     string
	dataset string
	// sheet is set where each sheet has a dataset.
	sheet string
	// origin has no Position for a file that counts as arriving now.
	origin ledger.Origin
	// rival is the next older snapshot that is waiting too.
	rival *parcel

	force, dryRun bool
	retries       string
	warnings      []string
	// verdict is a refusal, a stalledError or errSuperseded, if that is known beforehand.
	verdict error
	// handled is asked, once the table is locked, whether the dataset has had this file meanwhile.
	handled func(ctx context.Context, dataset string) (bool, error)
}

func (d *delivery) table() store.TableName {
	if d.rule.Table.Name != "" && d.parcel.method.Action != job.Catalog {
		return store.TableName{Name: d.rule.Table.Name, External: true}
	}
	return store.TableName{Name: ledger.Slug(d.dataset)}
}

// takesAllSheets reports whether the method makes a dataset of each sheet.
func takesAllSheets(rule *job.Rule, method *job.Method) bool {
	return rule.PerSheet() || method.Action == job.Catalog
}

// isSnapshot reports whether each of the method's files stands for the whole dataset.
func isSnapshot(method *job.Method) bool {
	return method.Action == job.Catalog || method.Action == job.Replace && len(method.ReplaceWithin) == 0
}

// deliver makes the runs of a parcel: one, or one for each sheet.
func (s *session) deliver(ctx context.Context, d delivery) error {
	defer d.parcel.close()
	defer d.rival.close()
	if !takesAllSheets(d.rule, d.parcel.method) || d.verdict != nil || d.sheet != "" {
		return s.run(ctx, d)
	}
	sheets, skipped, err := d.parcel.tables(ctx)
	if fault.IsRefusal(err) {
		d.verdict = err
		return s.run(ctx, d)
	} else if err != nil {
		return err
	}
	d.warnings = append(d.warnings, skipped...)
	renamed := true
	for _, sheet := range sheets {
		one := d
		one.sheet, one.dataset = sheet, d.datasetOf(sheet, len(sheets) > 1)
		if err := s.run(ctx, one); err != nil {
			return err
		}
		d.warnings, renamed = nil, renamed && one.dataset != d.dataset
	}
	if d.dryRun || !renamed {
		return nil
	}
	// A file that could not be opened was refused under the name that stands for all its sheets.
	return s.Ledger.ClearRefusals(ctx, d.dataset, ledger.Refusal{Run: d.retries, File: d.parcel.name(), Position: d.origin.Position})
}

func (d *delivery) datasetOf(sheet string, several bool) string {
	path := d.parcel.content()[0].Path
	switch {
	case d.rule.PerSheet():
		return d.rule.DatasetFor(path, cmp.Or(sheet, (&job.Rule{Dataset: "{file}"}).DatasetFor(path, "")))
	case several:
		return d.dataset + "." + sheet
	default:
		return d.dataset
	}
}

// tables names the sheets that hold a table, and warns of the others.
func (p *parcel) tables(ctx context.Context) (names, warnings []string, err error) {
	if err := p.fetch(ctx); err != nil {
		return nil, nil, err
	}
	var without []string
	for _, part := range p.content() {
		file, err := p.open(ctx, part)
		if err != nil {
			return nil, nil, err
		}
		sheets, err := file.Sheets()
		if err != nil {
			return nil, nil, err
		}
		for _, sheet := range sheets {
			switch holds, err := sheet.HoldsTable(ctx); {
			case err != nil && !fault.IsRefusal(err):
				return nil, nil, err
			case err == nil && !holds && sheet.Name != "":
				without = append(without, sheet.Name)
				warnings = append(warnings, fmt.Sprintf("skipped the sheet %q, which holds no table", sheet.Name))
			case !slices.Contains(names, sheet.Name): // its own run gives any refusal
				names = append(names, sheet.Name)
			}
		}
	}
	if len(names) == 0 {
		return nil, nil, fault.Refusalf("%s: %w in any sheet (%s)", p.name(), table.ErrNoTable, strings.Join(without, ", "))
	}
	return names, warnings, nil
}

// run takes a delivery through its whole life. A refusal is recorded, and is no error.
func (s *session) run(ctx context.Context, d delivery) error {
	prepare := func() (*draft, error) {
		if d.handled != nil {
			if handled, err := d.handled(ctx, d.dataset); handled || err != nil {
				return nil, err
			}
		}
		return s.prepare(ctx, d)
	}
	if d.dryRun {
		return s.rehearse(ctx, prepare)
	}
	return s.inTurn(ctx, d.table(), func(lock *ledger.Lock) error { return s.perform(ctx, lock, prepare) })
}

// perform commits and finishes the draft that prepare returns, if it returns one.
func (s *session) perform(ctx context.Context, lock *ledger.Lock, prepare func() (*draft, error)) error {
	draft, err := prepare()
	defer draft.close()
	if draft == nil || err != nil {
		return err
	}
	return draft.commit(ctx, lock)
}

// rehearse is a run that stops once it has its plan.
func (s *session) rehearse(ctx context.Context, prepare func() (*draft, error)) error {
	draft, err := prepare()
	defer draft.close()
	if draft == nil || err != nil {
		return err
	}
	result, would := Result{Summary: draft.run.Summary}, s.rehearsed[draft.run.Dataset]
	if draft.run.Scattered {
		would.Scattered = ledger.Scattered{Position: draft.run.Origin.Position, Settings: draft.run.Origin.Settings}
	}
	if result.Status == ledger.Applying {
		result.Status = ledger.Planned
		if would.Numbered++; would.Numbered > 1 {
			result.Warnings = append(result.Warnings, "compared with the table as it is now, without the changes of the files before this one")
		}
		would.State = draft.run.After
		if draft.plan != nil {
			result.WriteUnits = float64(draft.plan.WriteUnits)
			if result.Sample, err = draft.plan.Changes.Sample(ctx); err != nil {
				return err
			}
		}
	}
	s.rehearsed[draft.run.Dataset], s.results = would, append(s.results, result)
	return nil
}
