package plan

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
