package inbox

import (
	"context"
	"time"

	"sluice/shared/job"
)

// CheckResult is what a job would find.
type CheckResult struct {
	Job      string          `json:"job"`
	Paused   bool            `json:"paused"`
	NextRuns []time.Time     `json:"next_runs"`
	Methods  []MethodMatches `json:"methods"`
}

// MethodMatches is what one method finds in its path.
type MethodMatches struct {
	Rule   string      `json:"dataset_name"`
	Method string      `json:"method"`
	Path   string      `json:"path"`
	Files  []Candidate `json:"files"`
}

// Candidate is a file, with its dataset if the method takes it, and otherwise the reason why not.
type Candidate struct {
	Path     string    `json:"path"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	// StorageClass is set for a file that is archived, and cannot be read until it is restored.
	StorageClass string `json:"storage_class,omitempty"`
	Dataset      string `json:"dataset,omitempty"`
	WhyNot       string `json:"why_not,omitempty"`
}

// Check connects and lists, and changes nothing.
func Check(ctx context.Context, connect ConnectFunc, j *job.Job, secrets job.Secrets) (CheckResult, error) {
	const runsShown = 3
	result := CheckResult{Job: j.Name, Paused: j.Paused(), NextRuns: []time.Time{}}
	for next := j.Next(time.Now()); !next.IsZero() && len(result.NextRuns) < runsShown; next = j.Next(next) {
		result.NextRuns = append(result.NextRuns, next)
	}
	connected, err := connect(ctx, j, secrets)
	if err != nil {
		return result, err
	}
	defer connected.Close()
	noHistory := func(context.Context, string) (bool, error) { return false, nil }
	folders, err := listFolders(ctx, newStorage(connected), j, noHistory)
	if err != nil {
		return result, err
	}
	for _, m := range methodsOf(j) {
		matches := MethodMatches{Rule: m.rule.Dataset, Method: m.method.Name(), Path: m.method.Path, Files: []Candidate{}}
		for _, file := range folders[m.method.Path] {
			taken, whyNot := j.Takes(m.method, file.Path)
			candidate := Candidate{Path: file.Path, Size: file.Size, Modified: file.Modified, StorageClass: file.StorageClass, WhyNot: whyNot}
			if taken {
				candidate.Dataset = m.rule.DatasetFor(file.Path, "")
			}
			matches.Files = append(matches.Files, candidate)
		}
		result.Methods = append(result.Methods, matches)
	}
	return result, nil
}
