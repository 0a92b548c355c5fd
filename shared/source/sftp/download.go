package sftp

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"sluice/shared/source"
	"sluice/shared/source/filetree"
)

// readPattern is how many reads a download has in flight, and how large each is.
type readPattern struct{ requests, chunk int64 }

var (
	// pipelined fills SSH's 2 MB window with the largest reads that every server must take.
	pipelined = readPattern{requests: 64, chunk: 32 << 10}
	// sequential is for servers that fail reads which are large or out of order.
	sequential = readPattern{requests: 1, chunk: 16 << 10}
)

// download copies one version of a file. It does not use the library's
// concurrent reads, which skip data without an error when a server answers short.
type download struct {
	file source.File
	into *os.File
	// done is how much of the file's start has been written.
	done int64
}

func (d *download) run(c *connection) error {
	err := d.resume(c, pipelined)
	if err != nil && !errors.Is(err, source.ErrChanged) {
		err = d.resume(c, sequential)
	}
	return err
}

func (d *download) resume(c *connection, p readPattern) error {
	at, err := filetree.Locate(c, d.file)
	if err != nil {
		return err
	}
	remote, err := c.Open(at)
	if err != nil {
		return err
	}
	defer remote.Close()
	copyErr := d.copy(remote, p)
	if err := filetree.Verify(c, at, remote, d.file); err != nil {
		return err
	}
	return copyErr
}

func (d *download) copy(remote io.ReaderAt, p readPattern) error {
	var (
		mu      sync.Mutex
		next    = d.done
		failure error
		workers sync.WaitGroup
	)
	// Chunks are taken in order, so all is written below the first one that fails.
	d.done = d.file.Size
	take := func(previous int64, err error) (offset int64, ok bool) {
		mu.Lock()
		defer mu.Unlock()
		if err != nil && previous <= d.done {
			d.done, failure = previous, err
		}
		offset, next = next, next+p.chunk
		return offset, failure == nil && offset <= d.file.Size
	}
	for range min(p.requests, d.file.Size/p.chunk+1) {
		workers.Go(func() {
			buffer := make([]byte, p.chunk)
			for offset, ok := take(0, nil); ok; {
				offset, ok = take(offset, d.copyChunk(remote, buffer, offset))
			}
		})
	}
	workers.Wait()
	return failure
}

// copyChunk reads past the listed end too, to prove that the file stops there.
func (d *download) copyChunk(remote io.ReaderAt, buffer []byte, offset int64) error {
	// For one packet's worth, ReadAt asks again until it has all or the file ends.
	n, err := remote.ReadAt(buffer, offset)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is the connection's, not the file's
		return err
	}
	expected := min(int64(len(buffer)), d.file.Size-offset)
	if int64(n) != expected {
		return fmt.Errorf("the server lists %d bytes, but sent %d at offset %d instead of %d; "+
			"it may be converting the file", d.file.Size, n, offset, expected)
	}
	_, err = d.into.WriteAt(buffer[:n], offset)
	return err
}
