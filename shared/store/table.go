package store

import (
	"context"
	"errors"

	"sluice/shared/record"
)

// The faults after which a write is worth sending again.
var (
	// ErrUnavailable means that the store answered with a fault of its own, or that the request could not be signed.
	ErrUnavailable = errors.New("the table is unavailable")
	// ErrUnanswered means that no answer came, so the write may still land.
	ErrUnanswered = errors.New("no answer from the table")
)

// ErrInvalid means that the store refused a write for what one of its rows holds, and wrote none of it.
var ErrInvalid = errors.New("the request is not valid")

// MaxBatch is the most changes that one Write takes.
const MaxBatch = 25

// TableName identifies a table.
type TableName struct {
	// Name has at most 120 letters, digits and "._-". The store may put a prefix before it.
	Name string `json:"name"`
	// External marks a table that the user made. Its Name is its whole name.
	External bool `json:"external,omitempty"`
}

// Tables holds the records.
type Tables interface {
	// Open returns the table, once it is ready for use, or ErrNotFound.
	Open(ctx context.Context, name TableName) (Table, error)
	// Create makes a table keyed by record.ID with those indexes, unless it is there, and opens it.
	// It also finishes setting up a table whose maker died, which Open does not.
	Create(ctx context.Context, name TableName, indexes []Index) (Table, error)
	// Delete removes a table that Create made, if it is there. It cannot name an external one. Only an operator may.
	Delete(ctx context.Context, name string) error
}

// Wiper is Tables in whose file deleted rows and entries stay readable until the space is used again.
type Wiper interface {
	// Wipe overwrites the free space, with the rows deleted from that table. Nothing else may be reading the store.
	Wipe(ctx context.Context, name string) error
}

// Attribute is an attribute that keys a table or an index.
type Attribute struct {
	Name string      `json:"name"`
	Kind record.Kind `json:"kind"`
	// Sort marks a sort key, which has a lower limit on its size.
	Sort bool `json:"sort,omitempty"`
}

// TableInfo describes a table as it was when it was opened.
type TableInfo struct {
	// Name is the name by which applications know the table.
	Name string
	// ARN is empty outside DynamoDB.
	ARN string
	// External is as in its TableName.
	External bool
	// ID differs if the table is deleted and made again.
	ID string
	// Key is the partition key, then any sort key.
	Key []Attribute
	// Indexes are all of its secondary indexes, and IndexKeys the attributes that key any of them.
	Indexes   []TableIndex
	IndexKeys []Attribute
	// The capacities are in units a second: provisioned, or what an on-demand table takes at once.
	// They are zero where there is no such limit.
	ReadCapacity, WriteCapacity int
	// Rows and Bytes may be hours out of date.
	Rows, Bytes int64
}

// Row is a stored record. Key is record.JoinKey of the key attributes' texts.
// Item lacks record.ID in Sluice's own tables, and holds every attribute in external ones.
type Row struct {
	Key  string
	Item record.Item
}

// Op is what a change does. The numbers are part of the stored plan.
type Op uint8

// The kinds of change.
const (
	Insert Op = iota + 1
	Update
	Delete
)

// Change takes one row from Before to After.
type Change struct {
	Op            Op
	Key           string
	Before, After record.Item
}

// Written is the answer to a Write or Patch.
type Written struct {
	// Unprocessed are the changes to send again. A throttled request hands back all of them.
	Unprocessed []Change
	// Conflict means that Patch found neither the old values nor the new, and wrote nothing.
	Conflict bool
	Units    float64
}

// Table is an opened table. Its reading methods retry passing faults and throttling, return the read
// units that they used, and never call each from two goroutines at once.
type Table interface {
	Info() TableInfo
	// LimitReads returns the same table, whose reading methods together use at most that many read units a second.
	// A store without capacities ignores the limit.
	LimitReads(unitsPerSecond int) Table
	// Scan yields every row once. The table's expected size in bytes says how many readers are worth starting.
	Scan(ctx context.Context, expectedBytes int64, each func(Row) error) (float64, error)
	// Get yields the rows that have those keys, once each and in no order. Keys may be many, and may repeat.
	Get(ctx context.Context, keys []string, each func(Row) error) (float64, error)
	// Find yields the rows that the query asks for, in no set order, through an index, which may lag behind the table.
	// It returns ErrNotFound, having yielded nothing, if no index is ready for that.
	Find(ctx context.Context, query Query, each func(Row) error) (float64, error)
	// Write sends up to MaxBatch changes to different keys, unconditionally, in one attempt without retries.
	Write(ctx context.Context, changes []Change) (Written, error)
	// Patch makes one attempt at a change to a table that others write to. It touches only the
	// attributes that differ, and only if they are as in Before. Finding them as in After is success.
	// A store without external tables returns errors.ErrUnsupported.
	Patch(ctx context.Context, change Change) (Written, error)
	// SetIndexes brings the indexes that Sluice made in line with want. When it returns, none of them
	// demands another kind of value than want does. It does not wait for new ones to fill, and returns
	// those that must wait for a later call.
	SetIndexes(ctx context.Context, want []Index) (waiting []Index, err error)
}
