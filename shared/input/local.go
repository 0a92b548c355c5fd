package input

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/source/local"
	"sluice/shared/store"
)

// Local is a file that a person hands over, or a folder if the method's format is listing.
type Local struct {
	Path string
	// Rule has one method. Without an action it is upsert where there is a key, else replace.
	Rule    job.Rule
	Secrets job.Secrets
}

// Method returns the rule's one method.
func (l Local) Method() *job.Method { return l.Rule.Methods.All()[0] }

// KeptPath returns the path that a run records. It is the one given, unless that does not show a {folder} that is needed.
func (l Local) KeptPath() string {
	folder := filepath.Base(filepath.Dir(l.Path))
	absolute, err := filepath.Abs(l.Path)
	if err != nil || folder != "." && folder != ".." {
		return filepath.ToSlash(l.Path)
	}
	for _, column := range l.Method().Columns {
		if slices.Contains(column.Value.Names(), "folder") {
			return filepath.ToSlash(absolute)
		}
	}
	return filepath.ToSlash(l.Path)
}

// Copy returns a set that reads a copy of the file, so that what is imported is what is kept,
// whatever becomes of the file meanwhile. Blobs takes a listing's large content.
func (l Local) Copy(ctx context.Context, workspace Workspace, blobs store.Blobs) (*Set, error) {
	info, err := os.Stat(l.Path)
	if err != nil {
		return nil, fault.Settingsf("%w", err)
	}
	file := &File{Kept: ledger.KeptFile{Path: l.KeptPath()}, Size: info.Size()}
	isListing := l.Method().Format == job.Listing
	switch {
	case isListing && !info.IsDir():
		return nil, fault.Settingsf("%s is a file, and a listing is of a folder; name the folder", l.Path)
	case !isListing && info.IsDir():
		return nil, fault.Settingsf("%s is a folder; name a file, or import the folder's listing with --set file_format=listing", l.Path)
	case isListing:
		listing, err := l.listing(ctx, workspace, blobs)
		if err != nil {
			return nil, err
		}
		file.Fetch = listing.Fetch
	default:
		file.Kept.Size = info.Size()
		file.Kept.Modified = info.ModTime().UTC()
		file.Fetch = fromPath(l.Path)
	}
	return &Set{Workspace: workspace, Method: l.Method(), Secrets: l.Secrets, Files: []*File{file}}, nil
}

// InPlace is Copy for a caller that keeps nothing: an ordinary file is read where it is.
func (l Local) InPlace(ctx context.Context, workspace Workspace, blobs store.Blobs) (*Set, error) {
	set, err := l.Copy(ctx, workspace, blobs)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(l.Path)
	if err == nil && info.Mode().IsRegular() {
		set.Files[0].localPath = l.Path
		set.Files[0].Fetch = nil
	}
	return set, err
}

func (l Local) listing(ctx context.Context, workspace Workspace, blobs store.Blobs) (Listing, error) {
	method := *l.Method()
	method.Path = filepath.ToSlash(filepath.Join(l.Path, method.Path))
	listing := Listing{
		Workspace:      workspace,
		Source:         local.New("."),
		Blobs:          blobs,
		Dataset:        ListingDataset(&l.Rule, l.Rule.Dataset, l.KeptPath()),
		IncludeContent: method.IncludeContent,
	}
	files, err := listing.Source.List(ctx, method.Path)
	var noOtherRules job.Job
	for _, file := range files {
		taken, _ := noOtherRules.Takes(&method, file.Path)
		if taken {
			listing.Members = append(listing.Members, ListingMember{File: file})
		}
	}
	return listing, err
}
