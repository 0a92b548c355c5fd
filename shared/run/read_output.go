package run

import (
	"bufio"
	"context"
	"io"
	"os"

	"sluice/shared/format"
)

// maxSavedOutput bounds the temporary storage of Read, whose output can be many times the size of its file.
const maxSavedOutput = 512 << 20

// savedOutput keeps the first encoded records until their file has passed its checks, which spares converting them twice.
type savedOutput struct {
	file    *os.File
	writer  *bufio.Writer
	records int
	// room is how many more bytes it takes.
	room int
}

// newSavedOutput makes a file in dir, which the caller removes.
func newSavedOutput(dir string, room int) (*savedOutput, error) {
	file, err := os.CreateTemp(dir, "output-")
	if err != nil {
		return nil, err
	}
	return &savedOutput{file: file, writer: bufio.NewWriterSize(file, 256<<10), room: room}, nil
}

func (s *savedOutput) isFull() bool { return s.room <= 0 }

func (s *savedOutput) add(encoded []byte) error {
	s.records++
	s.room -= len(encoded)
	_, err := s.writer.Write(encoded)
	return err
}

func (s *savedOutput) copyTo(ctx context.Context, out io.Writer) error {
	if err := s.writer.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(out, format.Cancellable(ctx, s.file))
	return err
}
