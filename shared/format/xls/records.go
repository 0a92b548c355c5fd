package xls

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"sluice/shared/format/internal/spreadsheet"
)

// The kinds of record that are read, named as in [MS-XLS].
const (
	kindFormula      = 0x0006
	kindEOF          = 0x000A
	kindDate1904     = 0x0022
	kindFilePass     = 0x002F
	kindContinue     = 0x003C
	kindWindow1      = 0x003D
	kindCodePage     = 0x0042
	kindWriteAccess  = 0x005C
	kindBoundSheet   = 0x0085
	kindMulRK        = 0x00BD
	kindRString      = 0x00D6
	kindXF           = 0x00E0
	kindMergeCells   = 0x00E5
	kindSST          = 0x00FC
	kindLabelSST     = 0x00FD
	kindNumber       = 0x0203
	kindLabel        = 0x0204
	kindBoolErr      = 0x0205
	kindFormulaBIFF3 = 0x0206
	kindString       = 0x0207
	kindArray        = 0x0221
	kindTable        = 0x0236
	kindRK           = 0x027E
	kindFormulaBIFF4 = 0x0406
	kindFormat       = 0x041E
	kindShrFmla      = 0x04BC
	kindBOF          = 0x0809

	// The cells of BIFF2 have the kinds from the first of these to the last.
	kindIntegerBIFF2 = 0x0002
	kindBoolErrBIFF2 = 0x0005
)

const (
	headerSize = 4
	// A reader takes a large block where it reads on in order, and a small one where it has jumped.
	largeBlock = 128 << 10
	smallBlock = 256
)

var le = binary.LittleEndian

// records reads the records of a workbook's stream, each a kind and some data.
// After an error it gives no more records and only zeros as data, so check err last.
type records struct {
	ctx    context.Context
	stream *io.SectionReader
	err    error

	kind uint16
	// data is what is unread of the latest record.
	data []byte
	// start and end are the latest record's offsets. Setting end moves the reader.
	start, end int64

	block   []byte
	blockAt int64
}

func (r *records) stop(err error) {
	if r.err == nil {
		r.err = err
	}
}

// next moves to the next record. Each substream closes with a record, so the stream's end is an error.
func (r *records) next() bool {
	header := r.bytesAt(r.end, headerSize)
	if r.err != nil {
		return false
	}
	r.kind = le.Uint16(header)
	size := int(le.Uint16(header[2:]))
	r.start = r.end
	r.end += int64(headerSize + size)
	r.data = r.bytesAt(r.start+headerSize, size)
	return r.err == nil
}

// nextIf moves to the next record only if it is of that kind.
func (r *records) nextIf(kind uint16) bool {
	header := r.bytesAt(r.end, headerSize)
	return r.err == nil && le.Uint16(header) == kind && r.next()
}

// bytesAt returns a part of the stream, which is valid until the next call.
func (r *records) bytesAt(offset int64, size int) []byte {
	from := offset - r.blockAt
	if from >= 0 && from+int64(size) <= int64(len(r.block)) {
		return r.block[from : from+int64(size)]
	}
	wanted := max(size, smallBlock)
	if from >= 0 && from <= int64(len(r.block)) {
		wanted = max(wanted, min(2*len(r.block), largeBlock))
	}
	if cap(r.block) < wanted {
		r.block = make([]byte, wanted)
	}
	r.stop(r.ctx.Err())
	n, err := r.stream.ReadAt(r.block[:wanted], offset)
	r.block = r.block[:n]
	r.blockAt = offset
	if err != nil && !errors.Is(err, io.EOF) {
		r.stop(err)
	}
	if n < size {
		r.stop(spreadsheet.Damaged("it is cut short"))
		return nil
	}
	return r.block[:size]
}

// take returns the record's next bytes.
func (r *records) take(size int) []byte {
	if size > len(r.data) {
		r.stop(spreadsheet.Damaged("its record of kind %#x at byte %d is too short", r.kind, r.start))
		r.data = nil
		return make([]byte, size)
	}
	taken := r.data[:size]
	r.data = r.data[size:]
	return taken
}

func (r *records) uint8() int  { return int(r.take(1)[0]) }
func (r *records) uint16() int { return int(le.Uint16(r.take(2))) }
func (r *records) uint32() int { return int(le.Uint32(r.take(4))) }

// hasMore reports whether the record has data left. It moves on to a Continue record if it must.
func (r *records) hasMore() bool {
	for len(r.data) == 0 {
		if !r.nextIf(kindContinue) {
			return false
		}
	}
	return r.err == nil
}

// skip passes over data that may run on through Continue records.
func (r *records) skip(size int) {
	for size > len(r.data) {
		size -= len(r.data)
		r.data = nil
		if !r.hasMore() {
			break
		}
	}
	r.take(min(size, len(r.data)+1))
}
