package ledger

import (
	"context"
	"slices"
	"time"

	"sluice/shared/document"
	"sluice/shared/finding"
	"sluice/shared/store"
)

// Dataset is what is known of one dataset.
type Dataset struct {
	Name string `json:"name"`
	State
	// LastRunNumber is the last number given out, and LastRecordedRun the number of the last run recorded here.
	LastRunNumber   int `json:"numbered"`
	LastRecordedRun int `json:"settled"`
	// LastChange is the run that a rollback would undo.
	LastChange string `json:"last_change,omitempty"`
	LastRun    string `json:"last_run,omitempty"`
	LastStatus Status `json:"last_status,omitempty"`
	// Arrived is when a file was last imported, and Job and Rule are what last fed the dataset.
	Arrived  time.Time `json:"arrived,omitzero"`
	Job      string    `json:"job,omitempty"`
	Rule     string    `json:"rule,omitempty"`
	Arrivals Arrivals  `json:"arrivals,omitzero"`
	// Refusals are the latest files that were not imported and that nobody has dealt with.
	Refusals []Refusal `json:"refusals,omitempty"`
	// SuspectedPart is the newest snapshot refused for looking like one part of several. Older ones are refused with it.
	SuspectedPart SuspectedPart `json:"scattered,omitzero"`
	// PartsComeSlowly says that a person has approved a snapshot whose parts came hours apart.
	PartsComeSlowly bool `json:"parts_come_slowly,omitempty"`
}

// State is the part of a dataset that a run changes and a rollback restores.
type State struct {
	// Catalog is the blob that describes the columns. It is empty until the first import.
	Catalog string `json:"catalog,omitempty"`
	// Table has no name in a dataset that is only catalogued.
	Table   store.TableName `json:"table,omitzero"`
	TableID string          `json:"table_id,omitempty"`
	// Shared means that others write to the table too.
	Shared bool `json:"shared,omitempty"`
	store.Size
	// Omitted has, by name, the number of rows that each index with a sort key lacks. It has no entry where that is not known.
	Omitted map[string]int `json:"omitted,omitempty"`
	// Recount means that Size and Omitted are not to be trusted.
	Recount bool `json:"recount,omitempty"`
	// Snapshot is the applied snapshot, and Delta the newest delta applied on top of it.
	Snapshot Position `json:"snapshot,omitzero"`
	Delta    Position `json:"delta,omitzero"`
	// Order is the one by which they were placed.
	Order Order `json:"order,omitzero"`
	// Run made this state. Its Before leads on to the run before it.
	Run string `json:"run,omitempty"`
}

// HoldsRows reports whether a file has been imported, and not only catalogued.
func (s State) HoldsRows() bool { return s.Catalog != "" && s.Table.Name != "" }

// Mode returns the mode of the dataset's table.
func (s State) Mode() store.TableMode {
	switch {
	case s.Shared:
		return store.SharedTable
	case s.Table.External:
		return store.ExclusiveTable
	default:
		return store.OwnTable
	}
}

// Refusal is a file that was not imported: it was refused, is held or has stalled.
type Refusal struct {
	Run      string   `json:"run"`
	File     string   `json:"file"`
	Position Position `json:"position"`
	// Status and Job are empty in format 1. A file that was given by hand has no Job.
	Status Status `json:"status,omitempty"`
	Job    string `json:"job,omitempty"`
}

// SuspectedPart is a snapshot, and the digest of the rule that took it.
type SuspectedPart struct {
	Position   Position `json:"position"`
	RuleDigest string   `json:"settings"`
}

func (l *Ledger) datasetDocument(name string) *document.Document[Dataset] {
	return documentAt[Dataset](l, datasetPartition, Slug(name))
}

// Dataset returns the dataset, which has no Catalog if nothing has been imported into it.
func (l *Ledger) Dataset(ctx context.Context, name string) (Dataset, error) {
	dataset, err := l.datasetDocument(name).Load(ctx)
	dataset.Name = name
	return dataset, err
}

