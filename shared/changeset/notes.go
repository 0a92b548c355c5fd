package changeset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/klauspost/compress/gzip"

	"sluice/shared/scratch"
	"sluice/shared/store"
)

// NoteKind is why a row was not stored.
type NoteKind string

// The kinds of note.
const (
	Rejected NoteKind = "rejected"
	Skipped  NoteKind = "skipped"
	LeftOut  NoteKind = "left out"
	// PartlySkipped is a row that counts as updated, though some of its values stay as others have set them.
	PartlySkipped NoteKind = "partly skipped"
)

// Note accounts for a row that was neither stored in full nor found unchanged.
type Note struct {
	Kind   NoteKind `json:"fate"`
	Place  string   `json:"place"`
	Reason string   `json:"reason"`
	Key    string   `json:"key,omitempty"`
	Cells  []string `json:"cells,omitempty"`
	// Columns name the first Cells. Format 1 has none.
	Columns []string `json:"columns,omitempty"`
}

func (n Note) String() string { return n.Place + ": " + n.Reason }

// NoteWriter writes notes to a temporary file in Dir, as gzipped JSON Lines. It must be closed.
type NoteWriter struct {
	Dir string

	file       *os.File
	compressor *gzip.Writer
	encoder    *json.Encoder
}

// Add adds a note.
func (w *NoteWriter) Add(note Note) error {
	if w.file == nil {
		file, err := os.CreateTemp(w.Dir, "notes-")
		if err != nil {
			return err
		}
		w.file = file
		w.compressor, _ = gzip.NewWriterLevel(file, gzip.BestSpeed)
		w.encoder = json.NewEncoder(w.compressor)
	}
	return w.encoder.Encode(note)
}

// Empty reports whether no note has been added.
func (w *NoteWriter) Empty() bool { return w.file == nil }

// Save stores the notes, of which there must be some, under that name.
func (w *NoteWriter) Save(ctx context.Context, blobs store.Blobs, name string) error {
	if err := w.compressor.Close(); err != nil {
		return err
	}
	return store.PutFile(ctx, blobs, name, w.file.Name())
}

// Close removes the temporary file.
func (w *NoteWriter) Close() { scratch.Discard(w.file) }

// Notes yields the notes stored under that name.
func Notes(ctx context.Context, blobs store.Blobs, name string) iter.Seq2[Note, error] {
	return func(yield func(Note, error) bool) {
		if err := eachNote(ctx, blobs, name, yield); err != nil {
			yield(Note{}, fmt.Errorf("read %s: %w", name, err))
		}
	}
}

func eachNote(ctx context.Context, blobs store.Blobs, name string, yield func(Note, error) bool) error {
	body, err := blobs.Open(ctx, name, 0, -1)
	if err != nil {
		return err
	}
	defer body.Close()
	lines, err := gzip.NewReader(body)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(lines)
	for {
		var note Note
		err := decoder.Decode(&note)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || !yield(note, nil) {
			return err
		}
	}
}
