package profile

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"testing"
)

func TestHashSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	hashes := []uint64{0}
	for range 3000 {
		hashes = append(hashes, random.Uint64())
	}
	var set hashSet
	want := map[uint64]bool{}
	for level := range 5 {
		for range 5000 {
			hash := hashes[random.IntN(len(hashes))]
			if set.add(hash) == want[hash] {
				t.Fatalf("%x was there: %t, but add said otherwise", hash, want[hash])
			}
			want[hash] = true
		}
		set.keepLevel(level)
		maps.DeleteFunc(want, func(hash uint64, _ bool) bool { return bits.TrailingZeros64(hash) < level })
		if set.count != len(want) {
			t.Fatalf("at level %d: %d hashes, wanted %d", level, set.count, len(want))
		}
	}
}
