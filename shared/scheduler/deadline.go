package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
)

// Deadline is when a dataset's next file is due by an expect_every.
type Deadline struct {
	Dataset string
	At      time.Time
	// method is nil for a rule's expect_every, which any file satisfies.
	method   *job.Method
	methodID string
}

// Awaited says which file is due.
func (d Deadline) Awaited() string {
	if d.method == nil {
		return "a file"
	}
	return "a file for " + d.method.Name()
}

func (d Deadline) key() string {
	if d.method == nil {
		return d.Dataset
	}
	return d.Dataset + " " + d.methodID
}

// Deadlines returns the deadlines of the job's rules and methods, by dataset.
// One that has never had a file counts from since, when the job was first seen.
func Deadlines(j *job.Job, since time.Time, datasets []ledger.Dataset) []Deadline {
	earliest := map[string]Deadline{}
	for _, e := range expectations(j) {
		arrivals := e.lastArrivals(j.Name, datasets)
		if len(arrivals) == 0 && !since.IsZero() {
			arrivals[e.rule.Dataset] = since
		}
		for name, arrived := range arrivals {
			deadline := Deadline{Dataset: name, At: j.Deadline(e.every, arrived).UTC(), method: e.method, methodID: e.methodID}
			other, found := earliest[deadline.key()]
			if !deadline.At.IsZero() && (!found || deadline.At.Before(other.At)) {
				earliest[deadline.key()] = deadline
			}
		}
	}
	return slices.SortedFunc(maps.Values(earliest), func(a, b Deadline) int { return cmp.Compare(a.key(), b.key()) })
}

// expectation is the expect_every of a rule, or of one of its methods.
type expectation struct {
	every    string
	rule     *job.Rule
	method   *job.Method
	methodID string
}

func expectations(j *job.Job) []expectation {
	var all []expectation
	for i := range j.Rules {
		rule := &j.Rules[i]
		if rule.ExpectEvery != "" {
			all = append(all, expectation{every: rule.ExpectEvery, rule: rule})
		}
		for _, method := range rule.Methods.All() {
			if method.ExpectEvery != "" {
				all = append(all, expectation{every: method.ExpectEvery, rule: rule, method: method, methodID: j.MethodID(method)})
			}
		}
	}
	return all
}

func expectsFiles(j *job.Job) bool { return len(expectations(j)) > 0 }

// lastArrivals returns when each of the rule's datasets last had a file that counts.
func (e expectation) lastArrivals(jobName string, datasets []ledger.Dataset) map[string]time.Time {
	arrivals := map[string]time.Time{}
	for _, dataset := range datasets {
		name := dataset.Name
		if strings.Contains(e.rule.Dataset, "{file}") {
			name = e.rule.Dataset // any new file will do
		}
		arrived := dataset.Arrived
		if e.method != nil {
			arrived = dataset.ArrivedBy(jobName, e.methodID)
		}
		fedByRule := dataset.Name == e.rule.Dataset || dataset.Job == jobName && dataset.Rule == e.rule.Dataset
		if fedByRule && arrived.After(arrivals[name]) {
			arrivals[name] = arrived
		}
	}
	return arrivals
}
