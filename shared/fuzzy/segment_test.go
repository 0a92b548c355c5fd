package fuzzy

import (
	"bytes"
	"hash/crc32"
	"strconv"
	"testing"
)

func sampleSegment(t *testing.T) []byte {
	t.Helper()
	records := []string{"Möller & Söhne G.m.b.H.|Hauptstraße 5", "Tervo Société Anonyme|47th Street", "東京 J.K. S.A.|", "Horn GmbH & Co. KG|DE 811 111 111"}
	return segmentBytes(t, records, strconv.Itoa)
}

func TestACutSegmentIsAnError(t *testing.T) {
	whole := sampleSegment(t)
	for length := range whole {
		segment, err := Open(whole[:length])
		if err == nil {
			_, err = NewIndex([]float64{1, 1}, segment)
		}
		if err == nil {
			t.Fatalf("%d of %d bytes were opened", length, len(whole))
		}
	}
}

func TestAnEmptySegmentHasNoHits(t *testing.T) {
	var file bytes.Buffer
	if _, err := NewBuilder(1, 0).WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	hits := openIndex(t, file.Bytes()).Query([]string{"Okker"}).Search(Search{})
	if len(hits) > 0 {
		t.Errorf("got %v", hits)
	}
}

func TestOtherBytesNeedAnotherFormat(t *testing.T) {
	checksums := map[int]uint32{5: 0x62ade765}
	got := crc32.ChecksumIEEE(sampleSegment(t))
	if got != checksums[Format] {
		t.Errorf("segments have changed, to checksum %#x: raise Format, so that stored ones are built again", got)
	}
}
