package simulation

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
)

// position is a file's place in the model's order. The zero position is before every file.
type position struct {
	// modified is the time that the file claims, and seen is when its job first recorded it.
	modified, seen time.Time
	isDelta        bool
	name           string
}

// time does not believe a file that is dated in the future, or at an epoch.
func (p position) time() time.Time {
	if p.modified.After(p.seen) || p.modified.Year() <= 1980 {
		return p.seen
	}
	return p.modified
}

func (p position) after(other position) bool {
	order := cmp.Or(p.time().Compare(other.time()), p.modified.Compare(other.modified))
	if order != 0 {
		return order > 0
	}
	if p.isDelta != other.isDelta {
		return p.isDelta
	}
	return cmp.Or(strings.Compare(padNumbers(p.name), padNumbers(other.name)), p.seen.Compare(other.seen)) > 0
}

// supersedes reports whether a snapshot here is newer than the file, and was seen no earlier.
func (p position) supersedes(file position) bool { return p.after(file) && !file.seen.After(p.seen) }

var digits = regexp.MustCompile(`[0-9]+`)

func padNumbers(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
}

// positionIn returns where a job must put a file, or a set of parts, which has the time of its newest and the name of its first.
func positionIn(jobName string, files ...*file) position {
	p := position{isDelta: files[0].action != job.Replace}
	for _, f := range files {
		if f.seen[jobName].After(p.seen) {
			p.seen = f.seen[jobName]
		}
		if f.isReadyFile {
			continue
		}
		if f.Modified.After(p.modified) {
			p.modified = f.Modified
		}
		if p.name == "" || f.Path < p.name {
			p.name = f.Path
		}
	}
	return p
}

// chosenPosition is where Sluice has put a file that is to count as the newest. checkPlacedLast judges its choice.
func chosenPosition(r *run) position {
	chosen := r.Origin.Position
	return position{modified: chosen.Modified, seen: chosen.Listed, isDelta: chosen.IsDelta, name: chosen.Follows}
}

// checkSeen is told of each record that a job stores of a file.
func (w *world) checkSeen(jobName string, record ledger.File) {
	f := w.versions[record.Version]
	if f == nil || !f.seen[jobName].IsZero() {
		return
	}
	f.seen[jobName] = record.Listed
	if record.Listed.Before(f.written) || record.Listed.After(time.Now()) {
		w.violate("order: %s says that it saw %s at %s, which it cannot have", jobName, f, record.Listed.Format(clockFormat))
	}
}