// Datasets returns all the datasets, those that have only had refusals included.
func (l *Ledger) Datasets(ctx context.Context) ([]Dataset, error) {
	return document.All[Dataset](ctx, l.Entries, datasetPartition)
}

// AssignID gives the run its number and ID, which no other run will have.
func (l *Ledger) AssignID(ctx context.Context, run *Run) error {
	dataset, err := l.datasetDocument(run.Dataset).Update(ctx, func(d *Dataset) error {
		d.Name = run.Dataset
		d.LastRunNumber++
		return nil
	})
	run.Number = dataset.LastRunNumber
	run.ID = RunID(run.Dataset, run.Number)
	return err
}

// ClearRefusals drops the dataset's refusals of that run, of that file, and of older files.
// An older file that has stalled stays, since it still holds back those after it.
func (l *Ledger) ClearRefusals(ctx context.Context, name string, like Refusal, order Order) error {
	return l.dropRefusals(ctx, name, func(r Refusal) bool {
		if r.Run == like.Run || order.Compare(like.Position, r.Position) == 0 {
			return true
		}
		return r.Status != Stalled && (r.File == like.File || order.IsNewer(like.Position, r.Position))
	})
}

// DismissRefusals marks those refusals as dealt with. One that has come meanwhile stays.
func (l *Ledger) DismissRefusals(ctx context.Context, name string, dismissed []Refusal) error {
	return l.dropRefusals(ctx, name, func(r Refusal) bool {
		return slices.ContainsFunc(dismissed, func(other Refusal) bool { return other.Run == r.Run })
	})
}

func (l *Ledger) dropRefusals(ctx context.Context, name string, drop func(Refusal) bool) error {
	_, err := l.datasetDocument(name).Update(ctx, func(d *Dataset) error {
		if !slices.ContainsFunc(d.Refusals, drop) {
			return document.ErrUnchanged
		}
		d.Refusals = slices.DeleteFunc(d.Refusals, drop)
		return nil
	})
	return err
}

// record takes in an ended run, unless it or a later one has been recorded.
func (d *Dataset) record(run Run) error {
	if run.Number <= d.LastRecordedRun {
		return d.recordRejection(run)
	}
	d.LastRecordedRun = run.Number
	d.LastRun = run.ID
	d.LastStatus = run.Status
	if run.Job != "" {
		d.Job = run.Job
		d.Rule = run.Origin.Rule
	}
	if run.Wrote() {
		d.State = run.After
		d.Recount = d.Recount || run.Status == Abandoned || run.Conflicts > 0
		if run.Plan.Len() > 0 || run.Before.Catalog == "" || run.Action == ActionRollback || run.Action == ActionCatalog {
			d.LastChange = run.ID
		}
	}
	if run.Status == Succeeded && run.Action != ActionRollback {
		d.Arrived = run.Ended
		d.Arrivals.record(run)
	}
	if run.SuspectedPart {
		d.SuspectedPart = SuspectedPart{Position: run.Origin.Position, RuleDigest: run.Origin.RuleDigest}
	}
	if run.Status == Succeeded && slices.ContainsFunc(run.Findings, func(f finding.Finding) bool { return f.Kind == finding.SlowParts }) {
		d.PartsComeSlowly = true
	}
	d.recordRefusal(run)
	return nil
}

// recordRejection takes in a run that was recorded as held, and that a person has now rejected.
func (d *Dataset) recordRejection(run Run) error {
	isOwnHold := func(r Refusal) bool { return r.Run == run.ID && run.closesHold(r) }
	if !slices.ContainsFunc(d.Refusals, isOwnHold) {
		return document.ErrUnchanged
	}
	d.Refusals = slices.DeleteFunc(d.Refusals, isOwnHold)
	if d.LastRun == run.ID {
		d.LastStatus = run.Status
	}
	return nil
}
