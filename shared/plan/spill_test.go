package plan

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"sluice/shared/record"
)

func TestSpillKeepsEachKeyInOnePartitionAndInOrder(t *testing.T) {
	const keys, entries = 5000, 30_000
	entryFor := func(number int) entry {
		size := 700
		if number%1000 == 0 {
			size = 3 * blockSize
		}
		text := record.Item(strings.Repeat(string(rune('a'+number%26)), size))
		return entry{key: fmt.Sprint(number % keys), op: op(number % 5), part: number % 3, number: number, ordinal: number + 1, item: text, expected: text[:number%9]}
	}
	dir := t.TempDir()
	s := newSpill(dir, false)
	for number := range entries {
		if err := s.add(new(entryFor(number))); err != nil {
			t.Fatal(err)
		}
	}
	found, homes := 0, map[string]int{}
	for partition := range partitions {
		part := s.partitions[partition]
		if len(part.blocks) == 0 || cap(part.tail) > 2*blockSize {
			t.Errorf("partition %d has %d blocks on disk and a buffer of %d bytes", partition, len(part.blocks), cap(part.tail))
		}
		last := -1
		err := s.each(partition, func(e entry) error {
			home, seen := homes[e.key]
			if seen && home != partition || e.number <= last || e != entryFor(e.number) {
				return fmt.Errorf("entry %d is altered or out of place in partition %d", e.number, partition)
			}
			found++
			last = e.number
			homes[e.key] = partition
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		s.release(partition)
	}
	left, _ := os.ReadDir(dir)
	if len(left) != 1 {
		t.Errorf("the files %v are there, and only the last is needed", left)
	}
	s.close()
	left, _ = os.ReadDir(dir)
	if found != entries || len(left) > 0 {
		t.Errorf("got %d of %d entries back, and the files %v were left", found, entries, left)
	}
}
