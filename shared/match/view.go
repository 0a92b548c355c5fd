package match

import (
	"context"
	"errors"
	"fmt"

	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/job"
	"sluice/shared/match/index"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/text"
)

// ErrNoIndex means that only a scan could answer.
var ErrNoIndex = errors.New("has no index to match by")

// view is a dataset's steps, table and index, as of one state.
type view struct {
	state   state
	catalog schema.Catalog
	steps   index.Steps
	table   store.Table
	index   *index.Index
	files   index.Files
	// isStored says that the base and the delta in files are those that base and delta name. Otherwise a scan has made the base.
	isStored    bool
	base, delta index.Ref
}

func (v *view) size() int64 {
	return v.files.Base.Size() + v.files.Delta.Size() + v.files.Pending.Size()
}

func (v *view) close() {
	v.files.Base.Close()
	v.files.Delta.Close()
	v.files.Pending.Close()
	v.files = index.Files{}
	v.base = index.Ref{}
	v.delta = index.Ref{}
}

// describe reads the catalog, prepares the steps and opens the table.
func (v *view) describe(ctx context.Context, m *Matcher, s state) error {
	name := s.dataset.Name
	if !s.dataset.HoldsRows() {
		return explainNoRecords(ctx, m.Datasets, name)
	}
	blob := s.dataset.Catalog
	if s.manifest.RunNumber > s.dataset.LastRecordedRun { // its run is all but finished
		blob = s.manifest.Catalog
	}
	catalog, err := schema.LoadCatalog(ctx, m.Datasets.Store.Blobs, blob)
	if err != nil {
		return err
	}
	v.catalog = catalog
	v.table, err = m.Datasets.Store.Tables.Open(ctx, s.dataset.Table)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("the table of the dataset %q has been deleted; import a whole file to make it again: %w", name, err)
	}
	if err != nil {
		return err
	}
	if len(catalog.Match) == 0 && len(m.DefaultColumns) > 0 {
		catalog.Match, err = v.defaultSteps(m.DefaultColumns)
		if err != nil {
			return err
		}
	}
	v.steps = index.Compile(catalog)
	return v.steps.Check(catalog)
}

func explainNoRecords(ctx context.Context, datasets dataset.Reader, name string) error {
	if _, err := datasets.Open(ctx, name); err != nil {
		return err
	}
	return fmt.Errorf("the dataset %q holds no records; import a file into it", name)
}

func (v *view) defaultSteps(columns []string) (job.Match, error) {
	var step job.MatchStep
	for _, name := range columns {
		if _, err := v.column(name); err != nil {
			return nil, err
		}
		step.Fuzzy = append(step.Fuzzy, job.FuzzyColumn{Name: name, Weight: 1})
	}
	return job.Match{step}, nil
}

// openStored fetches the segments that the view does not have yet. Its error wraps ErrNoIndex if the stored index cannot serve.
func (v *view) openStored(ctx context.Context, m *Matcher, s state) error {
	noIndex := func(reason string, args ...any) error {
		return fmt.Errorf("the dataset %q %w: %s", s.dataset.Name, ErrNoIndex, fmt.Sprintf(reason, args...))
	}
	serves := s.manifest.Serves(s.dataset, v.steps, v.table.Info().ID)
	switch {
	case len(v.catalog.Match) == 0:
		return noIndex("no file has been imported with `match` steps yet")
	case s.dataset.Shared:
		return noIndex("others write to its table")
	case s.dataset.Rows > index.MaxRecords:
		return index.ErrTooLarge
	case s.writing != nil && (!serves || s.writing.Plan.Puts > index.MaxChanges):
		return noIndex("run %s, with %s, has to end first", s.writing.ID, text.Count(s.writing.Plan.Len(), "change"))
	case !serves:
		return noIndex("it is missing or out of date, and the next run makes it again")
	}
	err := v.download(ctx, m, s.manifest)
	if err == nil {
		err = v.openIndex(ctx, m, s)
	}
	if errors.Is(err, index.ErrDamaged) {
		return noIndex("it is missing or damaged, and the next run makes it again")
	}
	v.isStored = true
	return err
}

func (v *view) download(ctx context.Context, m *Matcher, manifest index.Manifest) error {
	blobs := m.Datasets.Store.Blobs
	var err error
	if v.base != manifest.Base {
		v.close()
		v.files.Base, err = index.Download(ctx, blobs, m.Dir, manifest.Base)
	}
	if err == nil && v.delta != manifest.Delta {
		v.files.Delta.Close()
		v.files.Delta, err = index.Download(ctx, blobs, m.Dir, manifest.Delta)
	}
	if err != nil {
		v.close()
		return err
	}
	v.base = manifest.Base
	v.delta = manifest.Delta
	return nil
}

// openIndex adds the rows that a run is writing to the view's files, so that a twin which is already in the table is seen.
func (v *view) openIndex(ctx context.Context, m *Matcher, s state) error {
	v.files.Pending.Close()
	v.files.Pending = nil
	if s.writing != nil && s.writing.Plan.Puts > 0 {
		plan, err := changeset.Open(ctx, m.Datasets.Store.Blobs, s.writing.Plan)
		if err != nil {
			return err
		}
		v.files.Pending, err = index.BuildFromPlan(ctx, m.Dir, v.steps, plan)
		if err != nil {
			return err
		}
	}
	opened, err := index.Open(v.steps, v.files)
	v.index = opened
	return err
}

func (v *view) openByScan(ctx context.Context, m *Matcher, s state) error {
	v.close()
	base, _, err := index.BuildFromTable(ctx, m.Dir, v.steps, v.table, s.dataset.Size)
	if err != nil {
		return err
	}
	v.files.Base = base
	v.isStored = false
	return v.openIndex(ctx, m, s)
}
