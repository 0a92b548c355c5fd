package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"sluice/shared/fault"
)

// Stream reads file from its start, until ctx is done. It leaves file's own position alone.
func Stream(ctx context.Context, file *io.SectionReader) io.Reader {
	return Cancellable(ctx, io.NewSectionReader(file, 0, file.Size()))
}

// Cancellable returns a reader that fails once ctx is done.
func Cancellable(ctx context.Context, r io.Reader) io.Reader { return cancellable{ctx: ctx, r: r} }

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// IsDecodingError reports whether err is a decoder's complaint about the bytes that it read:
// not an error of the disk or the context, and not yet a refusal or a settings fault.
func IsDecodingError(err error) bool {
	if err == nil || fault.IsRefusal(err) || fault.IsSettings(err) {
		return false
	}
	_, ofDisk := errors.AsType[*fs.PathError](err)
	return !ofDisk && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}

// AsRefusal turns a decoding error into a refusal that starts with the given words. Any other error stays as it is.
func AsRefusal(err error, words string, args ...any) error {
	if !IsDecodingError(err) {
		return err
	}
	return fault.Refusalf("%s: %w", fmt.Sprintf(words, args...), err)
}

// RowTooLarge refuses the row at place for passing MaxRowSize.
func RowTooLarge(place string, number int) error {
	return fault.Refusalf("%s %d: the row is larger than the limit of %d MB; shorten it, or check that the file is in the expected format",
		place, number, MaxRowSize>>20)
}

// TooManyColumns refuses the row at place for passing MaxColumns.
func TooManyColumns(place string, number int) error {
	return fault.Refusalf("%s %d: there are more than the limit of %d columns; export fewer", place, number, MaxColumns)
}

// TooLarge refuses a file that unpacks to more than limit bytes.
func TooLarge(limit int64) error {
	return fault.Refusalf("the file is larger than the limit of %d bytes when unpacked; split it into smaller files", limit)
}
