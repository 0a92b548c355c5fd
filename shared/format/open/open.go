// Package open unwraps a file and hands it to the parser of its format.
// To add a format, write its package and give it an entry in registry.go.
package open

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"sluice/shared/format"
	"sluice/shared/format/fixed"
	"sluice/shared/format/pgp"
)

// Options say how to read a file. The first group are the job's settings of the same names.
type Options struct {
	// Format is a name in the registry. If it is empty, the file's extension gives the format.
	Format        string
	Encoding      string
	Delimiter     string
	Quote         *string
	Escape        string
	FillShortRows bool
	RecordPath    string
	ZipMember     string
	HeaderRow     *int
	Trailer       string

	// Positions are the columns of fixed width.
	Positions []fixed.Column
	// Enclosing are the names, such as ../id, of the values around a JSON or XML record that become its columns.
	Enclosing []string
	PGP       pgp.Secrets
	TempDir   string
	// MaxBytes limits the file's size when unpacked. Zero is no limit.
	MaxBytes int64
}

// File is an opened file.
type File struct {
	*format.Document
	// UnpackedBytes is its size without its wrappers, and without the format's own compression.
	UnpackedBytes int64
	// StatedRows is how many records it says that it has, or 0 if its format does not say.
	StatedRows int
}

// Document opens the file at filePath. The name is the one that the file arrived under,
// whose extensions tell its format. The caller closes the document.
func Document(ctx context.Context, filePath, name string, options Options) (*File, error) {
	file, err := os.Open(filePath)
	if err != nil {
		return nil, err
	}
	current := &layer{file: file, name: name}
	document, err := current.open(ctx, options)
	if err != nil {
		return nil, errors.Join(err, current.close())
	}
	closeParser := document.Close
	document.Close = func() error { return errors.Join(closeParser(), current.close()) }
	return document, nil
}

// layer is the file, or what is left of it once some wrappers are off.
type layer struct {
	file      *os.File
	name      string
	temporary bool
	// isVerified says that one of pgp_signers has signed the content, or a wrapper around it.
	isVerified bool
	content    *io.SectionReader
	head       []byte
}

func (l *layer) open(ctx context.Context, options Options) (*File, error) {
	if err := l.unwrap(ctx, options); err != nil {
		return nil, err
	}
	chosen, err := l.chooseFormat(options.Format)
	if err != nil {
		return nil, err
	}
	opened, err := chosen.open(ctx, l.content, options)
	if err != nil {
		return nil, err
	}
	opened.UnpackedBytes = max(opened.UnpackedBytes, l.content.Size())
	return &opened, nil
}

func (l *layer) close() error {
	err := l.file.Close()
	if l.temporary {
		err = errors.Join(err, os.Remove(l.file.Name()))
	}
	return err
}

func (l *layer) readHead() error {
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	l.content = io.NewSectionReader(l.file, 0, info.Size())
	l.head, err = readHead(l.content)
	return err
}

// startsWith is false for an empty magic.
func (l *layer) startsWith(magic string) bool {
	return magic != "" && bytes.HasPrefix(l.head, []byte(magic))
}

func (l *layer) extension() string { return extensionOf(l.name) }

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }
