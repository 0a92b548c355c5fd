package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"sluice/shared/job"
)

const (
	readyFileName = "READY"
	day           = 24 * time.Hour
)

// partSet is one day's snapshot in several files.
type partSet struct {
	// parts has the latest version of each, whether or not it has been sent.
	parts []*file
	// readyFile is the last one made for the set, and readyTooEarly says that one was sent before the last part.
	readyFile     *file
	readyTooEarly bool
}

// setSender sends a set of parts for each day of its own clock, which is in the past so that days can be minutes apart.
type setSender struct {
	world *world
	feed  *feed
	// stemOf returns what the names of a day's parts start with.
	stemOf func(dayNumber int) string
	// careless senders break sets, and do not wait for the last one's outcome.
	careless bool

	days    int
	sending bool
}

func (w *world) sendSets(r *rand.Rand, f *feed) {
	s := &setSender{world: w, feed: f, careless: !oneIn(r, 4)}
	f.namesHaveDates = oneIn(r, 3)
	switch {
	case f.namesHaveDates:
		s.stemOf = func(dayNumber int) string { return fmt.Sprintf("replace-1999-12-%02d", dayNumber) }
	case oneIn(r, 2):
		s.stemOf = func(dayNumber int) string { return fmt.Sprint("replace-", dayNumber) }
	default:
		s.stemOf = func(int) string { return "replace" }
	}
	f.send = s.send
	f.oneAtATime = true
	f.clocks = []clock{{name: "days", date: func(now time.Time) time.Time { return now.Add(time.Duration(s.days-31) * day) }}}
}

func (s *setSender) send(r *rand.Rand) {
	w := s.world
	own := w.random(fmt.Sprint(r.Int()))
	w.spawn(func() {
		isFree := func() bool { return !s.sending && (s.careless || s.feed.isIdle()) }
		var files []*file
		w.awaitTurn(own, isFree, func() {
			s.sending = true
			s.days++
			files = s.nextDay(own)
		})
		for _, f := range files {
			time.Sleep(upTo(own, pick(own, time.Second, time.Second, 20*time.Second)))
			w.upload(own, f)
		}
		if files != nil {
			w.locked(func() { s.sending = false })
		}
	})
}

// nextDay returns the day's files in the order in which they are sent.
func (s *setSender) nextDay(r *rand.Rand) []*file {
	w := s.world
	set := s.newSet(r)
	files := slices.Clone(set.parts)
	last := len(files) - 1
	mishap := r.IntN(8)
	filesStay := w.onSuccess == stays && w.onFailure == stays
	switch {
	case !s.careless:
	case mishap == 0:
		w.reachIn(s.feed, "part never sent")
		missing := r.IntN(len(files))
		return slices.Delete(files, missing, missing+1)
	case mishap == 1 && s.feed.hasReadyFile:
		set.readyTooEarly = true
		return slices.Insert(files, last, s.newReadyFile(set))
	case mishap == 2: // the first part is corrected before the set is whole
		files = slices.Insert(files, last, s.correctFirstPart(set))
	case mishap <= 5 && s.feed.hasReadyFile && filesStay:
		files = append(files, s.newReadyFile(set), s.correctFirstPart(set))
	}
	if s.feed.hasReadyFile {
		files = append(files, s.newReadyFile(set))
	}
	return files
}

// partCount leaves each part a row at least.
func (w *world) partCount() int {
	if w.keyCount < 15 {
		return 2
	}
	return 3
}

func (s *setSender) newSet(r *rand.Rand) *partSet {
	var whole content
	for len(whole.rows) == 0 {
		whole = newContent(r, s.feed.key, s.world.keyCount, job.Replace)
	}
	set := &partSet{}
	for i, part := range splitContent(whole, s.world.partCount()) {
		f := newCSVFile(s.feed, fmt.Sprintf("%s/%s-part%d.csv", s.feed.name, s.stemOf(s.days), i+1), part)
		f.set = set
		set.parts = append(set.parts, f)
	}
	return set
}

func (s *setSender) newReadyFile(set *partSet) *file {
	ready := newCSVFile(s.feed, s.feed.name+"/"+readyFileName, content{action: job.Replace, zeroBytes: true})
	ready.isReadyFile = true
	ready.set = set
	set.readyFile = ready
	return ready
}

func (s *setSender) correctFirstPart(set *partSet) *file {
	wrong := set.parts[0]
	c := wrong.contents[s.feed.datasets[0]]
	c.rows = slices.Clone(c.rows)
	c.rows[0].price = "7"
	corrected := newCSVFile(s.feed, wrong.Path, c)
	corrected.set = set
	corrected.isCorrection = true
	set.parts[0] = corrected
	return corrected
}

// splitContent gives the first part three rows, so that a bad second row is at neither end of a part.
func splitContent(whole content, count int) []content {
	parts := []content{{action: job.Replace, rows: whole.rows[:3]}}
	rest := whole.rows[3:]
	for left := count - 1; left > 0; left-- {
		size := len(rest) / left
		parts = append(parts, content{action: job.Replace, rows: rest[:size]})
		rest = rest[size:]
	}
	parts[count-1].garbled = whole.garbled
	return parts
}
