package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/shared/job"
	"sluice/shared/ledger"
)

// page is what the template shows.
type page struct {
	Now      time.Time
	Troubles limited[*trouble]
	// Listed have a line in the overview, and Detailed a section too. Both begin with those in trouble.
	Listed, Detailed limited[*datasetView]
}

// builder collects the datasets and the troubles from the ledger's lists.
type builder struct {
	sources  Sources
	now      time.Time
	stored   []ledger.Dataset
	datasets map[string]*datasetView
	troubles []*trouble
}

func buildPage(ctx context.Context, sources Sources, now time.Time) (p *page, err error) {
	stored, active, err := sources.Datasets.Visible(ctx)
	if err != nil {
		return nil, err
	}
	s := &builder{sources: sources, now: now, stored: stored, datasets: map[string]*datasetView{}}
	for _, d := range stored {
		s.datasets[d.Name] = &datasetView{Stored: d}
	}
	for _, table := range active {
		if err := s.addActive(ctx, table); err != nil {
			return nil, err
		}
	}
	if err := s.addMissingTables(ctx); err != nil {
		return nil, err
	}
	s.addRefusals()
	if err := s.addJobs(ctx); err != nil {
		return nil, err
	}

	p = s.page()
	reading, readCtx := errgroup.WithContext(ctx)
	reading.SetLimit(8)
	for _, t := range p.Troubles.Shown {
		reading.Go(func() error { return t.explain(readCtx, sources.Datasets.Ledger) })
	}
	for _, d := range p.Detailed.Shown {
		d.Anchor = "dataset-" + ledger.Slug(d.Stored.Name)
		reading.Go(func() error { return d.describe(readCtx, sources.Datasets) })
	}
	if err := cmp.Or(reading.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	if !sources.Values {
		p.maskUnprovenHeaders()
	}
	return p, nil
}

func (s *builder) page() *page {
	slices.SortStableFunc(s.troubles, func(a, b *trouble) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	})
	datasets := slices.SortedFunc(maps.Values(s.datasets), func(a, b *datasetView) int {
		return cmp.Or(cmp.Compare(a.Condition(), b.Condition()), cmp.Compare(a.Stored.Name, b.Stored.Name))
	})
	return &page{
		Now:      s.now,
		Troubles: first(maxTroubles, s.troubles),
		Listed:   first(maxListed, datasets),
		Detailed: first(maxDetailed, datasets),
	}
}

func (s *builder) addJobs(ctx context.Context) error {
	states, err := s.sources.Datasets.Ledger.Jobs(ctx)
	if err != nil {
		return err
	}
	if s.sources.Jobs == nil {
		for _, state := range states {
			s.addFault(state)
			s.addWaits(state)
		}
		return nil
	}
	texts, err := s.sources.Jobs.Texts(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		j, err := job.Parse(name, texts[name])
		switch {
		case err != nil:
			s.addBroken(name, err)
		case j.Paused():
			s.markFedBy(name, jobPaused)
		default:
			s.addFault(states[name])
			s.addWaits(states[name])
			s.addDeadlines(j, states[name].Since)
		}
	}
	return nil
}

func (s *builder) markFedBy(job string, c condition) {
	for _, d := range s.datasets {
		if d.Stored.Job == job {
			d.conditions = append(d.conditions, c)
		}
	}
}
