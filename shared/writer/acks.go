package writer

import "sync"

// ackTracker joins batches, which are confirmed in any order, into progress without gaps.
type ackTracker struct {
	mutex sync.Mutex
	// current is the range that is growing, which starts at saved. The batches handed out end at expected.
	current         Progress
	saved, expected int
	// ahead holds the batches confirmed beyond a gap, by their start.
	ahead map[int]Progress
	// unsaved belongs to save, of which one runs at a time.
	unsaved []Progress
}

func newAckTracker(from int) *ackTracker {
	return &ackTracker{current: Progress{To: from}, saved: from, expected: from, ahead: map[int]Progress{}}
}

func (t *ackTracker) expect(to int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.expected = to
}

// hasUnconfirmed reports whether a batch that was handed out is unconfirmed.
func (t *ackTracker) hasUnconfirmed() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.current.To < t.expected
}

// confirm reports whether the progress without gaps has grown.
func (t *ackTracker) confirm(from int, batch Progress) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.ahead[from] = batch
	for {
		next, confirmed := t.ahead[t.current.To]
		if !confirmed {
			return t.current.To >= batch.To
		}
		delete(t.ahead, t.current.To)
		t.current = Progress{To: next.To, Units: t.current.Units + next.Units, Conflicts: append(t.current.Conflicts, next.Conflicts...)}
	}
}

// save keeps progress apart after a failure, because the failed checkpoint may have been stored.
func (t *ackTracker) save(checkpoint func([]Progress) error) error {
	t.mutex.Lock()
	if t.current.To > t.saved {
		t.unsaved = append(t.unsaved, t.current)
		t.saved = t.current.To
		t.current = Progress{To: t.saved}
	}
	t.mutex.Unlock()
	if len(t.unsaved) == 0 {
		return nil
	}
	err := checkpoint(t.unsaved)
	if err == nil {
		t.unsaved = nil
	}
	return err
}
