package inbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/source"
)

// listing is what one look at a job's storage found.
type listing struct {
	methods []*ruleMethod
	// files are those that need a record, in order of path.
	files []*file
	// members are the files of each method whose file_format is listing.
	members map[*ruleMethod][]*file
	// began and ended bracket the look.
	began, ended time.Time
	// digest differs if the job or any of the files does.
	digest string
}

func list(ctx context.Context, from source.Source, j *job.Job, hadFiles hadFilesFunc) (*listing, error) {
	began := time.Now()
	folders, err := listFolders(ctx, from, j, hadFiles)
	if err != nil {
		return nil, err
	}
	ended := time.Now()
	found := matchFiles(j, folders)
	found.began = began
	found.ended = ended
	return found, nil
}

// hadFilesFunc reports whether the job has seen files at that path before.
type hadFilesFunc func(ctx context.Context, pattern string) (bool, error)

// listFolders reads each of the job's paths once.
func listFolders(ctx context.Context, from source.Source, j *job.Job, hadFiles hadFilesFunc) (map[string][]source.File, error) {
	var patterns []string
	for _, m := range methodsOf(j) {
		patterns = append(patterns, m.method.Path)
		patterns = append(patterns, m.method.SidecarPatterns()...)
	}
	folders := map[string][]source.File{}
	for _, pattern := range patterns {
		_, done := folders[pattern]
		if done {
			continue
		}
		files, err := listFolder(ctx, from, pattern, hadFiles)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(files, func(a, b source.File) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Modified.Compare(b.Modified)) })
		folders[pattern] = files
	}
	return folders, nil
}

// listFolder takes a missing folder for an empty one if it has had files: on a server that is backed by
// an object store, a folder goes with its last file.
func listFolder(ctx context.Context, from source.Source, pattern string, hadFiles hadFilesFunc) ([]source.File, error) {
	files, listErr := from.List(ctx, pattern)
	if !errors.Is(listErr, source.ErrNoFolder) {
		return files, listErr
	}
	known, err := hadFiles(ctx, pattern)
	if err != nil || known {
		return nil, err
	}
	return nil, listErr
}

// matchFiles gives each file the methods that take it.
func matchFiles(j *job.Job, folders map[string][]source.File) *listing {
	found := &listing{methods: methodsOf(j), members: map[*ruleMethod][]*file{}}
	digest := sha256.New()
	digest.Write(j.JSON())
	byPath := map[string]*file{}
	for _, m := range found.methods {
		sidecars := sidecarsOf(m.method, folders)
		for _, f := range filesTakenBy(j, m.method, folders[m.method.Path]) {
			fmt.Fprintf(digest, "%s\x00%s\x00", f.remote.Path, f.remote.Version)
			for _, version := range f.newer {
				fmt.Fprintf(digest, "%s\x00%s\x00", version.Path, version.Version)
			}
			f = cmp.Or(byPath[f.remote.Path], f)
			attachSidecars(f, m.method, sidecars)
			for _, suffix := range []string{m.method.ReadySuffix, m.method.ChecksumSuffix} {
				digest.Write([]byte(f.sidecars[suffix].Version))
			}
			isListing := m.method.Format == job.Listing
			if isListing {
				found.members[m] = append(found.members[m], f)
			} else {
				f.methods = append(f.methods, m)
			}
			if !isListing || m.method.IncludeContent { // a listing of names alone needs no record of each file
				byPath[f.remote.Path] = f
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		found.files = append(found.files, byPath[path])
	}
	found.digest = fmt.Sprintf("%.16x", digest.Sum(nil))
	return found
}

// sidecarsOf returns the method's sidecars by path.
func sidecarsOf(method *job.Method, folders map[string][]source.File) map[string]source.File {
	sidecars := map[string]source.File{}
	for _, pattern := range append(method.SidecarPatterns(), method.Path) {
		for _, file := range folders[pattern] {
			if method.IsSidecar(file.Path) {
				sidecars[file.Path] = file
			}
		}
	}
	return sidecars
}

// filesTakenBy takes the candidates in order of path.
func filesTakenBy(j *job.Job, method *job.Method, candidates []source.File) []*file {
	var files []*file
	for _, candidate := range candidates {
		taken, _ := j.Takes(method, candidate.Path)
		last := len(files) - 1
		switch {
		case !taken && !method.IsReadyFile(candidate.Path):
		case last >= 0 && files[last].remote.Path == candidate.Path:
			files[last].newer = append(files[last].newer, candidate)
		default:
			files = append(files, &file{remote: candidate})
		}
	}
	return files
}
