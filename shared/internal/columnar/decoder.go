package columnar

import (
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"sluice/shared/record"
)

var errDamaged = errors.New("a compressed block is damaged")

// Decoder decompresses blocks, one at a time and in any order.
type Decoder struct {
	Layout Layout

	columns []byte
}

// Decompress returns a new copy of a block's data.
func (d *Decoder) Decompress(block []byte) ([]byte, error) {
	if len(block) < hashSize+headerSize || binary.LittleEndian.Uint64(block) != xxh3.Hash(block[hashSize:]) {
		return nil, errDamaged
	}
	var h header
	if _, err := binary.Decode(block[hashSize:], binary.LittleEndian, &h); err != nil {
		return nil, err
	}
	data, err := d.decode(h, block[hashSize+headerSize:])
	if err != nil {
		return nil, err
	}
	if xxh3.Hash(data) != h.DataHash {
		return nil, errDamaged
	}
	return data, nil
}

func (d *Decoder) decode(h header, frames []byte) (data []byte, err error) {
	if h.ColumnsSize == 0 {
		return decompress(nil, frames, int(h.DataSize))
	}
	d.columns, err = decompress(d.columns, frames, int(h.ColumnsSize))
	if err != nil {
		return nil, err
	}
	data = make([]byte, 0, h.DataSize+record.WordSize) // a Layout may copy whole words
	return d.Layout.Join(data, cutColumns(record.UnsafeString(d.columns))), nil
}
