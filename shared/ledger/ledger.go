// Package ledger remembers datasets, runs, files and who may write, as JSON documents
// in a store that offers only get, list and compare-and-swap.
package ledger

import (
	"sluice/shared/backoff"
	"sluice/shared/document"
	"sluice/shared/lease"
	"sluice/shared/store"
	"sluice/shared/text"
)

// The partitions. Runs have one for each dataset, and files one for each job.
const (
	datasetPartition    = "datasets"
	freshnessPartition  = "freshness"
	jobPartition        = "jobs"
	tablePartition      = "tables"
	runPartitionPrefix  = "runs#"
	filePartitionPrefix = "files#"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	Entries store.Entries
	Timing  lease.Timing
	Jitter  backoff.Jitter
}

// New returns the ledger kept in those entries.
func New(entries store.Entries) *Ledger {
	return &Ledger{Entries: entries, Timing: lease.DefaultTiming, Jitter: backoff.Random}
}

// Holders returns the heartbeats of the processes that may hold locks.
func (l *Ledger) Holders() lease.Holders {
	return lease.Holders{Entries: l.Entries, Timing: l.Timing, Jitter: l.Jitter}
}

func documentAt[T any](l *Ledger, partition, key string) *document.Document[T] {
	return &document.Document[T]{Entries: l.Entries, Jitter: l.Jitter, Partition: partition, Key: key}
}

// Clip shortens a message to what is worth keeping in the ledger, where an entry's size is limited.
func Clip(message string) string { return text.Clip(message, 3000) }
