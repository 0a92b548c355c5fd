package ledger

import (
	"cmp"
	"time"
)

// Arrivals are when each method last had a file imported into a dataset.
type Arrivals struct {
	// Since is when the first was noted. Format 1 notes none.
	Since    time.Time            `json:"since"`
	ByMethod map[string]time.Time `json:"by_method"`
}

func arrivalKey(job, methodID string) string { return job + "/" + methodID }

func (a *Arrivals) record(run Run) {
	if run.Job == "" {
		return
	}
	if a.ByMethod == nil {
		a.Since = run.Ended
		a.ByMethod = map[string]time.Time{}
	}
	a.ByMethod[arrivalKey(run.Job, run.Origin.MethodID)] = run.Ended
}

// ArrivedBy returns when the job's method last had a file imported.
// For one with none on record, it returns the latest time at which it can have had one.
func (d *Dataset) ArrivedBy(job, methodID string) time.Time {
	return cmp.Or(d.Arrivals.ByMethod[arrivalKey(job, methodID)], d.Arrivals.Since, d.Arrived)
}
