package fuzzy

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// packed is a read-only array of integers, each stored in as many bits as the largest needs.
// It is hand-written because it must be read in place, from a mapped file.
type packed struct {
	data   []byte
	width  int
	length int
}

// A packed array is its length (4 bytes), its width (1 byte), its bits, and padding that lets at load 8 bytes anywhere.
const (
	packedHeader  = 5
	packedPadding = 8
)

// integers writes a section with a packed array, a piece at a time.
func (w *sectionWriter) integers(values []uint32) {
	var anyBits uint32
	for _, value := range values {
		anyBits |= value
	}
	width := bits.Len32(anyBits)
	w.length(packedSize(len(values), width))
	piece := binary.LittleEndian.AppendUint32(nil, uint32(len(values)))
	piece = append(piece, byte(width))

	var pending uint64
	pendingBits := 0
	for some := range slices.Chunk(values, 1<<14) {
		for _, value := range some {
			pending |= uint64(value) << pendingBits
			pendingBits += width
			if pendingBits >= 32 {
				piece = binary.LittleEndian.AppendUint32(piece, uint32(pending))
				pending >>= 32
				pendingBits -= 32
			}
		}
		w.write(piece)
		piece = piece[:0]
	}
	piece = binary.LittleEndian.AppendUint64(piece, pending)
	w.write(append(piece, make([]byte, pendingBits/8)...))
}

func packedSize(length, width int) int { return packedHeader + length*width/8 + packedPadding }

func unpack(data []byte) (packed, bool) {
	if len(data) < packedHeader {
		return packed{}, false
	}
	p := packed{data: data[packedHeader:], width: int(data[4]), length: int(binary.LittleEndian.Uint32(data))}
	return p, p.width <= 32 && len(data) == packedSize(p.length, p.width)
}

func (p *packed) at(i int) int {
	bit := uint(i * p.width)
	return int(binary.LittleEndian.Uint64(p.data[bit/8:]) >> (bit % 8) & (1<<uint(p.width) - 1))
}

// search returns the first position in within, where the values ascend, whose value is at least value.
func (p *packed) search(within interval, value int) int {
	for within.start < within.end {
		middle := (within.start + within.end) / 2
		if p.at(middle) < value {
			within.start = middle + 1
		} else {
			within.end = middle
		}
	}
	return within.start
}

// interval is the positions from start up to, but not including, end.
type interval struct{ start, end int }

func (i interval) len() int { return i.end - i.start }

// lists is a read-only list of lists of integers, stored end to end.
type lists struct {
	starts packed // one more than there are lists
	items  packed
}

func (l *lists) len() int { return l.starts.length - 1 }

// bounds returns where list n is in items.
func (l *lists) bounds(n int) interval {
	return interval{start: l.starts.at(n), end: l.starts.at(n + 1)}
}

// groupItems builds count lists by a counting sort. It calls each twice, which must add the same items both times.
func groupItems(count int, each func(add func(list, item uint32))) (starts, items []uint32) {
	// Shifted by one, each list's start serves as the place of its next item, and ends as the start of the next list.
	starts = make([]uint32, count+2)
	each(func(list, _ uint32) { starts[list+2]++ })
	for n := range count {
		starts[n+2] += starts[n+1]
	}
	items = make([]uint32, starts[count+1])
	each(func(list, item uint32) {
		items[starts[list+1]] = item
		starts[list+1]++
	})
	return starts[:count+1], items
}
