package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice/shared/job"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/source"
	"sluice/shared/store"
)

// taker is one method of one rule.
type taker struct {
	rule   *job.Rule
	method *job.Method
	// slot names it in the ledger, whatever else changes in the job, and settings is a digest of its rule.
	slot, settings string
}

func takersOf(j *job.Job) (takers []*taker) {
	seen := map[string]int{}
	for i := range j.Rules {
		rule := &j.Rules[i]
		text, _ := json.Marshal(rule)
		for _, method := range rule.Methods.All() {
			kind := rule.Dataset + "#" + methodName(method)
			seen[kind]++
			takers = append(takers, &taker{rule, method, fmt.Sprintf("%s#%d", kind, seen[kind]), fmt.Sprintf("%.8x", sha256.Sum256(text))})
		}
	}
	return takers
}

func methodName(m *job.Method) string {
	if m.Action == job.Replace || m.Action == job.Catalog {
		return string(m.Action) + "_method"
	}
	return "update_method"
}

// arrival is a file that is there now.
type arrival struct {
	source.File
	record ledger.File
	takers []*taker
	// listing is set if this is no file, but stands for the files of a listing.
	listing []*arrival
	// unsettled marks a file of a listing whose content is not to be taken yet.
	unsettled bool
	// later are the newer versions that share the path.
	later []source.File
	// acted means that this round has tried the result action.
	acted bool
}

// findings is what one listing of a job's storage found.
type findings struct {
	arrivals []*arrival
	// listed holds the files of each method that imports a listing.
	listed map[*taker][]*arrival
	// began and ended bracket the listing.
	began, ended time.Time
	digest       string
}

// list reads each of the job's folders once.
func list(ctx context.Context, from source.Source, takers []*taker) (map[string][]source.File, error) {
	listings := map[string][]source.File{}
	for _, t := range takers {
		if _, done := listings[t.method.Path]; done {
			continue
		}
		files, err := from.List(ctx, t.method.Path)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(files, func(a, b source.File) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Modified.Compare(b.Modified)) })
		listings[t.method.Path] = files
	}
	return listings, nil
}

