package input

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/progress"
	"sluice/shared/record"
	"sluice/shared/scratch"
	"sluice/shared/source"
	"sluice/shared/store"
)

// largestInline leaves room in an item for the rest, once the content is in Base64.
const largestInline = (record.MaxItemSize - 8<<10) / 4 * 3

// Listing makes the files of a folder into a file of JSON Lines, which is then imported like any other.
type Listing struct {
	Workspace Workspace
	Source    source.Source
	// Blobs takes the content that is too large for a record, in the folder of Dataset.
	Blobs          store.Blobs
	Dataset        string
	Members        []ListingMember
	IncludeContent bool
	// PreviousBlob is the kept copy of the dataset's last listing, if there is one, which was made at PreviousTime.
	// It spares the download of the files that have not changed.
	PreviousBlob string
	PreviousTime time.Time
}

// ListingDataset returns the dataset that a listing ends up in, given the one that its import names, which may still hold {sheet}.
func ListingDataset(rule *job.Rule, dataset, keptPath string) string {
	if rule.PerSheet() {
		return rule.DatasetForSheet(dataset, keptPath, "")
	}
	return dataset
}

// ListingMember is a file in a listing.
type ListingMember struct {
	File source.File
	// FirstSeen is when this version was first listed.
	FirstSeen time.Time
	// Growing means that the file may still be being written, so its content is not taken yet.
	Growing bool
}

type listingRecord struct {
	Path      string `json:"path"`
	Name      string `json:"name"`
	Extension string `json:"extension"`
	Size      int64  `json:"size"`
	Modified  string `json:"modified"`

	SHA256     string `json:"sha256,omitempty"`
	Content    []byte `json:"content,omitempty"`
	ContentURL string `json:"content_url,omitempty"`
}

// Fetch writes the listing. It is a FetchFunc.
func (l Listing) Fetch(ctx context.Context, into *os.File) error {
	previous, err := l.openPrevious(ctx)
	if err != nil {
		return err
	}
	defer scratch.Discard(previous.file)
	out := bufio.NewWriter(into)
	encoder := json.NewEncoder(out)
	for _, member := range withListedPaths(l.Members) {
		old, err := previous.find(member.path)
		if err != nil {
			return err
		}
		if member.Growing && old.Path == "" {
			continue
		}
		record, err := l.recordOf(ctx, member, old)
		if err != nil {
			return err
		}
		if err := encoder.Encode(record); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (l Listing) recordOf(ctx context.Context, member listedMember, old listingRecord) (listingRecord, error) {
	file := member.File
	record := listingRecord{
		Path:      member.path,
		Name:      path.Base(file.Path),
		Extension: strings.TrimPrefix(path.Ext(file.Path), "."),
		Size:      file.Size,
		Modified:  file.Modified.UTC().Format(time.RFC3339),
	}
	if !l.IncludeContent {
		return record, nil
	}
	unchanged := old.SHA256 != "" && old.Size == record.Size && old.Modified == record.Modified && member.FirstSeen.Before(l.PreviousTime)
	if unchanged || member.Growing {
		return old, nil
	}
	err := l.addContent(ctx, &record, file)
	return record, err
}

func (l Listing) addContent(ctx context.Context, record *listingRecord, file source.File) error {
	l.Workspace.Progress.Begin(progress.Fetching, file.Path)
	localPath, err := download(ctx, l.Workspace.Dir, FromSource(l.Source, file))
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	defer os.Remove(localPath)
	record.SHA256, err = digestOf(localPath)
	if err != nil {
		return err
	}
	if file.Size <= largestInline {
		record.Content, err = os.ReadFile(localPath)
		return err
	}
	name := ledger.ContentFolder(l.Dataset) + record.SHA256
	record.ContentURL = l.Blobs.URL(name)
	return store.PutFile(ctx, l.Blobs, name, localPath)
}

// listingReader reads an earlier listing. The zero value reads an empty one.
type listingReader struct {
	file    *os.File
	decoder *json.Decoder
	current listingRecord
}

func (l Listing) openPrevious(ctx context.Context) (*listingReader, error) {
	if l.PreviousBlob == "" {
		return &listingReader{}, nil
	}
	localPath, err := download(ctx, l.Workspace.Dir, FromBlob(l.Blobs, l.PreviousBlob))
	if errors.Is(err, store.ErrNotFound) {
		return &listingReader{}, nil
	}
	if err != nil {
		return nil, err
	}
	file, err := os.Open(localPath)
	return &listingReader{file: file, decoder: json.NewDecoder(file)}, err
}

// find returns the record of that path, or an empty one. Paths must be asked for in order.
func (r *listingReader) find(path string) (listingRecord, error) {
	for r.decoder != nil && r.current.Path < path {
		r.current = listingRecord{}
		err := r.decoder.Decode(&r.current)
		if errors.Is(err, io.EOF) {
			r.decoder = nil
		} else if err != nil {
			return listingRecord{}, err
		}
	}
	if r.current.Path != path {
		return listingRecord{}, nil
	}
	return r.current, nil
}
