package jobstore

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"sluice/shared/job"
)

// Action is what must be done to a stored job for it to agree with a set of job files.
type Action string

// The actions.
const (
	Add    Action = "add"
	Update Action = "update"
	Keep   Action = "keep"
	Remove Action = "remove"
)

// Change compares one stored job with its file.
type Change struct {
	Name   string
	Action Action
	// Stored is nil for Add, and Wanted for Remove.
	Stored []byte
	Wanted *job.Job
}

// Compare returns a change for each wanted job, and then a Remove for each other stored job.
// A wanted job without a host_key is given the stored one.
func Compare(ctx context.Context, jobs Reader, wanted []*job.Job) ([]Change, error) {
	texts, err := jobs.Texts(ctx)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, j := range wanted {
		changes = append(changes, compare(texts[j.Name], j))
		delete(texts, j.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		changes = append(changes, Change{Name: name, Action: Remove, Stored: texts[name]})
	}
	return changes, nil
}

func compare(text []byte, wanted *job.Job) Change {
	change := Change{Name: wanted.Name, Action: Update, Stored: text, Wanted: wanted}
	if text == nil {
		change.Action = Add
		return change
	}
	stored, err := job.Parse(wanted.Name, text)
	if err != nil {
		return change // the file puts it right
	}
	inheritHostKey(stored.Credentials, &wanted.Credentials)
	change.Stored = stored.JSON()
	if bytes.Equal(change.Stored, wanted.JSON()) {
		change.Action = Keep
	}
	return change
}