func (p *pass) survey(ctx context.Context) (*findings, error) {
	found := &findings{began: time.Now(), listed: map[*taker][]*arrival{}}
	takers := takersOf(p.job)
	listings, err := list(ctx, p.source, takers)
	if err != nil {
		return nil, err
	}
	found.ended = time.Now()
	digest := sha256.New()
	digest.Write(p.job.JSON())
	byPath := map[string]*arrival{}
	for _, t := range takers {
		if t.method.Format == job.Listing {
			found.listed[t] = nil
		}
		var last *arrival
		for _, file := range listings[t.method.Path] {
			if taken, _ := p.job.Takes(t.method, file.Path); !taken && !t.method.IsReadyFile(file.Path) {
				continue
			}
			fmt.Fprintf(digest, "%s\x00%s\x00", file.Path, file.Version)
			a := byPath[file.Path]
			switch {
			case a != nil && a == last:
				a.later = append(a.later, file)
				continue
			case a == nil:
				a = &arrival{File: file}
			}
			// A listing of names alone needs no record of each file.
			if last = a; t.method.Format != job.Listing || t.method.IncludeContent {
				byPath[file.Path] = a
			}
			if t.method.Format == job.Listing {
				found.listed[t] = append(found.listed[t], a)
			} else {
				a.takers = append(a.takers, t)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		found.arrivals = append(found.arrivals, byPath[path])
	}
	found.digest = fmt.Sprintf("%.16x", digest.Sum(nil))
	return found, nil
}

// recall gives each arrival its record, which it starts for a new version, and tends the records of files that have gone.
func (p *pass) recall(ctx context.Context, found *findings) error {
	records, err := p.Ledger.Files(ctx, p.job.Name)
	if err == nil && !p.dryRun {
		// Had another pass come between, the listing would be older than the records, and would turn them back.
		err = p.holder.Confirm(ctx)
	}
	if err != nil {
		return err
	}
	if err := p.recognise(ctx, found, found.arrivals, records); err != nil {
		return err
	}
	listings := p.listings(found, records)
	found.arrivals = append(found.arrivals, listings...)
	if err := p.recognise(ctx, found, listings, records); err != nil || p.dryRun {
		return err
	}
	// A file that only drops out of sight, as under a mistyped path, must not be imported again when it returns.
	const remembered = 30 * 24 * time.Hour
	return sideBySide(ctx, slices.Sorted(maps.Keys(records)), func(ctx context.Context, path string) (err error) {
		if record := records[path]; record.Gone.IsZero() {
			_, err = p.Ledger.UpdateFile(ctx, p.job.Name, path, record.Version, func(f *ledger.File) { f.Gone = found.ended.UTC() })
		} else if time.Since(record.Gone) > remembered {
			err = p.Ledger.ForgetFile(ctx, p.job.Name, path)
		}
		return err
	})
}

func sideBySide[T any](ctx context.Context, all []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, one := range all {
		group.Go(func() error { return do(ctx, one) })
	}
	return group.Wait()
}

// recognise moves the arrivals' records out of records.
func (p *pass) recognise(ctx context.Context, found *findings, arrivals []*arrival, records map[string]ledger.File) error {
	type change struct {
		arrival  *arrival
		previous ledger.File
	}
	var changes []change
	for _, a := range arrivals {
		previous := records[a.Path]
		delete(records, a.Path)
		p.chooseVersion(a, previous)
		a.record = previous
		same := previous.Path != "" && previous.Version == a.Version
		if same && previous.Gone.IsZero() {
			continue
		}
		if action, _ := a.action(); same && action.Type != "" {
			var err error
			if same, err = p.isResent(ctx, a); err != nil {
				return err
			}
		}
		if a.record.Gone, a.record.Acted = (time.Time{}), false; !same {
			a.record = previous.Next(a.Path, a.Version, a.Modified, found.ended)
		}
		changes = append(changes, change{a, previous})
	}
	if p.dryRun {
		return nil
	}
	return sideBySide(ctx, changes, func(ctx context.Context, c change) (err error) {
		if c.arrival.record, err = p.Ledger.NoteFile(ctx, p.job.Name, c.previous, c.arrival.record); err == nil && c.arrival.record.Version != c.arrival.Version {
			err = fmt.Errorf("%s: %w", c.arrival.Path, lease.ErrLost)
		}
		return err
	})
}

// chooseVersion takes the versions that share a path, as after an interrupted result action, one at a time.
func (p *pass) chooseVersion(a *arrival, record ledger.File) {
	if len(a.later) == 0 {
		return
	}
	versions := append([]source.File{a.File}, a.later...)
	at := max(slices.IndexFunc(versions, func(f source.File) bool { return f.Version == record.Version }), 0)
	a.record = record
	if action, decided := a.action(); versions[at].Version == record.Version && decided && action.Type == "" {
		at = min(at+1, len(versions)-1)
	}
	if a.File = versions[at]; a.Version != versions[len(versions)-1].Version {
		p.waitUntil(time.Now())
	}
}

// isResent reports whether a file that has gone and come back is the one that was imported. Servers tell time
// in whole seconds, so only its content can say. A refused file that someone puts back is meant to be tried again.
func (p *pass) isResent(ctx context.Context, a *arrival) (bool, error) {
	if a.record.Acted && a.refused() {
		return false, nil
	}
	local, err := p.download(ctx, p.fetcher(a.File))
	if errors.Is(err, source.ErrChanged) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer os.Remove(local)
	digest, err := digestOf(local)
	return store.FileBlobs+digest == a.record.Blob, err
}

func (p *pass) fetcher(file source.File) func(context.Context, *os.File) error {
	return func(ctx context.Context, into *os.File) error { return p.source.Fetch(ctx, file, into) }
}

// settled reports whether the file has been seen to stay unchanged for long enough. If not, the pass looks again.
func (p *pass) settled(found *findings, a *arrival, m *job.Method) bool {
	settle := p.job.Settle(m)
	if p.dryRun || settle == 0 || a.listing != nil || found.began.Sub(a.record.Listed) >= settle {
		return true
	}
	p.waitUntil(a.record.Listed.Add(settle))
	return false
}
