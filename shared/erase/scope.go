// Package erase removes what Sluice keeps about a dataset: all but its table and its runs' counts, or everything.
package erase

import (
	"context"
	"slices"

	"sluice/shared/dataset"
	"sluice/shared/internal/parallel"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/store"
)

// Eraser purges and drops datasets. Each of its methods can be repeated after a kill.
type Eraser struct {
	Runner *run.Runner
	Jobs   jobstore.Reader
}

// Scope is what a purge or a drop touches. Its JSON is part of the command line's contract.
type Scope struct {
	Dataset string `json:"dataset"`
	Rows    int    `json:"rows"`
	Runs    int    `json:"runs"`
	// Files counts the kept files, also those that have expired.
	Files int `json:"files"`
	// LargeFiles counts those that the dataset's listings have stored, and LargeFilesKept those of them that a purge found in use.
	LargeFiles     int `json:"large_files,omitempty"`
	LargeFilesKept int `json:"large_files_kept,omitempty"`
	// OldLargeFiles counts those that the first release stored, for any dataset. Nothing says whose they are, so they stay.
	OldLargeFiles int `json:"old_large_files,omitempty"`
	// SharedWith are the other datasets that were fed from some of the same files.
	SharedWith []string `json:"shared_with,omitempty"`
	// UserTable is the dataset's table, if the user made it.
	UserTable string `json:"user_table,omitempty"`

	stored ledger.Dataset
	runs   []ledger.Run
	// isShared has the blob of each kept file, and says whether another dataset can still use it.
	isShared map[string]bool
	// content has the blob of each large file.
	content []string
}

// Scope looks at a dataset, and changes nothing.
func (e Eraser) Scope(ctx context.Context, name string) (Scope, error) {
	reader := dataset.Reader{Store: e.Runner.Store, Ledger: e.Runner.Ledger}
	names, err := reader.Names(ctx)
	if err != nil {
		return Scope{}, err
	}
	content, err := reader.Store.Blobs.List(ctx, ledger.ContentFolder(name))
	if err != nil {
		return Scope{}, err
	}
	// A first listing that died before its commit point has left nothing but its large files.
	if !slices.Contains(names, name) && len(content) == 0 {
		return Scope{}, dataset.Unknown("dataset", name, names)
	}
	oldContent, err := reader.Store.Blobs.List(ctx, store.ContentBlobs)
	if err != nil {
		return Scope{}, err
	}
	stored, err := reader.Ledger.Dataset(ctx, name)
	if err != nil {
		return Scope{}, err
	}
	scope := Scope{Dataset: name, stored: stored, isShared: map[string]bool{}, content: content}
	scope.LargeFiles = len(content)
	scope.OldLargeFiles = len(oldContent)
	if stored.HoldsRows() {
		scope.Rows = stored.Rows
	}
	if stored.Table.External {
		scope.UserTable = stored.Table.Name
	}
	for one, err := range reader.Ledger.Runs(ctx, name) {
		if err != nil {
			return Scope{}, err
		}
		scope.runs = append(scope.runs, one)
		for _, blob := range keptFiles(one) {
			scope.isShared[blob] = false
		}
	}
	scope.Runs = len(scope.runs)
	scope.Files = len(scope.isShared)
	err = scope.findShared(ctx, reader.Ledger, slices.DeleteFunc(names, func(other string) bool { return other == name }))
	return scope, err
}

func (s *Scope) findShared(ctx context.Context, l *ledger.Ledger, others []string) error {
	if s.Files == 0 {
		return nil
	}
	shared, err := parallel.Map(ctx, others, func(ctx context.Context, other string) ([]string, error) {
		return s.filesUsedBy(ctx, l, other)
	})
	for i, blobs := range shared {
		for _, blob := range blobs {
			s.isShared[blob] = true
		}
		if len(blobs) > 0 {
			s.SharedWith = append(s.SharedWith, others[i])
		}
	}
	return err
}

// filesUsedBy returns the blobs of those of the scope's kept files that another dataset has too.
func (s *Scope) filesUsedBy(ctx context.Context, l *ledger.Ledger, other string) ([]string, error) {
	var blobs []string
	for one, err := range l.Runs(ctx, other) {
		if err != nil {
			return nil, err
		}
		for _, blob := range keptFiles(one) {
			_, isOwn := s.isShared[blob]
			if isOwn {
				blobs = append(blobs, blob)
			}
		}
	}
	return blobs, nil
}

// keptFiles has none for a purged run, since a run is marked only after its files have gone.
func keptFiles(one ledger.Run) []string {
	var blobs []string
	for _, file := range one.Origin.Files {
		if file.Blob != "" && !one.Purged {
			blobs = append(blobs, file.Blob)
		}
	}
	return blobs
}
