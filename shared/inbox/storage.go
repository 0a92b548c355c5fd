package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"sluice/shared/fault"
	"sluice/shared/source"
)

// storage is a job's source as a pass uses it. Its paths are valid UTF-8, as the ledger's JSON needs:
// a byte that is not, as in a Latin-1 name, is written like %FC.
type storage struct {
	source.Source
	// rawPaths are the source's own, for the files whose paths have been rewritten.
	rawPaths map[string]string
}

func newStorage(from source.Source) *storage {
	return &storage{Source: from, rawPaths: map[string]string{}}
}

func (s *storage) List(ctx context.Context, pattern string) ([]source.File, error) {
	files, err := s.Source.List(ctx, pattern)
	for i, file := range files {
		if !utf8.ValidString(file.Path) {
			files[i].Path = escapeInvalid(file.Path)
			s.rawPaths[files[i].Path] = file.Path
		}
	}
	return files, err
}

func escapeInvalid(raw string) string {
	var escaped strings.Builder
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&escaped, "%%%02X", raw[0])
		} else {
			escaped.WriteString(raw[:size])
		}
		raw = raw[size:]
	}
	return escaped.String()
}

func (s *storage) raw(file source.File) source.File {
	file.Path = cmp.Or(s.rawPaths[file.Path], file.Path)
	return file
}

// Fetch refuses an archived file, so that it does not block the files after it.
func (s *storage) Fetch(ctx context.Context, file source.File, into *os.File) error {
	err := s.Source.Fetch(ctx, s.raw(file), into)
	if errors.Is(err, source.ErrUnreadable) {
		return fault.Refusalf("%w", err)
	}
	return err
}

func (s *storage) Delete(ctx context.Context, file source.File) error {
	return s.Source.Delete(ctx, s.raw(file))
}

func (s *storage) Move(ctx context.Context, file source.File, folder string) error {
	return s.Source.Move(ctx, s.raw(file), folder)
}
