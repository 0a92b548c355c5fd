// Package plan compares a file's rows with what a table holds, and keeps the difference as a set of changes.
// It writes nothing to the table, and leaves it to package guard to judge what it found.
package plan

import (
	"cmp"
	"context"

	"sluice/shared/changeset"
	"sluice/shared/job"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
)

// Target is the table as the planner needs to know it.
type Target struct {
	// Table is nil until the dataset's first import makes it.
	Table store.Table
	Mode  store.TableMode
	// Size is what the table is believed to hold. Recount says that it is not to be trusted.
	Size    store.Size
	Recount bool
	// ScanLimit is the largest table whose rows fit in temporary storage.
	ScanLimit store.Size
	// Constraints are the attributes that key the table or an index.
	Constraints []store.Attribute
	// Indexes are those that the dataset asks for. Omitted has, by name, how many rows each is known to lack.
	Indexes []store.Index
	Omitted map[string]int
}

// File is a file's table and what is to be done with it.
type File struct {
	Table *table.Table
	// Method has the action, replace_within and duplicates.
	Method job.Method
	// Remembered is the dataset's catalog so far.
	Remembered schema.Catalog
	// Newer are the plans of the deltas that should have come after this file, in any order.
	Newer []Later
	// Precheck is called once the file's rows have been counted, and can spare the comparison.
	Precheck func(*Result) error
	// Observer is optional.
	Observer Observer
}

// Result is what a comparison found. After an error it has what was found until then.
type Result struct {
	changeset.Counts
	// Before and After are the table's size around the changes. Scanned says that they were counted, not believed.
	Before, After store.Size
	Scanned       bool
	// Omitted is as in Target, after the changes.
	Omitted map[string]int
	// WriteUnits is what the changes will cost, indexes aside. ReadUnits have been spent.
	WriteUnits int
	ReadUnits  float64
	// Padding describes the file's values in each key column.
	Padding []schema.Padding

	// Rejects are the rejected rows, and Duplicates those that repeat a key with other values.
	Rejects, Duplicates Examples
	// Late are the keys under which the plan leaves something as a newer file has set it.
	Late Examples
	// MissedUpdates are the keys that a late file inserts, and whose update by a newer file was skipped for want of them.
	MissedUpdates Examples
	// ChangedByOthers are the keys under which a rollback leaves what another writer has set.
	ChangedByOthers Examples
	// LastDuplicateWins says that nothing was declared for Duplicates, and the file was taken for a log of changes.
	LastDuplicateWins bool
	// UnkeyedReject is the place of a rejected row whose key cannot be trusted.
	// Any stored row might be that one, so none is deleted for being absent, and Spared counts those that stay.
	UnkeyedReject string
	Spared        int
	// DroppedColumns are the attributes whose values a replace drops because the file has no such column.
	DroppedColumns map[string]bool
	// CutValue describes a last value that has no line end, and is only the start of the stored one.
	CutValue string
}

// Plan is a Result with its changes and notes in temporary files. It must be closed, also after an error.
type Plan struct {
	Result
	// Changes is nil unless the comparison ran to its end.
	Changes *changeset.Reader
	Notes   changeset.NoteWriter

	writer *changeset.Writer
}

func newPlan(dir string) *Plan {
	return &Plan{Result: Result{DroppedColumns: map[string]bool{}}, Notes: changeset.NoteWriter{Dir: dir}}
}

// Diff plans a file's import, and keeps its temporary files in dir.
func Diff(ctx context.Context, dir string, target Target, file File) (*Plan, error) {
	p := newPlan(dir)
	columns, err := storedColumns(file.Table)
	if err != nil {
		return p, err
	}
	rules := rules{
		scope:         newScope(file),
		newer:         newNewerFiles(),
		columns:       columns,
		attributes:    attributesOf(file.Table),
		retyper:       newRetyper(file, target.Mode),
		replaces:      file.Method.Action == job.Replace,
		lastWins:      file.Method.Duplicates == job.KeepLast,
		unterminated:  file.Table.Unterminated,
		keyless:       len(file.Table.Keys) == 0,
		describePlace: file.Table.Place,
		observer:      cmp.Or[Observer](file.Observer, noObserver{}),
	}
	// A delta for a dataset whose key has proved itself is a log of changes.
	keyIsProved := len(file.Remembered.Columns) > 0 || target.Mode.External()
	if file.Method.Duplicates == "" && !rules.replaces && keyIsProved {
		p.LastDuplicateWins = true
		rules.lastWins = true
	}
	needsScan := rules.scope.wholeTable || len(rules.scope.groups.columns) > 0 || rules.retyper.any()
	return p, p.build(ctx, dir, target, rules, needsScan, func(ctx context.Context, rows *spill) error {
		return stageFile(ctx, p, file, rules, rows)
	})
}

// rules are what the comparison needs to know beyond the rows themselves.
type rules struct {
	scope *scope
	newer *newerFiles
	// attributes are those that the file fills, and keyAttributes those that a rollback leaves in any row that stays.
	attributes, keyAttributes []string
	// columns gives the index in the file's table of each attribute that the file fills.
	columns                     map[string]int
	retyper                     retyper
	replaces, lastWins, keyless bool
	unterminated                []table.UnterminatedValue
	observer                    Observer
	describePlace               func(part, number int) string
}

// build spills the rows that stage gives and those of the table that they can affect, and joins the two.
func (p *Plan) build(ctx context.Context, dir string, target Target, rules rules, needsScan bool, stage stageFunc) error {
	rows := newSpill(dir, rules.keyless)
	defer rows.close()
	omitted := newOmissions(target)
	stored := &storedRows{target: target, spill: newSpill(dir, rules.keyless), size: target.Size, omitted: omitted}
	defer stored.spill.close()
	err := stored.readBeside(ctx, rows, stage, needsScan)
	p.ReadUnits = stored.readUnits
	p.Scanned = stored.scanned
	p.Before = stored.size
	p.After = stored.size
	if err != nil {
		return err
	}
	p.writer, err = changeset.NewWriter(dir)
	if err != nil {
		return err
	}
	c := comparison{plan: p, target: target, rules: rules, omitted: omitted}
	if err := c.join(ctx, rows, stored.spill); err != nil {
		return err
	}
	p.Omitted = omitted.byIndexName()
	p.Changes, err = p.writer.Finish(changeset.Header{Columns: rules.attributes, GroupColumns: rules.scope.groups.columns})
	return err
}

// SaveChanges stores the changes under that name, unless there is nothing to store.
func (p *Plan) SaveChanges(ctx context.Context, blobs store.Blobs, name string) (changeset.Ref, error) {
	return p.writer.Save(ctx, blobs, name)
}

// Close removes the temporary files.
func (p *Plan) Close() {
	if p.writer != nil {
		p.writer.Close()
	}
	p.Notes.Close()
}
