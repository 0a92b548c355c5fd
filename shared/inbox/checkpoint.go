package inbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/internal/parallel"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

// A job gathers a record for every file, and nearly all of those files need no more work. So a pass reads only the records
// of the newest files, supposes that the others are as listed, and proves that by the digest in the last pass's checkpoint.

const (
	// maxOpen is the most files with work left that a checkpoint names, and maxSingleReads the most records that are read one by one.
	maxOpen        = 16
	maxSingleReads = 64
	// fullReadEvery lets the records of files that are long gone be removed.
	fullReadEvery = 7 * 24 * time.Hour
)

// readRecords is what a round has read of the job's records.
type readRecords struct {
	// byPath has the records that were read.
	byPath map[string]ledger.File
	// files are the listed files that may need work. The others are finished, and their records were not read.
	files, finished []*file
	// fullRead is when all the records were last read.
	fullRead time.Time
}

// read reads as few records as the checkpoint allows.
func (k recordKeeper) read(ctx context.Context, j *job.Job, found *listing, last ledger.Checkpoint) (readRecords, error) {
	if last.Digest != "" && found.ended.Sub(last.FullRead).Abs() < fullReadEvery {
		read, proved, err := k.readNewest(ctx, j, found.files, last)
		if proved || err != nil {
			return read, err
		}
	}
	byPath, err := k.ledger.Files(ctx, k.job)
	return readRecords{byPath: byPath, files: found.files, fullRead: found.ended.UTC()}, err
}

// readNewest reads the records of more and more of the newest files, until the checkpoint proves that the others are finished.
func (k recordKeeper) readNewest(ctx context.Context, j *job.Job, files []*file, last ledger.Checkpoint) (readRecords, bool, error) {
	needed := neededPaths(files, last)
	newest := newestFirst(files)
	read := readRecords{byPath: map[string]ledger.File{}, fullRead: last.FullRead}
	asked := map[string]bool{}
	for count := 1; len(needed)+min(count, len(files)) <= maxSingleReads; count *= 4 {
		var paths []string
		for _, path := range slices.Concat(needed, pathsOf(newest[:min(count, len(files))])) {
			if !asked[path] {
				asked[path] = true
				paths = append(paths, path)
			}
		}
		if err := k.readInto(ctx, read.byPath, paths); err != nil {
			return read, false, err
		}
		read.files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !asked[f.remote.Path] })
		read.finished = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return asked[f.remote.Path] })
		if digestOfRecords(j, read.finished, slices.Collect(maps.Values(read.byPath))) == last.Digest {
			return read, true, nil
		}
		if len(read.finished) == 0 {
			break
		}
	}
	return read, false, nil
}

func (k recordKeeper) readInto(ctx context.Context, byPath map[string]ledger.File, paths []string) error {
	records, err := parallel.Map(ctx, paths, func(ctx context.Context, path string) (ledger.File, error) {
		return k.ledger.File(ctx, k.job, path)
	})
	for _, record := range records {
		if record.Path != "" {
			byPath[record.Path] = record
		}
	}
	return err
}

// neededPaths are those whose records a round needs however old the files are.
func neededPaths(files []*file, last ledger.Checkpoint) []string {
	needed := slices.Clone(last.Open)
	for _, path := range last.Ends {
		if !slices.ContainsFunc(files, func(f *file) bool { return f.remote.Path == path }) {
			needed = append(needed, path)
		}
	}
	hasReadyFile := func(m *ruleMethod) bool { return m.method.Combine.ReadyFile != "" }
	for _, f := range files {
		// A finished part is loaded again with a correction of another.
		if len(f.newer) > 0 || slices.ContainsFunc(f.methods, hasReadyFile) {
			needed = append(needed, f.remote.Path)
		}
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}

// newestFirst takes the files in order of path, which decides among those of one time.
func newestFirst(files []*file) []*file {
	sorted := slices.SortedStableFunc(slices.Values(files), func(a, b *file) int { return a.remote.Modified.Compare(b.remote.Modified) })
	slices.Reverse(sorted)
	return sorted
}

func pathsOf(files []*file) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.remote.Path
	}
	return paths
}

// digestOfRecords takes the finished files' records to be of their listed versions.
func digestOfRecords(j *job.Job, finished []*file, records []ledger.File) string {
	versions := make(map[string]string, len(finished)+len(records))
	for _, f := range finished {
		versions[f.remote.Path] = f.remote.Version
	}
	for _, record := range records {
		if record.Gone.IsZero() {
			versions[record.Path] = record.Version
		}
	}
	digest := sha256.New()
	digest.Write(j.JSON())
	for _, path := range slices.Sorted(maps.Keys(versions)) {
		fmt.Fprintf(digest, "%s\x00%s\x00", path, versions[path])
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
}

// checkpoint sums up the records at the end of a round in which no step has failed.
func (r readRecords) checkpoint(j *job.Job, found *listing) ledger.Checkpoint {
	const atEachEnd = 2
	// A listing is made from the records of all its members.
	if slices.ContainsFunc(found.methods, func(m *ruleMethod) bool { return m.method.Format == job.Listing }) {
		return ledger.Checkpoint{}
	}
	var records []ledger.File
	var open []string
	for _, f := range r.files {
		records = append(records, f.record)
		if f.record.Gone.IsZero() && f.needsWork() {
			open = append(open, f.remote.Path)
		}
	}
	if len(open) > maxOpen {
		return ledger.Checkpoint{}
	}
	present := slices.DeleteFunc(newestFirst(found.files), func(f *file) bool { return !f.record.Gone.IsZero() })
	if len(present) > 2*atEachEnd {
		present = slices.Delete(present, atEachEnd, len(present)-atEachEnd)
	}
	return ledger.Checkpoint{Digest: digestOfRecords(j, r.finished, records), Open: open, Ends: pathsOf(present), FullRead: r.fullRead}
}

// needsWork reports whether a pass may yet have something to do with this version of the file.
func (f *file) needsWork() bool {
	return !f.isDone() || f.hasOutcome(ledger.Held) || f.hasDueAction()
}
