package fuzzy

import (
	"io"
	"slices"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestSearchDecidesAsScoringEveryRecordDoes(t *testing.T) {
	names := inventedNames(1500)
	x := openIndex(t, segmentBytes(t, names, noPartition))
	for _, name := range names[:60] {
		q := x.Query([]string{mistyped(name)})
		var scores []float64
		for _, record := range names {
			scores = append(scores, q.Score([]string{record}))
		}
		slices.Sort(scores)
		slices.Reverse(scores)
		want, _ := DefaultThresholds().Decide(scores)
		hits := q.Search(Search{})
		if decide(hits) != want || want != None && hits[0].Score != scores[0] {
			t.Errorf("%s: got %v, want %s of %v", name, hits, want, scores[:2])
		}
	}
}

func TestABaseAndADeltaScoreAsOneSegment(t *testing.T) {
	const inBase = 900
	names := inventedNames(1000)
	whole := openIndex(t, segmentBytes(t, names, noPartition))
	split := openIndex(t, segmentBytes(t, names[:inBase], noPartition), segmentBytes(t, names[inBase:], noPartition))
	var searches sync.WaitGroup
	for _, name := range names[inBase-30 : inBase+30] {
		searches.Go(func() {
			query := []string{mistyped(name)}
			want := whole.Query(query).Search(Search{})[0]
			got := split.Query(query).Search(Search{})[0]
			if got.Score != want.Score || got.Segment*inBase+got.Document != want.Document {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		})
	}
	searches.Wait()
}

func TestASearchSeesOnlyItsPartitionAndWhatItKeeps(t *testing.T) {
	names := slices.Repeat([]string{"Okker Kabel GmbH"}, 600)
	for _, partitions := range []int{3, 200} {
		x := openIndex(t, segmentBytes(t, names, func(n int) string { return strconv.Itoa(n % partitions) }))
		q := x.Query([]string{"Okker Kabel"})
		last := len(names) - 1
		keep := func(_, document int) bool { return document >= last-1 }
		hits := q.Search(Search{Partition: strconv.Itoa(last % partitions), Keep: keep})
		if len(hits) != 1 || hits[0].Document != last {
			t.Errorf("%d partitions: got %v", partitions, hits)
		}
		if len(q.Search(Search{Partition: "other"})) > 0 {
			t.Errorf("%d partitions: an unknown one has hits", partitions)
		}
	}
}

func TestAWideMarginSeesADistantRunnerUp(t *testing.T) {
	names := append(inventedNames(100), "Okker Kabel Bremen", "Okker Bremen")
	q := openIndex(t, segmentBytes(t, names, noPartition)).Query([]string{"Okker Kabel Bremen"})
	hits := q.Search(Search{Thresholds: Thresholds{MinScore: 0.9, Margin: 0.5}})
	if len(hits) != 2 || hits[1].Document != len(names)-1 {
		t.Errorf("got %v", hits)
	}
}

func TestAnyTextScoresWithinRange(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		" ", " ", ".", ":", "(", ")", " - ", "a", "s", "rn", "m", "ü", "1", "0", "II", "GmbH", "and", "Okker", "services",
		"limited", "company", "東", "я", "\xff", "strasse",
	})
	text := rapid.Custom(func(t *rapid.T) string {
		value := ""
		for range rapid.IntRange(0, 300).Draw(t, "length") {
			value += pieces.Draw(t, "piece")
		}
		return value
	})
	others := inventedNames(20)
	rapid.Check(t, func(r *rapid.T) {
		records := append([]string{text.Draw(r, "record")}, others...)
		x := openIndex(t, segmentBytes(t, records, noPartition))
		for _, query := range []string{text.Draw(r, "query"), records[0]} {
			q := x.Query([]string{query})
			for _, hit := range q.Search(Search{}) {
				if !(hit.Score > 0 && hit.Score <= 1) || hit.Score != q.Score([]string{records[hit.Document]}) {
					r.Fatalf("%v", hit)
				}
			}
		}
	})
}

func BenchmarkBuild(b *testing.B) {
	names := inventedNames(1_000_000)
	for b.Loop() {
		builder := NewBuilder(1, len(names))
		for n := range names {
			builder.Add(names[n:n+1], "")
		}
		size, err := builder.WriteTo(io.Discard)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(size)/1e6, "MB")
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			names := inventedNames(size)
			x := openIndex(b, segmentBytes(b, names, noPartition))
			for n := 0; b.Loop(); n++ {
				x.Query([]string{mistyped(names[n%size])}).Search(Search{})
			}
		})
	}
}
