package jobstore

import (
	"context"
	"sync"

	"sluice/shared/job"
)

// Load returns a stored job, which the caller must not change.
func Load(ctx context.Context, jobs Reader, name string) (*job.Job, error) {
	text, err := jobs.Text(ctx, name)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// lastParsed holds a parsedJob for each name, since every tick and upload reads all the jobs.
var lastParsed sync.Map

type parsedJob struct {
	text string
	job  *job.Job
}

// Parse is job.Parse with a cache, for callers that do not change the job.
func Parse(name string, text []byte) (*job.Job, error) {
	cached, _ := lastParsed.Load(name)
	last, known := cached.(parsedJob)
	if known && last.text == string(text) {
		return last.job, nil
	}
	j, err := job.Parse(name, text)
	if err == nil {
		lastParsed.Store(name, parsedJob{text: string(text), job: j})
	}
	return j, err
}
