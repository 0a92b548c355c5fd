package inbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/shared/input"
	"sluice/shared/internal/parallel"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

// recordKeeper keeps a job's records of its files in step with its storage.
type recordKeeper struct {
	ledger *ledger.Ledger
	job    string
	source source.Source
	dir    string
}

// reconcile gives each file its record, which it starts for a new version, and takes that out of records.
func (k recordKeeper) reconcile(ctx context.Context, files []*file, records map[string]ledger.File, now time.Time) error {
	var changed []*file
	previous := map[*file]ledger.File{}
	for _, f := range files {
		f.record = records[f.remote.Path]
		delete(records, f.remote.Path)
		f.skipHandledVersions()
		same := f.record.Path != "" && f.record.Version == f.remote.Version
		if same && f.record.Gone.IsZero() {
			continue
		}
		if same && f.hasDueAction() {
			var err error
			same, err = k.isSameContent(ctx, f)
			if err != nil {
				return err
			}
		}
		changed = append(changed, f)
		previous[f] = f.record
		if same {
			f.record.Gone = time.Time{}
			f.record.ActionDone = false
		} else {
			f.record = f.record.Next(f.remote.Path, f.remote.Version, f.remote.Modified, now)
		}
	}
	return parallel.ForEach(ctx, changed, func(ctx context.Context, f *file) error {
		record, err := k.ledger.PutFile(ctx, k.job, previous[f], f.record)
		if err == nil && record.Version != f.remote.Version {
			return fmt.Errorf("%s: %w", f.remote.Path, lease.ErrLost)
		}
		f.record = record
		return err
	})
}

// skipHandledVersions moves on to the oldest of the versions at the path that still needs work.
func (f *file) skipHandledVersions() {
	recorded := slices.IndexFunc(f.newer, func(version source.File) bool { return version.Version == f.record.Version })
	if recorded >= 0 {
		f.remote, f.newer = f.newer[recorded], f.newer[recorded+1:]
	}
	if len(f.newer) > 0 && f.isDone() && !f.hasDueAction() {
		f.remote, f.newer = f.newer[0], f.newer[1:]
	}
}

// isSameContent reports whether a file that has gone and come back is the one that was imported. Servers tell time
// in whole seconds, so only its content can say. A refused file that someone puts back is meant to be tried again.
func (k recordKeeper) isSameContent(ctx context.Context, f *file) (bool, error) {
	if f.record.ActionDone && f.hasOutcome(ledger.Failed) {
		return false, nil
	}
	same, err := input.HasContentOf(ctx, k.dir, input.FromSource(k.source, f.remote), f.record.Blob)
	if errors.Is(err, source.ErrChanged) {
		return false, nil
	}
	return same, err
}

// markGone tends the records of the files that are no longer there.
func (k recordKeeper) markGone(ctx context.Context, records map[string]ledger.File, now time.Time) error {
	// A file that only drops out of sight, as under a mistyped path, must not be imported again when it returns.
	const remembered = 30 * 24 * time.Hour
	return parallel.ForEach(ctx, slices.Sorted(maps.Keys(records)), func(ctx context.Context, path string) error {
		record := records[path]
		switch {
		case record.Gone.IsZero():
			_, err := k.ledger.UpdateFile(ctx, k.job, path, record.Version, func(f *ledger.File) { f.Gone = now.UTC() })
			return err
		case now.Sub(record.Gone) > remembered:
			return k.ledger.RemoveFile(ctx, k.job, path)
		default:
			return nil
		}
	})
}

// hadFiles reports whether a result action of the job has removed a file from the pattern's folder.
func (k recordKeeper) hadFiles(ctx context.Context, pattern string) (bool, error) {
	records, err := k.ledger.Files(ctx, k.job)
	folder, _ := source.Split(pattern)
	for path, record := range records {
		if record.ActionDone && strings.HasPrefix(source.Clean(path), folder+"/") {
			return true, nil
		}
	}
	return false, err
}

// update changes a file's record, in the ledger and in memory.
func (k recordKeeper) update(ctx context.Context, f *file, edit func(*ledger.File)) error {
	record, err := k.ledger.UpdateFile(ctx, k.job, f.remote.Path, f.remote.Version, edit)
	if err == nil {
		f.record = record
	}
	return err
}

// afterImport brings the file's record up to date once the method has been through it.
func (k recordKeeper) afterImport(ctx context.Context, f *file, m *ruleMethod, methodID string) error {
	if !m.takesAllSheets() {
		record, err := k.ledger.File(ctx, k.job, f.remote.Path)
		f.record = record
		return err
	}
	return k.update(ctx, f, func(record *ledger.File) {
		if record.Stalled {
			return
		}
		record.MarkSheetsDone(methodID)
		// What is still outdated is of a sheet that the rule no longer takes.
		record.Outcomes = slices.DeleteFunc(record.Outcomes, func(o ledger.Outcome) bool {
			return o.MethodID == methodID && o.Outdated(m.ruleDigest)
		})
	})
}
