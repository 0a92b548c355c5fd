package ssm

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"

	"sluice/shared/store"
)

// A job that is too large for a parameter is a ledger entry, and its parameter holds the text's digest.
// So a job still changes in one write, and only for someone who may write its parameter.
const (
	// largestParameter is the most bytes that a parameter holds.
	largestParameter = 8 << 10
	// referencePrefix starts the value of such a parameter. No valid job starts so.
	referencePrefix = "stored_in_ledger: "
	textPartition   = "jobtexts"
)

func referenceTo(text []byte) string {
	return fmt.Sprintf("%s%x", referencePrefix, sha256.Sum256(text))
}

// entryOf returns the entry that a parameter's value refers to. It has no Version if there is none.
func (s Store) entryOf(ctx context.Context, name, value string) (store.Entry, error) {
	digest, isReference := strings.CutPrefix(value, referencePrefix)
	if !isReference {
		return store.Entry{}, nil
	}
	return s.entries.Get(ctx, textPartition, name+"#"+digest)
}

// textOf returns the job that a parameter's value stands for. If its entry is lost or altered it returns the value,
// which fails to parse, so that only this job stops.
func (s Store) textOf(ctx context.Context, name, value string) ([]byte, error) {
	for strings.HasPrefix(value, referencePrefix) {
		entry, err := s.entryOf(ctx, name, value)
		if err != nil || referenceTo(entry.Body) == value {
			return entry.Body, err
		}
		// The job may have been replaced since its parameter was read.
		current, err := s.value(ctx, name)
		if err != nil {
			return nil, err
		}
		if current == value {
			break
		}
		value = current
	}
	return []byte(value), nil
}

// putText returns the value for a job's parameter, after storing a large job in the ledger.
func (s Store) putText(ctx context.Context, name string, text []byte) (string, error) {
	if len(text) <= largestParameter {
		return string(text), nil
	}
	value := referenceTo(text)
	last, err := s.entryOf(ctx, name, value)
	if err != nil {
		return "", err
	}
	next := store.Entry{Partition: last.Partition, Key: last.Key, Version: rand.Text(), Body: text}
	return value, s.entries.CompareAndSwap(ctx, next, last.Version)
}

// removeText deletes the entry, if any, that a parameter's former value referred to.
func (s Store) removeText(ctx context.Context, name, value string) error {
	entry, err := s.entryOf(ctx, name, value)
	if err != nil || entry.Version == "" {
		return err
	}
	return s.entries.CompareAndSwap(ctx, store.Entry{Partition: entry.Partition, Key: entry.Key}, entry.Version)
}
