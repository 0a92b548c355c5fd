package simulation

import (
	"fmt"
	"math/rand/v2"
	"time"

	"sluice/shared/job"
)

// partsSender sends each snapshot as a set of files.
type partsSender struct {
	world *world
	feed  *feed
	// readyFile, if it has a name, is sent last.
	readyFile   string
	reusesNames bool

	sets    int
	sending bool
}

// partCount leaves each part a row at least.
func (w *world) partCount() int {
	if w.keyCount < 15 {
		return 2
	}
	return 3
}

func (s *partsSender) send(r *rand.Rand) {
	own := s.world.random(fmt.Sprint(r.Int()))
	s.world.spawn(func() {
		set := s.awaitTurn(own)
		for _, f := range set {
			time.Sleep(upTo(own, pick(own, time.Second, 20*time.Second)))
			s.upload(own, f)
		}
		if set != nil {
			s.world.locked(func() { s.sending = false })
		}
	})
}

// awaitTurn returns the next set once the last has its outcome, or nil if that takes some minutes.
func (s *partsSender) awaitTurn(r *rand.Rand) (set []*file) {
	for range 10 {
		s.world.locked(func() {
			if !s.sending && s.feed.isIdle() {
				s.sending = true
				s.sets++
				set = s.newSet(r)
			}
		})
		if set != nil {
			break
		}
		time.Sleep(upTo(r, 30*time.Second))
	}
	return set
}

func (s *partsSender) upload(r *rand.Rand, f *file) {
	w := s.world
	w.locked(func() {
		if !f.isReadyFile && w.present[f.Path] != nil {
			w.reachIn(s.feed, "parts written over in place")
		}
	})
	if w.sftp && !f.isReadyFile && oneIn(r, 4) {
		w.uploadSlowly(r, f)
		return
	}
	w.locked(func() { w.put(r, f) })
}

func (s *partsSender) newSet(r *rand.Rand) []*file {
	var whole content
	for len(whole.rows) == 0 {
		whole = newContent(r, s.feed.key, s.world.keyCount, job.Replace)
	}
	number := s.sets
	if s.reusesNames {
		number = 0
	}
	var set []*file
	for i, part := range splitContent(whole, s.world.partCount()) {
		f := newCSVFile(s.feed, fmt.Sprintf("%s/replace-%d-part%d.csv", s.feed.name, number, i+1), whole)
		f.text = part.csv(s.feed.key)
		set = append(set, f)
	}
	if s.readyFile != "" {
		ready := newCSVFile(s.feed, s.feed.name+"/"+s.readyFile, whole)
		ready.text = ""
		ready.isReadyFile = true
		set = append(set, ready)
	}
	for _, f := range set {
		f.set = set
	}
	return set
}

// splitContent gives the first part three rows, so that a bad second row is at neither end of a part.
func splitContent(whole content, count int) []content {
	parts := []content{{rows: whole.rows[:3]}}
	rest := whole.rows[3:]
	for left := count - 1; left > 0; left-- {
		size := len(rest) / left
		parts = append(parts, content{rows: rest[:size]})
		rest = rest[size:]
	}
	parts[count-1].garbled = whole.garbled
	return parts
}
