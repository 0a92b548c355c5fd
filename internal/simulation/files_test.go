package simulation

import (
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/source"
)

// file is one version of a file, and what the checks know of it.
type file struct {
	source.File
	feed   *feed
	action job.Action
	text   string
	// contents holds what it has for each dataset that takes it.
	contents map[*dataset]content
	// set is nil for a file on its own.
	set                       *partSet
	isReadyFile, isCorrection bool
	// partial means that the sender has more to write.
	partial bool
	// written is the true time, which Modified may not be.
	written time.Time
	// clock names the clock that gave Modified.
	clock clock

	// runs holds the latest run for each dataset.
	runs                   map[*dataset]*run
	stalled, kept, retried bool
	// eventTaken means that a function has handled the upload's event, and eventLost that the bucket sent none.
	eventTaken, eventLost bool
	// listedBy holds the jobs whose passes have seen it.
	listedBy map[string]bool
	// seen holds when each job that has recorded it first saw it.
	seen map[string]time.Time
	// waitAlerted means that an alert has said that it waits.
	waitAlerted bool
}

func newFile(from *feed, path string, action job.Action) *file {
	return &file{
		File:     source.File{Path: path},
		feed:     from,
		action:   action,
		contents: map[*dataset]content{},
		runs:     map[*dataset]*run{},
		listedBy: map[string]bool{},
		seen:     map[string]time.Time{},
	}
}

func newCSVFile(from *feed, path string, c content) *file {
	f := newFile(from, path, c.action)
	f.text = c.csv(from.key)
	for _, d := range from.datasets {
		if slices.Contains(d.actions, c.action) {
			f.contents[d] = c
		}
	}
	return f
}

// clone returns a new version with the same path and bytes.
func (f *file) clone() *file {
	clone := newFile(f.feed, f.Path, f.action)
	clone.text = f.text
	clone.contents = f.contents
	return clone
}

func (f *file) String() string { return f.Path + "@" + f.Version }

func (f *file) isFor(d *dataset) bool {
	_, found := f.contents[d]
	return found
}

func (f *file) hasOutcome(d *dataset) bool {
	r := f.runs[d]
	return r != nil && r.hasEnded() && r.Status != ledger.Stalled
}

// mayBeAbandoned reports whether the file has stalled on its way to the dataset, and a person may have given it up.
func (f *file) mayBeAbandoned(d *dataset) bool {
	if f.feed.wholeWorkbook != nil {
		d = f.feed.wholeWorkbook
	}
	r := f.runs[d]
	return d.abandonAsked && r != nil && r.Status == ledger.Stalled
}

// hasEndMark reports whether anything shows that the file is whole.
func (f *file) hasEndMark() bool { return f.feed.wholeWorkbook != nil || f.feed.hasReadyFile }
