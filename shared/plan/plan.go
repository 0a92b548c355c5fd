// Package plan compares a file's rows with what a table holds, judges the
// difference, and keeps it as a set of changes. It writes nothing to the table.
package plan

import (
	"context"
	"fmt"
	"strings"

	"sluice/shared/schema"

	"golang.org/x/sync/errgroup"

	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/table"
)

// Target is the table as the planner needs to know it.
type Target struct {
	// Table is nil until the dataset's first import makes it.
	Table store.Table
	// Size is what the table is believed to hold.
	Size Size
	// Recount asks for a scan, because Size is not to be trusted.
	Recount bool
	// External marks a table that the user made, and Shared one that others write to as well.
	External, Shared bool
	// Constraints are the attributes that key the table or an index.
	Constraints []store.Attribute
}

// Size is how much a table holds.
type Size struct {
	Rows  int   `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// File is a file's table and what is to be done with it.
type File struct {
	Table *table.Table
	// Method has the action, the guards and replace_within.
	Method job.Method
	// Force lifts the guards against an empty file, many deletions, missing columns, changed padding and a cut value.
	Force bool
	// Known, Padding and LineEnded describe the dataset so far.
	Known     []schema.Column
	Padding   []schema.Padding
	LineEnded bool
	// Retyped are the columns whose stored values must take a newly declared type.
	Retyped []schema.Column
	// KeyNames are the key attributes of an external table, which the key columns fill.
	KeyNames []string
	// Newer are the plans of the files that should have come after this one.
	Newer []*ChangeSet
}

// Counts account for a file's rows. Rows includes the rejected ones, but not those left out.
type Counts struct {
	Rows      int `json:"rows"`
	Inserted  int `json:"inserted"`
	Updated   int `json:"updated"`
	Deleted   int `json:"deleted"`
	Unchanged int `json:"unchanged"`
	Skipped   int `json:"skipped"`
	Rejected  int `json:"rejected"`
	LeftOut   int `json:"left_out"`
}

// Plan is the outcome of one comparison. It must be closed.
type Plan struct {
	Counts
	// Changes is nil until a comparison has passed its guards.
	Changes *ChangeSet
	// Size and Padding describe the dataset once the changes are made.
	Size    Size
	Padding []schema.Padding
	// WriteUnits is what the changes will cost, indexes aside. ReadUnits have been spent.
	WriteUnits int
	ReadUnits  float64
	Warnings   []string

	dir          string
	target       Target
	file         File
	rows, stored spill
	changes      changeWriter
	notes        noteWriter
	place        func(part, number int) string
	findings     findings
	scope        scope
	columns      map[string]bool
}

// New returns an empty plan that keeps its temporary files in dir.
func New(dir string, target Target) *Plan {
	return &Plan{
		Size: target.Size, dir: dir, target: target,
		rows: spill{dir: dir}, stored: spill{dir: dir}, notes: noteWriter{dir: dir},
	}
}

// Import plans a file. After a refusal the counts and notes still say what was found.
func (p *Plan) Import(ctx context.Context, file File) error {
	if err := p.adopt(file); err != nil {
		return err
	}
	scan := p.scope.wholeTable || len(p.scope.within) > 0 || len(file.Retyped) > 0
	if err := p.gather(ctx, scan, p.stageFile); err != nil {
		return err
	}
	if err := p.compare(ctx); err != nil {
		return err
	}
	if err := p.judgeChanges(ctx); err != nil {
		return err
	}
	return p.finish()
}

// Undo plans the changes that take back those of an earlier plan.
func (p *Plan) Undo(ctx context.Context, earlier *ChangeSet) error {
	p.place = func(_, number int) string { return fmt.Sprintf("change %d", number) }
	if err := p.gather(ctx, false, func(ctx context.Context) error { return p.stageUndo(ctx, earlier) }); err != nil {
		return err
	}
	if err := p.compare(ctx); err != nil {
		return err
	}
	if err := p.judgeRejects(); err != nil {
		return err
	}
	return p.finish()
}

func (p *Plan) finish() (err error) {
	p.Changes, err = p.changes.finish(p.scope.within)
	return err
}

// gather stages the rows and reads the part of the table that they can affect.
func (p *Plan) gather(ctx context.Context, scan bool, stage func(context.Context) error) error {
	if p.target.Table == nil {
		p.findings.scanned = true
		return stage(ctx)
	}
	if scan || p.target.Recount {
		both, ctx := errgroup.WithContext(ctx)
		both.Go(func() error { return p.scan(ctx) })
		both.Go(func() error { return stage(ctx) })
		return both.Wait()
	}
	if err := stage(ctx); err != nil {
		return err
	}
	// A lookup costs a read unit a key, and a scan one for each 4 KB.
	// Others may have filled an external table since it was measured.
	if !p.target.External && int64(p.Rows)*4096 > p.target.Size.Bytes {
		return p.scan(ctx)
	}
	return p.lookUp(ctx)
}

func (p *Plan) keepStored(row store.Row) error {
	return p.stored.add(&entry{key: row.Key, item: row.Item})
}

func (p *Plan) scan(ctx context.Context) error {
	var found Size
	units, err := p.target.Table.Scan(ctx, p.target.Size.Bytes, func(row store.Row) error {
		found.Rows++
		found.Bytes += int64(p.sizeOf(row.Key, row.Item))
		return p.keepStored(row)
	})
	p.ReadUnits += units
	p.Size, p.findings.scanned = found, true
	return err
}

func (p *Plan) lookUp(ctx context.Context) error {
	const keysAtOnce = 5000
	var keys []string
	for partition := range partitions {
		err := p.rows.each(partition, func(e entry) error {
			if e.intent < spare {
				keys = append(keys, strings.Clone(e.key)) // so that the block can go
			}
			return nil
		})
		if err != nil {
			return err
		}
		if len(keys) >= keysAtOnce || len(keys) > 0 && partition == partitions-1 {
			units, err := p.target.Table.Get(ctx, keys, p.keepStored)
			p.ReadUnits += units
			if err != nil {
				return err
			}
			keys = keys[:0]
		}
	}
	return nil
}

func (p *Plan) sizeOf(key string, item record.Item) int {
	if p.target.External {
		return item.Size()
	}
	return len(record.ID) + len(key) + item.Size()
}

// SaveChanges stores the plan under that name, unless it says nothing.
func (p *Plan) SaveChanges(ctx context.Context, blobs store.Blobs, name string) (Ref, error) {
	if len(p.Changes.manifest.Chunks) == 0 {
		return Ref{}, nil
	}
	p.Changes.Blob = name
	return p.Changes.Ref, store.PutFile(ctx, blobs, name, p.changes.file.Name())
}

// SaveNotes stores the account of the rows that were rejected, skipped or left out, if there are any.
func (p *Plan) SaveNotes(ctx context.Context, blobs store.Blobs, name string) (bool, error) {
	return p.notes.save(ctx, blobs, name)
}

// Close removes the temporary files.
func (p *Plan) Close() {
	p.rows.close()
	p.stored.close()
	discard(p.changes.file)
	discard(p.notes.file)
}
