package fuzzy

import (
	"bytes"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"
	"testing"
)

func sampleSegment(t *testing.T) []byte {
	t.Helper()
	records := []string{"Möller & Söhne G.m.b.H.|Hauptstraße 5", "Tervo Société Anonyme|47th Street", "東京 J.K. S.A.|"}
	return segmentBytes(t, records, strconv.Itoa)
}

func TestAnyDamageIsAnError(t *testing.T) {
	whole := sampleSegment(t)
	damaged := [][]byte{append(slices.Clone(whole), 0)}
	for at := range whole {
		damaged = append(damaged, whole[:at])
		for bit := range 8 {
			flipped := slices.Clone(whole)
			flipped[at] ^= 1 << bit
			damaged = append(damaged, flipped)
		}
	}
	for _, data := range damaged {
		if _, err := Open(data); !errors.Is(err, ErrUnreadable) {
			t.Fatalf("got %v for %x", err, data)
		}
	}
}

func TestAnEmptySegmentHasNoHits(t *testing.T) {
	var file bytes.Buffer
	if _, err := NewBuilder(1).WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	hits := openIndex(t, file.Bytes()).Query([]string{"Okker"}).Search(Search{})
	if len(hits) > 0 {
		t.Errorf("got %v", hits)
	}
}

func TestOtherBytesNeedAnotherFormat(t *testing.T) {
	checksums := map[int]uint32{1: 0x2b53ecfd}
	got := crc32.ChecksumIEEE(sampleSegment(t))
	if got != checksums[Format] {
		t.Errorf("segments have changed, to checksum %#x: raise Format, so that stored ones are built again", got)
	}
}
