package fuzzy

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

// segmentBytes builds a segment of records, whose columns are separated by |.
func segmentBytes(t testing.TB, records []string, partitionOf func(document int) string) []byte {
	t.Helper()
	b := NewBuilder(strings.Count(records[0], "|")+1, len(records))
	for n, record := range records {
		b.Add(strings.Split(record, "|"), partitionOf(n))
	}
	var out bytes.Buffer
	if _, err := b.WriteTo(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func noPartition(int) string { return "" }

func openIndex(t testing.TB, files ...[]byte) *Index {
	t.Helper()
	var segments []*Segment
	for _, file := range files {
		segment, err := Open(file)
		if err != nil {
			t.Fatal(err)
		}
		segments = append(segments, segment)
	}
	x, err := NewIndex([]float64{2, 1}[:len(segments[0].columns)], segments...)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func decide(hits []Hit) Result {
	var scores []float64
	for _, hit := range hits {
		scores = append(scores, hit.Score)
	}
	result, _ := DefaultThresholds().Decide(scores)
	return result
}

// inventedNames returns company names whose words follow Zipf's law, as real ones do.
func inventedNames(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		fields := strings.Split(choices, ",")
		return fields[random.IntN(len(fields))]
	}
	words := make([]string, count/4)
	for n := range words {
		for range 2 + random.IntN(2) {
			words[n] += pick("b,ch,d,f,gr,j,k,l,m,n,pl,r,s,t,v,z") + pick("a,e,i,o,u") + pick(",,k,m,n,t")
		}
	}
	zipf := rand.NewZipf(random, 1.01, 20, uint64(len(words)-1))
	names := make([]string, count)
	for n := range names {
		names[n] = words[zipf.Uint64()] + " " + words[zipf.Uint64()] + pick(" , , Transport , Energy , Media ") +
			pick("AG,Ltd,Oy,SpA")
	}
	return names
}

func mistyped(name string) string { return name[:2] + "q" + name[3:] }
