// Package input brings the files of one import to the local disk, keeps a copy of them, and reads their table.
package input

import (
	"context"
	"fmt"
	"os"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/store"
	"sluice/shared/table"
)

// Limits bound one file, unpacked.
type Limits struct {
	Rows  int
	Bytes int64
}

// The stated limits.
var (
	FunctionLimits    = Limits{Rows: 10_000_000, Bytes: 2 << 30}
	CommandLineLimits = Limits{Rows: 5 * FunctionLimits.Rows, Bytes: 5 * FunctionLimits.Bytes}
)

// Workspace is where a call works on files.
type Workspace struct {
	// Dir takes the temporary files.
	Dir      string
	Limits   Limits
	Progress progress.Func
}

// File is one file of a Set.
type File struct {
	// Kept has its Blob once a copy has been kept.
	Kept ledger.KeptFile
	Size int64
	// Fetch is nil for a file that is read where it is.
	Fetch FetchFunc

	localPath     string
	opened        *table.File
	unpackedBytes int64
}

// Set is the file of one import, or the parts of a combined one. They are fetched when first needed.
type Set struct {
	Workspace Workspace
	Method    *job.Method
	Secrets   job.Secrets
	Files     []*File
	// Title names a set whose paths would say nothing to a user.
	Title string
}

// Name says what the set holds.
func (s *Set) Name() string {
	const named = 5
	if s.Title != "" {
		return s.Title
	}
	var paths []string
	for _, file := range s.dataFiles() {
		paths = append(paths, file.Kept.Path)
	}
	if len(paths) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:named], ", "), len(paths)-named)
	}
	return strings.Join(paths, ", ")
}

// FirstPath returns the path of the first file that holds rows.
func (s *Set) FirstPath() string { return s.dataFiles()[0].Kept.Path }

// dataFiles leaves out a ready file.
func (s *Set) dataFiles() []*File {
	var files []*File
	for _, file := range s.Files {
		if !s.Method.IsReadyFile(file.Kept.Path) {
			files = append(files, file)
		}
	}
	return files
}

// KeptFiles returns the files as a run records them.
func (s *Set) KeptFiles() []ledger.KeptFile {
	var kept []ledger.KeptFile
	for _, file := range s.Files {
		kept = append(kept, file.Kept)
	}
	return kept
}

// UnpackedBytes returns the size of the files that hold rows, once they have been read.
func (s *Set) UnpackedBytes() int64 {
	var size int64
	for _, file := range s.dataFiles() {
		size += file.unpackedBytes
	}
	return size
}

// Fetch downloads the files that are not on the local disk yet.
func (s *Set) Fetch(ctx context.Context) error {
	if s.Method.Format == job.Listing && s.Secrets.PGPSigners != "" {
		return fault.Settingsf("a listing cannot check signatures; move it to a job without `pgp_signers`")
	}
	var size int64
	for _, file := range s.Files {
		size += file.Size
	}
	if size > s.Workspace.Limits.Bytes {
		return fault.Refusalf("%s has %d MB, over the limit of %d MB; split it, or import it from the command line, whose limit is %d MB",
			s.Name(), size>>20, s.Workspace.Limits.Bytes>>20, CommandLineLimits.Bytes>>20)
	}
	for _, file := range s.Files {
		if file.localPath != "" {
			continue
		}
		s.Workspace.Progress.Begin(progress.Fetching, file.Kept.Path)
		localPath, err := download(ctx, s.Workspace.Dir, file.Fetch)
		if err != nil {
			return fmt.Errorf("fetch %s: %w", file.Kept.Path, err)
		}
		file.localPath = localPath
	}
	return nil
}

// Keep stores a copy of each fetched file, named for its content. It can run while the set is being read.
func (s *Set) Keep(ctx context.Context, blobs store.Blobs) error {
	for _, file := range s.Files {
		if file.Kept.Blob != "" {
			continue
		}
		blob, err := store.PutKeptFile(ctx, blobs, s.Workspace.Dir, file.localPath)
		if err != nil {
			return fmt.Errorf("keep a copy of %s: %w", file.Kept.Path, err)
		}
		file.Kept.Blob = blob
	}
	return nil
}

// Close frees the disk. The set can be fetched again.
func (s *Set) Close() {
	for _, file := range s.Files {
		if file.opened != nil {
			_ = file.opened.Close()
			file.opened = nil
		}
		if file.localPath != "" && file.Fetch != nil {
			_ = os.Remove(file.localPath)
			file.localPath = ""
		}
	}
}
