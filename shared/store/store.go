// Package store is what DynamoDB with S3, and the embedded store, have in common.
// Everything here is safe for concurrent use, and reads are consistent.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
)

var (
	// ErrNotFound means that there is no such blob or table.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that an entry is not at the version that the caller saw.
	ErrConflict = errors.New("changed by another writer")
)

// Store is everything that Sluice keeps.
type Store struct {
	Entries Entries
	Blobs   Blobs
	Tables  Tables
}

// Entry is a small document of the ledger.
type Entry struct {
	Partition, Key string
	// Version is chosen by the writer and never used again. It is empty when there is no entry.
	Version string
	// Body is JSON.
	Body []byte
}

// MaxBody is the most bytes that an entry's Body takes. It leaves room for the rest in a DynamoDB item.
const MaxBody = 390 << 10

// EntryTooLarge is the error of a CompareAndSwap whose Body is over MaxBody.
func EntryTooLarge(entry Entry) error {
	return fmt.Errorf("ledger entry %s/%s takes %d bytes, over the limit of %d", entry.Partition, entry.Key, len(entry.Body), MaxBody)
}

// Entries holds the ledger. Its methods retry passing faults for a few seconds.
type Entries interface {
	// Get returns the entry, with an empty Version and Body if there is none.
	Get(ctx context.Context, partition, key string) (Entry, error)
	// List yields a partition's entries in key order, or the reverse, fetching them as they are needed.
	List(ctx context.Context, partition string, descending bool) iter.Seq2[Entry, error]
	// CompareAndSwap stores entry, or deletes it if its Version is empty, provided that the stored version
	// is old or is already entry's. Otherwise it returns ErrConflict.
	CompareAndSwap(ctx context.Context, entry Entry, old string) error
}

// The first part of a blob's name decides how long it lasts.
const (
	PlanBlobs    = "plans/" // expire once retired
	FileBlobs    = "files/" // kept files and rejected rows; expire by age
	NoteBlobs    = FileBlobs + "notes/"
	CatalogBlobs = "catalogs/" // never expire
	ContentBlobs = "content/"  // never expire; those directly in it are the first release's, which datasets share
	// DatasetContentBlobs has a folder for each dataset's large files.
	DatasetContentBlobs = ContentBlobs + "datasets/"
)

// Blobs holds what is too large for the ledger. Names are made of letters, digits and "/._-", and letter case counts.
type Blobs interface {
	// Put stores the whole of content, or nothing.
	Put(ctx context.Context, name string, content *io.SectionReader) error
	// Open reads length bytes from offset, or all the rest if length is negative.
	Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)
	// MarkForExpiry lets a plan expire. It can be repeated, also for a blob that is gone.
	MarkForExpiry(ctx context.Context, name string) error
	// Delete removes a blob at once, if it is there. Only an operator may.
	Delete(ctx context.Context, name string) error
	// List returns, in order, the names of the blobs that are directly in a folder, whose name ends in "/".
	// It may leave out a blob that has capitals after the folder's name. Only an operator may.
	List(ctx context.Context, folder string) ([]string, error)
	// URL says where an application finds the blob.
	URL(name string) string
}
