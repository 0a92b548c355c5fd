package ledger

import (
	"cmp"
	"strings"
	"time"

	"sluice/shared/filename"
)

// Position is what gives a file its place in its dataset's sequence. The zero Position comes before every file.
type Position struct {
	Modified time.Time `json:"modified"`
	// Listed is when the file was first seen.
	Listed  time.Time `json:"listed"`
	Name    string    `json:"name,omitempty"`
	IsDelta bool      `json:"is_delta,omitempty"`
	// Placed marks a file that a person has put after all others. It sorts by the name of the file that it Follows.
	Placed  bool   `json:"placed,omitempty"`
	Follows string `json:"follows,omitempty"`
}

// IsZero reports whether the position is of no file.
func (p Position) IsZero() bool { return p.Listed.IsZero() }

// Time returns the time by which the file is ordered. One that cannot be true counts as when the file was first seen:
// a time in the future, or the epoch that some senders give every file.
func (p Position) Time() time.Time {
	if p.Modified.After(p.Listed) || p.Modified.Year() <= 1980 {
		return p.Listed
	}
	return p.Modified
}

// SortName returns the name by which the file is ordered.
func (p Position) SortName() string {
	if p.Placed || p.Modified.Equal(p.Listed) { // the latter is how format 1 shows a placed file
		return p.Follows
	}
	return p.Name
}

// Order is how a dataset's files are ordered. The zero Order is by time.
type Order struct {
	ByName bool `json:"by_name,omitempty"`
	// ByNumbers compares the numbers in the names first, since the files of several methods have unlike names.
	ByNumbers bool `json:"by_numbers,omitempty"`
	// NameDate compares the dates in the names first.
	NameDate filename.DateFormat `json:"name_date,omitempty"`
}

// Compare orders two files from older to newer. It is a total order: each step compares a key that depends on one file alone.
func (o Order) Compare(a, b Position) int {
	if a.IsZero() || b.IsZero() {
		return compareBools(!a.IsZero(), !b.IsZero())
	}
	byTime := cmp.Or(a.Time().Compare(b.Time()), a.Modified.Compare(b.Modified))
	byKind := compareBools(a.IsDelta, b.IsDelta)
	byName := filename.Compare(a.SortName(), b.SortName())
	tieBreak := cmp.Or(a.Listed.Compare(b.Listed), strings.Compare(a.Name, b.Name))
	switch {
	case o.NameDate != "":
		byDate := strings.Compare(o.NameDate.Find(a.SortName()), o.NameDate.Find(b.SortName()))
		return cmp.Or(byDate, byKind, byName, byTime, tieBreak)
	case o.ByNumbers:
		return cmp.Or(filename.CompareNumbers(a.SortName(), b.SortName()), byKind, byName, byTime, tieBreak)
	case o.ByName:
		return cmp.Or(byName, byTime, byKind, tieBreak)
	default:
		return cmp.Or(byTime, byKind, byName, tieBreak)
	}
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// IsNewer reports whether a comes after b.
func (o Order) IsNewer(a, b Position) bool { return o.Compare(a, b) > 0 }

// CanPlace reports whether the name has what the order goes by.
func (o Order) CanPlace(name string) bool {
	if o.NameDate != "" {
		return o.NameDate.Find(name) != ""
	}
	return !o.ByNumbers || filename.HasNumber(name)
}

// Supersedes reports whether the snapshot makes the file needless: it is newer, and did not arrive before the file.
func (o Order) Supersedes(snapshot, file Position) bool {
	return o.IsNewer(snapshot, file) && !file.Listed.After(snapshot.Listed)
}

// Newest returns the newest applied file.
func (o Order) Newest(state State) Position {
	if o.IsNewer(state.Delta, state.Snapshot) {
		return state.Delta
	}
	return state.Snapshot
}

// PlaceAfter returns the position, directly after the newest applied file, of one that was first seen at that time.
func (o Order) PlaceAfter(state State, name string, listed time.Time) Position {
	newest := o.Newest(state)
	next := Position{
		Modified: newest.Time().Add(time.Nanosecond),
		Listed:   listed.UTC(),
		Name:     name,
		IsDelta:  newest.IsDelta,
		Placed:   true,
		Follows:  newest.SortName(),
	}
	if !next.Listed.After(newest.Listed) {
		next.Listed = newest.Listed.Add(time.Nanosecond)
	}
	return next
}

// PlaceNow returns the position of a file that a person gives now. It is after all others, whatever their servers' clocks said.
func (o Order) PlaceNow(state State, name string, now time.Time) Position {
	next := o.PlaceAfter(state, name, now)
	// Servers tell time in whole seconds, and a file that comes later in this second must be newer.
	lastSecond := now.UTC().Truncate(time.Second).Add(-time.Nanosecond)
	if lastSecond.After(next.Modified) {
		next.Modified = lastSecond
	}
	return next
}

// PlaceByTime moves a file whose name the order cannot go by directly after another, unless that is newer in time.
func (o Order) PlaceByTime(file, other Position) Position {
	if o.CanPlace(file.Name) || !o.IsNewer(other, file) || !file.Time().After(other.Time()) {
		return file
	}
	file.Placed = true
	file.Follows = other.SortName()
	file.IsDelta = other.IsDelta
	return file
}
