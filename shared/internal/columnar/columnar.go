// Package columnar compresses blocks of rows column by column. A column's values are more alike than a row's,
// so that takes less room, and usually less time.
//
// A block is the XXH3 hash of the rest of it, a header, and zstd frames. The frames hold either the data as it is,
// or the number of columns, the length of each, and the columns. Fixed-size numbers are little-endian.
package columnar

import (
	"encoding/binary"

	"sluice/shared/record"
)

// Layout knows where the values are in one kind of data. It is part of the stored format of that data.
type Layout interface {
	// Split deals data out to empty columns.
	Split(data string, into *Columns)
	// Join appends the data that Split was given. It may change columns.
	Join(out []byte, columns []string) []byte
}

// Columns are numbered from 0.
type Columns struct{ contents [][]byte }

// At returns a column, and adds it if need be. The pointer is good until the next call.
func (c *Columns) At(index int) *[]byte {
	for index >= len(c.contents) {
		c.contents = append(c.contents, nil)
	}
	return &c.contents[index]
}

// reset keeps only the buffers that were well used, or data that moves between columns would leave a large one in each.
func (c *Columns) reset() {
	for i, column := range c.contents {
		c.contents[i] = column[:0]
		if cap(column) > 4*len(column) {
			c.contents[i] = nil
		}
	}
}

type header struct {
	// DataHash shows that the very bytes have come back, whatever the Layout has done.
	DataHash uint64
	// ColumnsSize is how many bytes the frames hold, or zero if they hold the data as it is.
	DataSize, ColumnsSize uint32
}

const hashSize, headerSize = 8, 16

func appendLengths(out []byte, columns [][]byte) []byte {
	out = binary.AppendUvarint(out, uint64(len(columns)))
	for _, column := range columns {
		out = binary.AppendUvarint(out, uint64(len(column)))
	}
	return out
}

func cutColumns(content string) []string {
	count, content := record.CutUvarint(content)
	lengths := make([]int, count)
	for i := range lengths {
		lengths[i], content = record.CutUvarint(content)
	}
	columns := make([]string, count)
	for i, length := range lengths {
		columns[i], content = content[:length], content[length:]
	}
	return columns
}
