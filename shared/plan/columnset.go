package plan

import (
	"bytes"

	"sluice/shared/record"
)

// columnSet has a bit for each index of a column.
type columnSet string

func columnSetOf(indexes []int) columnSet {
	var bits []byte
	for _, i := range indexes {
		for len(bits) <= i/8 {
			bits = append(bits, 0)
		}
		bits[i/8] |= 1 << (i % 8)
	}
	return columnSet(bits)
}

// firstColumns returns the set of the indexes below count.
func firstColumns(count int) columnSet {
	bits := bytes.Repeat([]byte{0xff}, count/8)
	if count%8 > 0 {
		bits = append(bits, 1<<(count%8)-1)
	}
	return columnSet(bits)
}

// except returns the set without those of its indexes.
func (s columnSet) except(indexes []int) columnSet {
	bits := []byte(s)
	for _, i := range indexes {
		bits[i/8] &^= 1 << (i % 8)
	}
	return columnSet(record.UnsafeString(bytes.TrimRight(bits, "\x00")))
}

func (s columnSet) has(i int) bool { return i/8 < len(s) && s[i/8]&(1<<(i%8)) != 0 }

func (s columnSet) intersect(other columnSet) columnSet {
	bits := make([]byte, min(len(s), len(other)))
	for i := range bits {
		bits[i] = s[i] & other[i]
	}
	return columnSet(bits)
}

func (s columnSet) union(other columnSet) columnSet {
	if s == other {
		return s
	}
	bits := make([]byte, max(len(s), len(other)))
	copy(bits, s)
	for i := range len(other) {
		bits[i] |= other[i]
	}
	return columnSet(bits)
}

func (s columnSet) without(other columnSet) columnSet {
	bits := []byte(s)
	for i := range min(len(s), len(other)) {
		bits[i] &^= other[i]
	}
	return columnSet(bits)
}
