package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"sluice/shared/job"
)

const (
	// settleTime is the default of settle_seconds on SFTP.
	settleTime = 30 * time.Second
	// pausedUploadTime is how long a file with no end mark must stay unchanged before it is removed from there.
	pausedUploadTime = 20 * settleTime
)

// sendFiles has the sender write a file, or now and then a few in one instant.
func (w *world) sendFiles(r *rand.Rand, from *feed) {
	for range pick(r, 1, 1, 1, 1, 1, 1, 1, 3) {
		w.sendFile(r, from)
	}
}

// sendFile has the sender write a file: a new one, one over an old one, or one that it has sent before.
func (w *world) sendFile(r *rand.Rand, from *feed) {
	action := pick(r, from.actions...)
	f := from.newFile(r, from.pathOf(action, pick(r, 0, 1+len(from.sent))), action)
	if len(from.sent) > 0 && oneIn(r, 5) {
		at := r.IntN(len(from.sent))
		f = from.sent[at].clone()
		if slices.ContainsFunc(from.sent[at:], func(later *file) bool { return later.Path == f.Path && later.text != f.text }) {
			w.reach("content came back")
		}
	}
	existing := w.present[f.Path]
	switch {
	case existing != nil && existing.partial:
	case oneIn(r, 5):
		f.Modified = time.Now().Add(-upTo(r, 3*time.Minute))
		w.put(r, f)
	case w.sftp && oneIn(r, 2):
		own := w.random(fmt.Sprint(r.Int()))
		w.putPrefix(own, f, 0)
		w.spawn(func() { w.uploadSlowly(own, f) })
	default:
		w.put(r, f)
	}
}

// uploadSlowly writes the file in pieces, which come faster than settle_seconds. It sleeps, so call it without the lock.
func (w *world) uploadSlowly(r *rand.Rand, whole *file) {
	pieces := 1 + r.IntN(6)
	for i := 1; i < pieces; i++ {
		time.Sleep(upTo(r, settleTime-time.Second))
		w.locked(func() { w.putPrefix(r, whole, len(whole.text)*i/pieces) })
	}
	time.Sleep(upTo(r, settleTime-time.Second))
	w.locked(func() { w.put(r, whole) })
}

func (w *world) putPrefix(r *rand.Rand, whole *file, length int) {
	prefix := whole.clone()
	prefix.text = whole.text[:length]
	prefix.partial = true
	prefix.set = whole.set
	w.put(r, prefix)
}

// overwrite has the sender write other content over a file.
func (w *world) overwrite(r *rand.Rand, f *file) {
	if f == nil || f.partial || f.feed.oneAtATime {
		return
	}
	next := f.feed.newFile(r, f.Path, f.action)
	w.put(r, next)
}

// put makes the file the one at its path. A bucket sends an event, sometimes twice and seldom not at all.
func (w *world) put(r *rand.Rand, f *file) {
	f.written = time.Now()
	if f.Modified.IsZero() {
		f.clock = pick(r, f.feed.clocks...)
		f.Modified = f.clock.date(f.written)
	}
	f.Size = int64(len(f.text))
	f.Version = fmt.Sprint(len(w.versions))
	w.present[f.Path] = f
	w.versions[f.Version] = f
	if !f.partial {
		f.feed.sent = append(f.feed.sent, f)
	}
	w.log("%s arrived, dated %s, partial %t", f, f.Modified.UTC().Format(clockFormat), f.partial)
	if w.verbose {
		w.logContents(f)
	}
	switch {
	case w.sftp:
	case !f.feed.oneAtATime && oneIn(r, 200):
		f.eventLost = true
		w.needsHourlyPass = true
	default:
		for event := range pick(r, 1, 1, 2) {
			w.invokeUpload(fmt.Sprintf("upload %s event %d", f.Version, event), f)
		}
	}
}

func (w *world) logContents(f *file) {
	for d, c := range f.contents {
		w.log("%s has for %s: %q", f, d.name, c.csv(f.feed.key))
	}
}

// sendOneAtATime has the sender wait for each snapshot's outcome before it sends the next.
func (w *world) sendOneAtATime(r *rand.Rand, f *feed) {
	reusesName := oneIn(r, 2)
	sending := false
	f.oneAtATime = true
	f.send = func(r *rand.Rand) {
		own := w.random(fmt.Sprint(r.Int()))
		w.spawn(func() {
			var next *file
			w.awaitTurn(own, func() bool { return !sending && f.isIdle() }, func() {
				sending = true
				number := len(f.sent)
				if reusesName {
					number = 0
				}
				next = f.newFile(own, f.pathOf(job.Replace, number), job.Replace)
			})
			if next != nil {
				w.upload(own, next)
				w.locked(func() { sending = false })
			}
		})
	}
}

// awaitTurn calls begin, with the lock, once isFree. It gives up if that takes some minutes.
func (w *world) awaitTurn(r *rand.Rand, isFree func() bool, begin func()) {
	for range 10 {
		var free bool
		w.locked(func() {
			free = isFree()
			if free {
				begin()
			}
		})
		if free {
			return
		}
		time.Sleep(upTo(r, 30*time.Second))
	}
}

// upload returns once the file is whole. It sleeps, so call it without the lock.
func (w *world) upload(r *rand.Rand, f *file) {
	w.locked(func() {
		if !f.isReadyFile && w.present[f.Path] != nil {
			w.reachIn(f.feed, "written over in place")
		}
	})
	if w.sftp && !f.isReadyFile && oneIn(r, 4) {
		w.uploadSlowly(r, f)
		return
	}
	w.locked(func() { w.put(r, f) })
}
