package ledger

import "time"

// Checkpoint sums up a job's records of files as a pass left them, so that the next need not read them all.
// The zero Checkpoint says nothing.
type Checkpoint struct {
	// Digest is of the job's settings, and of the path and version in each record whose file is not gone.
	Digest string `json:"digest"`
	// Open are the paths of the files that still need work. The other files in Digest need none.
	Open []string `json:"open,omitempty"`
	// Ends are the paths of the oldest and the newest files, which a sender is the most likely to remove.
	Ends []string `json:"ends,omitempty"`
	// FullRead is when a pass last read all the records.
	FullRead time.Time `json:"full_read"`
}

// Checkpoint returns that of the pass before this one, unless the records may have changed since:
// in a pass that died, or outside any pass.
func (l *JobLock) Checkpoint() Checkpoint {
	state := l.State
	if state.Finished != state.Passes-1 || state.ChangedInPass >= state.Finished {
		return Checkpoint{}
	}
	return state.Checkpoint
}

// noteChangedRecords has the next pass read all the records, whatever its listing shows.
func (s *JobState) noteChangedRecords() {
	s.IdleDigest = ""
	s.ChangedInPass = s.Passes
}
