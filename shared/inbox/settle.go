package inbox

import (
	"time"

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
	wait := s.job.Settle(m.method)
	if s.skip || wait == 0 || f.isListing || s.now.Sub(f.record.Listed) >= wait {
		return time.Time{}
	}
	return f.record.Listed.Add(wait)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
