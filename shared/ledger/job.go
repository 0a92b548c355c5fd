package ledger

import (
	"context"
	"time"

	"sluice/shared/document"
	"sluice/shared/fault"
)

// JobState is what a job's triggers and passes share. It outlasts the job.
type JobState struct {
	Name string `json:"name"`
	// Holder is making a pass, or died in one.
	Holder string `json:"holder,omitempty"`
	// Pending asks for another pass, though after a failed one the schedule waits for RetryAt.
	Pending bool      `json:"pending,omitempty"`
	RetryAt time.Time `json:"retry_at,omitzero"`
	// WakeAt asks for a pass at that time, for what has to wait: a result action, or the alert of a missing part.
	WakeAt time.Time `json:"wake_at,omitzero"`
	// IdleDigest is a digest of the settings and the listing in which the last pass left nothing to do.
	IdleDigest string `json:"clean,omitempty"`
	// Passes counts the passes begun, Finished is the number of the last to end, and PassedAt is when it did.
	Passes   int       `json:"passes,omitempty"`
	Finished int       `json:"finished,omitempty"`
	PassedAt time.Time `json:"passed_at,omitzero"`
	// Checkpoint is the last pass's. ChangedInPass is the pass in or after which something else last changed the records of files.
	Checkpoint    Checkpoint `json:"checkpoint,omitzero"`
	ChangedInPass int        `json:"changed_in_pass,omitempty"`
	// Error and Code say why the last pass failed, and Failures how many in a row have.
	Error    string     `json:"fault,omitempty"`
	Code     fault.Code `json:"code,omitempty"`
	Failures int        `json:"faults,omitempty"`
	Alerted  bool       `json:"alerted,omitempty"`

	// Waits are the files that the last pass left waiting for a part or a sidecar.
	Waits []Wait `json:"waits,omitempty"`

	// Source is a digest of the server or bucket that the job reads, and Datasets are the dataset_names that it has had.
	// They lead another job that reads the same files to this one's outcomes.
	Source   string   `json:"source,omitempty"`
	Datasets []string `json:"datasets,omitempty"`

	// Since is when the schedule first saw the job, and LastTriggered the last tick at which it was due.
	Since         time.Time `json:"since,omitzero"`
	LastTriggered time.Time `json:"woken,omitzero"`
	// TriggerPending means that a tick found the job due, and is not known to have called for its pass.
	TriggerPending bool `json:"owed,omitempty"`
	// Overdue holds the missed deadline of each dataset that has had its alert.
	Overdue map[string]time.Time `json:"overdue,omitempty"`
}

// SetError stores why a pass failed, or with nil that it did not.
func (s *JobState) SetError(err error) {
	s.Error = ""
	s.Code = fault.CodeOf(err)
	if err != nil {
		s.Error = Clip(err.Error())
	}
}

func (l *Ledger) jobDocument(name string) *document.Document[JobState] {
	return documentAt[JobState](l, jobPartition, name)
}

// Job returns a job's state.
func (l *Ledger) Job(ctx context.Context, name string) (JobState, error) {
	return l.jobDocument(name).Load(ctx)
}

// Jobs returns the state of every job that has one, by name.
func (l *Ledger) Jobs(ctx context.Context) (map[string]JobState, error) {
	all, err := document.All[JobState](ctx, l.Entries, jobPartition)
	states := map[string]JobState{}
	for _, state := range all {
		states[state.Name] = state
	}
	return states, err
}

// UpdateJob changes a job's state if edit reports that there is something to change. The edit may be applied twice.
func (l *Ledger) UpdateJob(ctx context.Context, name string, edit func(*JobState) bool) (JobState, error) {
	return l.jobDocument(name).Update(ctx, func(state *JobState) error {
		state.Name = name
		if !edit(state) {
			return document.ErrUnchanged
		}
		return nil
	})
}

// RequestPass makes the job pending, because of something that its listing does not show.
func (l *Ledger) RequestPass(ctx context.Context, name string) error {
	return l.editJob(ctx, name, func(state *JobState) {
		state.markPending()
		state.noteChangedRecords()
	})
}

// MarkPending makes the job pending, because of something that its listing shows.
func (l *Ledger) MarkPending(ctx context.Context, name string) error {
	return l.editJob(ctx, name, (*JobState).markPending)
}

func (s *JobState) markPending() {
	s.Pending = true
	s.RetryAt = time.Time{}
}

// NoteChangedRecords has the job's next pass read all its records of files.
func (l *Ledger) NoteChangedRecords(ctx context.Context, name string) error {
	return l.editJob(ctx, name, (*JobState).noteChangedRecords)
}

func (l *Ledger) editJob(ctx context.Context, name string, edit func(*JobState)) error {
	_, err := l.UpdateJob(ctx, name, func(state *JobState) bool {
		edit(state)
		return true
	})
	return err
}

// SetWakeAt stores when the job next needs a pass though nothing new has come, or with the zero time that it does not.
// A pass that has lost the lock stores nothing, since a later one may have seen more.
func (l *JobLock) SetWakeAt(ctx context.Context, at time.Time) error {
	_, err := l.document.Update(ctx, func(state *JobState) error {
		if state.Holder != l.holder || state.WakeAt.Equal(at) {
			return document.ErrUnchanged
		}
		state.WakeAt = at.UTC()
		return nil
	})
	return err
}

// JobChanged lets a job that has been stored anew be tried at once, and alert again.
func (l *Ledger) JobChanged(ctx context.Context, name string) error {
	return l.editJob(ctx, name, func(state *JobState) {
		state.RetryAt = time.Time{}
		state.Failures = 0
		state.Alerted = false
		if state.Since.IsZero() {
			state.Since = time.Now().UTC()
		}
	})
}
