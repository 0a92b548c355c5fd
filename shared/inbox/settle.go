package inbox

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"sluice/shared/format"
	"sluice/shared/job"
)

// settling tells the files that may still be being written from those that have stayed unchanged for long enough.
type settling struct {
	job *job.Job
	// now is when the listing began.
	now time.Time
	// skip takes every file as it is.
	skip bool
}

// readyAt returns when the file will have settled, or the zero time if it has.
func (s settling) readyAt(f *file, m *ruleMethod) time.Time {
	return s.unchangedFor(f, s.job.Settle(m.method))
}

// removableAt returns when the file may be deleted or moved, or the zero time if it may now.
// An upload that has only paused may go on, and nothing in a bare CSV file says that it is whole.
func (s settling) removableAt(f *file) time.Time {
	const patience = 20
	var at time.Time
	for _, m := range f.methods {
		if s.job.Credentials.Type != job.S3 && !hasEndMark(f, m.method) {
			at = later(at, s.unchangedFor(f, patience*s.job.Settle(m.method)))
		}
	}
	return at
}

// unchangedFor goes by what has been seen, since a file's own time is by another clock, or set by its sender.
func (s settling) unchangedFor(f *file, wait time.Duration) time.Time {
	if s.skip || wait == 0 || f.isListing || s.now.Sub(f.record.Listed) >= wait {
		return time.Time{}
	}
	return f.record.Listed.Add(wait)
}

// selfDelimited are the formats in which a file that is cut short cannot be read.
var selfDelimited = []string{"xlsx", "xlsm", "ods", "parquet", "json", "xml"}

// hasEndMark reports whether anything shows that the file was whole when it was read.
func hasEndMark(f *file, m *job.Method) bool {
	if m.Trailer != "" || m.ReadySuffix != "" || m.ChecksumSuffix != "" || m.Combine.ReadyFile != "" {
		return true
	}
	extension := strings.ToLower(path.Ext(f.remote.Path))
	name := cmp.Or(string(m.Format), strings.TrimPrefix(extension, "."))
	return format.IsWrapperExtension(extension) || slices.Contains(selfDelimited, name)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sooner takes the zero time for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
