// Package jobstore stores jobs and their secrets.
package jobstore

import (
	"context"
	"errors"
	"fmt"

	"sluice/shared/fault"
	"sluice/shared/job"
)

// ErrNotFound means that no job of that name is stored.
var ErrNotFound = errors.New("there is no such job")

// NotFound returns the error for a job that is not stored. It wraps ErrNotFound.
func NotFound(name string) error {
	return fmt.Errorf("%w as %q; `sluice job list` lists them", ErrNotFound, name)
}

// Reader reads stored jobs.
type Reader interface {
	// Texts returns every job file, by the job's name.
	Texts(ctx context.Context) (map[string][]byte, error)
	// Text returns one job file, or an error that wraps ErrNotFound.
	Text(ctx context.Context, name string) ([]byte, error)
	// Secrets returns those stored under a job's SecretsName, or none.
	Secrets(ctx context.Context, name string) (job.Secrets, error)
}

// Store reads and changes stored jobs.
type Store interface {
	Reader
	// Check returns the settings fault with which Put would refuse the job, and calls nothing.
	Check(j *job.Job) error
	// Put stores a job. Nil secrets keep the stored ones; the caller has resolved job.Mask.
	Put(ctx context.Context, j *job.Job, secrets *job.Secrets) error
	// RemoveAmong deletes a job and its SecretsToRemove, or returns an error that wraps ErrNotFound.
	// It is given the Texts, so that removing many jobs lists them once.
	RemoveAmong(ctx context.Context, name string, texts map[string][]byte) error
}

// RemoveJob lists the jobs, and calls RemoveAmong.
func RemoveJob(ctx context.Context, jobs Store, name string) error {
	texts, err := jobs.Texts(ctx)
	if err != nil {
		return err
	}
	return jobs.RemoveAmong(ctx, name, texts)
}

// Check returns a settings fault if no store can keep the job.
func Check(j *job.Job) error {
	size := len(j.JSON())
	if size > job.MaxFileSize {
		return fault.Settingsf("job %s takes %d bytes as compact JSON, and the most is %d: "+
			"divide its rules among several jobs", j.Name, size, job.MaxFileSize)
	}
	return job.CheckName(j.Name)
}
