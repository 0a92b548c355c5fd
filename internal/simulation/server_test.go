package simulation

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

// connection is one pass's view of the server that holds the world's files.
type connection struct {
	p   *process
	job *jobFile
}

func (p *process) connect(ctx context.Context, j *job.Job, _ job.Secrets) (source.Source, error) {
	return query(ctx, p, sourceConnect, "", func() (source.Source, error) { return connection{p: p, job: p.jobs[j.Name]}, nil })
}

func (c connection) List(ctx context.Context, folder string) ([]source.File, error) {
	w := c.p.world
	var listed []source.File
	err := c.p.call(ctx, sourceList, folder, func(met fault, r *rand.Rand) error {
		c.p.listings[folder] = nil
		for _, path := range slices.Sorted(maps.Keys(w.present)) {
			f := w.present[path]
			if f.feed.name != folder {
				continue
			}
			f.listedBy[c.job.name] = true
			c.p.listings[folder] = append(c.p.listings[folder], f)
			listed = append(listed, f.File)
			w.reachListed(c.job, f)
			if met == freezeAfter { // the process is to wake with a listing that is out of date
				w.overwrite(r, f)
			}
		}
		return nil
	})
	return listed, err
}

// reachListed records the cases in which a pass might take a file that it must not.
func (w *world) reachListed(j *jobFile, f *file) {
	if f.partial {
		w.reach("half-written file listed")
	}
	if f.set != nil {
		w.reachListedPart(f)
	}
	for d, r := range f.runs {
		if j.edit == "" || !j.feeds(f, d) || r.Status != ledger.Succeeded || r.Ended.After(j.stored) {
			continue
		}
		w.reach(listedAfterEdit(j.edit))
		if r.rolledBack {
			w.reach("rolled-back file listed after an edit")
		}
	}
}

func (w *world) reachListedPart(part *file) {
	if slices.ContainsFunc(part.set.parts, func(f *file) bool { return f.written.IsZero() }) {
		w.reachIn(part.feed, "incomplete set listed")
	}
	if !w.isLoadable(part.set) {
		return
	}
	for _, other := range w.present {
		isUntouched := other.set != nil && other.set != part.set && len(other.runs) == 0
		if isUntouched && w.present[other.set.parts[0].Path] == other && !other.set.parts[len(other.set.parts)-1].written.IsZero() {
			w.reachIn(part.feed, "two days waiting")
		}
	}
}

// onVersion has its effect only on the version that was listed.
func (c connection) onVersion(ctx context.Context, s step, listed source.File, ifGone error, effect func(*file) error) error {
	w := c.p.world
	return c.p.call(ctx, s, listed.Path, func(met fault, r *rand.Rand) error {
		if met == overwritten {
			w.overwrite(r, w.present[listed.Path])
		}
		f := w.present[listed.Path]
		switch {
		case f == nil:
			return ifGone
		case f.Version != listed.Version:
			w.reach("changed before " + string(s))
			return source.ErrChanged
		default:
			return effect(f)
		}
	})
}

func (c connection) Fetch(ctx context.Context, listed source.File, into *os.File) error {
	return c.onVersion(ctx, sourceFetch, listed, source.ErrChanged, func(f *file) error {
		_, err := io.WriteString(io.NewOffsetWriter(into, 0), f.text)
		return err
	})
}

func (c connection) Delete(ctx context.Context, listed source.File) error {
	return c.remove(ctx, sourceDelete, listed, deleted)
}

func (c connection) Move(ctx context.Context, listed source.File, folder string) error {
	return c.remove(ctx, sourceMove, listed, destination(folder))
}

func (c connection) remove(ctx context.Context, s step, listed source.File, to destination) error {
	return c.onVersion(ctx, s, listed, nil, func(f *file) error {
		c.p.world.checkResultAction(c.p, f, to)
		delete(c.p.world.present, f.Path)
		return nil
	})
}

func (connection) Close() error { return nil }
