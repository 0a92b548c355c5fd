package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"sluice/shared/document"
)

// File is what a job knows of the latest version of one file.
type File struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	// Listed is when this version was first seen, and Gone when it was first missed.
	Listed time.Time `json:"listed"`
	Gone   time.Time `json:"gone,omitzero"`
	// FirstModified is the file's time when it was first seen, though it has been written to since.
	FirstModified time.Time `json:"began,omitzero"`
	// Resent means that this file came after another that the storage gave the same Version.
	Resent bool `json:"resent,omitempty"`
	// Blob is the kept copy, which is named for its content.
	Blob     string    `json:"blob,omitempty"`
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// SheetsDone are the IDs of the methods with a dataset for each sheet that have been through all the sheets.
	SheetsDone []string `json:"walked,omitempty"`
	// ActionDone means that the result action has been done.
	ActionDone bool `json:"acted,omitempty"`
	// WaitAlerted means that an alert has said that the file is waiting for another.
	WaitAlerted bool `json:"wait_alerted,omitempty"`
	// Starts counts the calls that began on the file and never came back, Timeouts those that ran out of time.
	Starts   int  `json:"starts,omitempty"`
	Timeouts int  `json:"timeouts,omitempty"`
	Stalled  bool `json:"stalled,omitempty"`
}

// Outcome is how the file's run into one dataset ended.
type Outcome struct {
	// MethodID tells apart the outcomes of several rules that read one file into one dataset.
	MethodID   string `json:"slot"`
	Dataset    string `json:"dataset"`
	Sheet      string `json:"sheet,omitempty"`
	RuleDigest string `json:"settings"`
	Number     int    `json:"number"`
	Status     Status `json:"status"`
}

// Outdated reports whether the outcome is a refusal or a hold under other settings, so that the file is tried again.
func (o Outcome) Outdated(ruleDigest string) bool {
	return (o.Status == Failed || o.Status == Held) && o.RuleDigest != ruleDigest
}

// Next returns the record of a new file, given that of the last at its path.
func (f File) Next(path, version string, modified, listed time.Time) File {
	next := File{
		Path:          path,
		Version:       version,
		Listed:        listed.UTC(),
		FirstModified: modified.UTC(),
		Resent:        f.Path != "" && f.Version == version,
	}
	stillGrowing := f.Path != "" && len(f.Outcomes) == 0 && f.Gone.IsZero()
	if stillGrowing && f.FirstModified.Before(modified) {
		next.FirstModified = f.FirstModified
	}
	return next
}

// IsSame reports whether both are records of one arrival of a file.
func (f File) IsSame(other File) bool {
	return f.Path == other.Path && f.Version == other.Version && f.Listed.Equal(other.Listed)
}

// MarkSheetsDone notes that a method has been through all the sheets.
func (f *File) MarkSheetsDone(methodID string) {
	if !slices.Contains(f.SheetsDone, methodID) {
		f.SheetsDone = append(f.SheetsDone, methodID)
	}
}

// AddOutcome adds an outcome, in place of an older one of its method and dataset.
func (f *File) AddOutcome(outcome Outcome) {
	at := slices.IndexFunc(f.Outcomes, func(o Outcome) bool { return o.MethodID == outcome.MethodID && o.Dataset == outcome.Dataset })
	if at < 0 {
		f.Outcomes = append(f.Outcomes, outcome)
		return
	}
	old := f.Outcomes[at]
	decidesHold := old.Number == outcome.Number && old.Status == Held
	if old.Number < outcome.Number || decidesHold {
		f.Outcomes[at] = outcome
	}
}

// GiveUp gives the file of a stalled run an outcome, so that later files go ahead.
func (f *File) GiveUp(run Run) {
	if !f.Stalled {
		return
	}
	run.Status = Abandoned
	f.record(run, KeptFile{})
	f.MarkSheetsDone(run.Origin.MethodID)
}

// Forget takes back what a run made of the file.
func (f *File) Forget(run Run) {
	f.resetAttempts()
	f.removeOutcome(run.Outcome())
}

func (f *File) resetAttempts() {
	f.Starts = 0
	f.Timeouts = 0
	f.Stalled = false
}

func (f *File) removeOutcome(outcome Outcome) {
	f.Outcomes = slices.DeleteFunc(f.Outcomes, func(o Outcome) bool { return o.Dataset == outcome.Dataset && o.Number == outcome.Number })
	f.SheetsDone = slices.DeleteFunc(f.SheetsDone, func(id string) bool { return id == outcome.MethodID })
}

// record takes in an ended run of the file.
func (f *File) record(run Run, kept KeptFile) {
	f.resetAttempts()
	f.Stalled = run.Status == Stalled
	if run.TableRecreated || f.Stalled {
		return
	}
	f.Blob = cmp.Or(kept.Blob, f.Blob)
	// A workbook that could not be opened has one refusal for all its sheets. That goes once a sheet has been read.
	unopened := slices.IndexFunc(f.Outcomes, func(o Outcome) bool {
		return o.MethodID == run.Origin.MethodID && o.Dataset != run.Dataset && o.Sheet == "" && o.Status == Failed
	})
	if unopened >= 0 {
		f.removeOutcome(f.Outcomes[unopened])
	}
	f.AddOutcome(run.Outcome())
}

func (l *Ledger) fileDocument(job, path string) *document.Document[File] {
	hash := sha256.Sum256([]byte(path)) // a path can be longer than a sort key
	return documentAt[File](l, filePartitionPrefix+job, hex.EncodeToString(hash[:16]))
}

// Files returns what the job knows of its files, by path.
func (l *Ledger) Files(ctx context.Context, job string) (map[string]File, error) {
	files := map[string]File{}
	for file, err := range document.List[File](ctx, l.Entries, filePartitionPrefix+job, false) {
		if err != nil {
			return nil, err
		}
		files[file.Path] = file
	}
	return files, nil
}

// File returns what the job knows of one file.
func (l *Ledger) File(ctx context.Context, job, path string) (File, error) {
	return l.fileDocument(job, path).Load(ctx)
}

// PutFile starts the record of a version of a file, unless another writer has moved on from previous.
func (l *Ledger) PutFile(ctx context.Context, job string, previous, file File) (File, error) {
	return l.fileDocument(job, file.Path).Update(ctx, func(stored *File) error {
		switch {
		case !stored.IsSame(previous):
			return document.ErrUnchanged
		case stored.IsSame(file): // it has come back, and a run may have added an outcome meanwhile
			stored.Gone = file.Gone
			stored.ActionDone = file.ActionDone
		default:
			*stored = file
		}
		return nil
	})
}

// UpdateFile changes the record of a file, if it is still of that version.
func (l *Ledger) UpdateFile(ctx context.Context, job, path, version string, edit func(*File)) (File, error) {
	return l.fileDocument(job, path).Update(ctx, func(stored *File) error {
		if stored.Path == "" || stored.Version != version {
			return document.ErrUnchanged
		}
		edit(stored)
		return nil
	})
}

// RemoveFile removes the record of a file, if it is still gone.
func (l *Ledger) RemoveFile(ctx context.Context, job, path string) error {
	_, err := l.fileDocument(job, path).Update(ctx, func(stored *File) error {
		if stored.Gone.IsZero() {
			return document.ErrUnchanged
		}
		return document.ErrRemove
	})
	return err
}
