package spreadsheet

import (
	"context"
	"errors"
	"io"
	"os"

	"sluice/shared/format"
)

// OpenCopy copies content to a temporary file and returns the document that open makes of it.
// It serves formats that keep all sheets in one stream, where each sheet is then read from its own offset.
func OpenCopy(ctx context.Context, content io.Reader, tempDir string,
	open func(*io.SectionReader) (*format.Document, error),
) (*format.Document, error) {
	file, err := os.CreateTemp(tempDir, "sheets-")
	if err != nil {
		return nil, err
	}
	remove := func() error { return errors.Join(file.Close(), os.Remove(file.Name())) }
	size, err := io.Copy(file, format.Cancellable(ctx, content))
	if err != nil {
		return nil, errors.Join(format.AsRefusal(err, "the workbook is cut short or damaged; send it again"), remove())
	}
	document, err := open(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, errors.Join(err, remove())
	}
	closeParser := document.Close
	document.Close = func() error {
		if closeParser == nil {
			return remove()
		}
		return errors.Join(closeParser(), remove())
	}
	return document, nil
}
