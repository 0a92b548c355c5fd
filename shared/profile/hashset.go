package profile

import "math/bits"

// hashSet is a set of hashes, by open addressing. A lookup touches one cache line where a map's touches several,
// which counts in a wide table, whose sets do not fit in the CPU's cache.
type hashSet struct {
	// slots are a power of two in number, and at most three quarters full. An empty one is zero.
	slots []uint64
	count int
}

// add reports whether the hash is new.
func (s *hashSet) add(hash uint64) bool {
	const minSlots = 8
	if 4*s.count >= 3*len(s.slots) {
		s.rebuild(max(2*len(s.slots), minSlots), 0)
	}
	hash |= 1 << 63 // so that it is not zero
	mask := uint64(len(s.slots) - 1)
	// The low bits would not do, since sampling leaves them zero.
	for at := hash >> 32 & mask; ; at = (at + 1) & mask {
		switch s.slots[at] {
		case hash:
			return false
		case 0:
			s.slots[at] = hash
			s.count++
			return true
		}
	}
}

// keepLevel drops the hashes that end in fewer zero bits than that.
func (s *hashSet) keepLevel(level int) { s.rebuild(len(s.slots), level) }

func (s *hashSet) rebuild(slots, level int) {
	old := s.slots
	*s = hashSet{slots: make([]uint64, slots)}
	for _, hash := range old {
		if hash != 0 && bits.TrailingZeros64(hash) >= level {
			s.add(hash)
		}
	}
}
