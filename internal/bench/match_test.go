//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice/shared/fuzzy"
	"sluice/shared/match"
	"sluice/shared/match/index"
	"sluice/shared/stack"
	"sluice/shared/store/dynamo"
)

// madeUpWord draws from 200,000 words, a few of which are frequent, as in real names.
func madeUpWord(r *rand.Rand) string {
	const consonants, vowels = "bcdfghklmnprstvw", "aeiou"
	rank := uint64(10 * math.Pow(20_000, r.Float64()))
	letters := rand.New(rand.NewPCG(rank, 1))
	var word []byte
	for range 3 + letters.IntN(2) {
		word = append(word, consonants[letters.IntN(len(consonants))], vowels[letters.IntN(len(vowels))])
	}
	return string(word)
}

func companyName(r *rand.Rand) string {
	return strings.Join([]string{madeUpWord(r), madeUpWord(r), madeUpWord(r), oneOf("GmbH", "Ltd", "Inc", "SA", "BV")(r)}, " ")
}

func streetName(r *rand.Rand) string { return fmt.Sprint(madeUpWord(r), " Street ", 1+r.IntN(200)) }

// companies are suppliers whose names and streets share words.
var companies = shape{
	name:    "companies",
	columns: append([]column{{name: "name", value: companyName}, {name: "street", value: streetName}}, suppliers.columns[2:]...),
}

var replaceAndMatch = append([]string{"--set", `match=[{"exact": {"vat": "vat"}}, {"fuzzy": {"name": 2, "street": 1}}]`}, replace...)

// remark is a figure that has no target.
type remark string

func (r remark) String() string { return string(r) }

func BenchmarkMatchFirstLoad(b *testing.B) {
	in := input{shape: companies, rows: million}
	took := median(
		onNewStack(b, func(b *testbed) measurement { return b.load(in.file(b.B, "csv"), in.rows, replace...) }),
		onNewStack(b, func(b *testbed) measurement { return b.load(in.file(b.B, "csv"), in.rows, replaceAndMatch...) }),
	)
	report(b, "no cap: without match", took[0])
	report(b, "with it", took[1])
	report(b, "the index adds", comparison{got: 100 * (took[1].seconds/took[0].seconds - 1), target: 25, unit: "%", atMost: true})
}

// newCompanies writes a delta of that many rows, whose keys no other number of file has.
func newCompanies(b *testing.B, number, rows int) string {
	random := rand.New(rand.NewPCG(uint64(number), 2))
	text := []byte("id,name,street,vat\n")
	for i := range rows {
		text = fmt.Appendf(text, "N%03d%05d,%s,%s,DE%09d\n", number, i, companyName(random), streetName(random), random.IntN(1e9))
	}
	path := filepath.Join(b.TempDir(), fmt.Sprint("new-", number, ".csv"))
	must(b, os.WriteFile(path, text, 0o600))
	return path
}

func BenchmarkMatchDeltaAndColdStart(b *testing.B) {
	tb := newTestbed(b)
	in := input{shape: companies, rows: million}
	tb.load(in.file(b, "csv"), in.rows, replaceAndMatch...)
	scans := tb.scans.Load()
	number := 0
	add := func(rows int) measurement {
		number++
		return tb.load(newCompanies(b, number, rows), rows, "--force")
	}
	smallDelta := func() measurement { return median(func() measurement { return add(100) })[0] }
	early := smallDelta()
	tb.coldStart("after the first load")
	for range 10 { // the index is then as after a thousand deltas of 100 rows
		add(10_000)
	}
	late := smallDelta()
	tb.coldStart("after 100,000 more rows")
	report(b, "scans", comparison{got: float64(tb.scans.Load() - scans), atMost: true})

	tb.load(newCompanies(b, 0, 1), 1, "--force", "--set", "match=[]")
	plain := smallDelta()
	report(b, "a run of 100 rows without match", plain)
	report(b, "the index adds", comparison{got: early.seconds - plain.seconds, target: 1, unit: " s", atMost: true})
	report(b, "and after 100,000 more rows", comparison{got: late.seconds - plain.seconds, target: 1, unit: " s", atMost: true})
}

// matchMemoryMB is what the template gives the match function.
const matchMemoryMB = 512

func (b *testbed) coldStart(when string) {
	event := `{"dataset": "d", "queries": [{"name": "` + companyName(rand.New(rand.NewPCG(1, 1))) + `"}]}`
	cold := median(func() measurement {
		m, _ := b.invoke("match", event)
		return m
	})[0]
	manifest, err := index.LoadManifest(b.Context(), dynamo.New(b.aws.Config, b.stack, "").Entries, "d")
	must(b.B, err)
	sizes := fmt.Sprintf("%.1f MB, and a delta of %.1f MB", float64(manifest.Base.Size)/1e6, float64(manifest.Delta.Size)/1e6)
	report(b.B, when+": the index", remark(sizes))
	report(b.B, "the function, from its start to its first answer", comparison{got: cold.seconds, target: 2, unit: " s", atMost: true})
	report(b.B, "its memory", comparison{got: float64(cold.peakMB), target: matchMemoryMB, unit: " MB", atMost: true})
}

// misspelt returns queries for rows that are spread over the input, each with a wrong letter in its first value.
func misspelt(in input, count int) []match.Query {
	var queries []match.Query
	for number, row := range in.all() {
		if number > 0 && number%(in.rows/count) == 0 {
			at := 1 + len(queries)%12
			queries = append(queries, match.Query{in.columns[0].name: row[1][:at] + "x" + row[1][at+1:], in.columns[1].name: row[2]})
		}
	}
	return queries
}

// timeQueries makes a call for each query, as to a warm function, on the embedded store.
func (b *testbed) timeQueries(queries []match.Query) {
	backend, err := stack.Embedded(b.Context(), b.storeFlags[1], stack.Options{})
	must(b.B, err)
	defer backend.Close()
	matcher := &match.Matcher{Datasets: backend.Datasets(), Dir: b.TempDir()}
	defer matcher.Close()
	_, err = matcher.Match(b.Context(), match.Request{Dataset: "d"})
	must(b.B, err)
	var took []float64
	lone := 0
	for _, query := range queries {
		began := time.Now()
		response, err := matcher.Match(b.Context(), match.Request{Dataset: "d", Queries: []match.Query{query}})
		took = append(took, 1000*time.Since(began).Seconds())
		must(b.B, err)
		if response.Answers[0].Result == fuzzy.One {
			lone++
		}
	}
	if lone < len(queries)*9/10 {
		b.Fatalf("only %d of %d queries answer one", lone, len(queries))
	}
	slices.Sort(took)
	report(b.B, "a warm call", remark(fmt.Sprintf("%.2f ms at the median; %d of %d answer one", took[len(took)/2], lone, len(took))))
	report(b.B, "at the 99th percentile", comparison{got: took[len(took)*99/100], target: 5, unit: " ms", atMost: true})
}

// timeFile has a new process answer the queries from a file.
func (b *testbed) timeFile(queries []match.Query) measurement {
	var lines bytes.Buffer
	for _, query := range queries {
		must(b.B, json.NewEncoder(&lines).Encode(query))
	}
	path := filepath.Join(b.TempDir(), "queries.jsonl")
	must(b.B, os.WriteFile(path, lines.Bytes(), 0o600))
	whole := b.sluice("match", "d", "--file", path, "--json")
	if whole.lines != len(queries) {
		b.Fatalf("%d answers to %d queries", whole.lines, len(queries))
	}
	report(b.B, fmt.Sprintf("a file of %d queries, from start to end", len(queries)), whole)
	return whole
}

func BenchmarkMatchQueries(b *testing.B) {
	tb := embedded(b)
	in := input{shape: companies, rows: million}
	tb.load(in.file(b, "csv"), in.rows, replaceAndMatch...)
	queries := misspelt(in, 5000)
	tb.timeFile(queries)
	tb.timeQueries(queries)
}

func BenchmarkMatchWithinAnOrder(b *testing.B) {
	const linesInOrder = 10
	row := 0
	order := func(*rand.Rand) string {
		row++
		return fmt.Sprint("PO-", row/linesInOrder)
	}
	item := func(r *rand.Rand) string { return madeUpWord(r) + " " + madeUpWord(r) }
	in := input{shape: shape{name: "order-lines", columns: []column{{name: "item", value: item}, {name: "order", value: order}}}, rows: 10 * million}
	tb := embedded(b)
	steps := `match=[{"fuzzy": ["item"], "within": ["order"]}, {"within": ["order"]}]`
	report(b, "10 million order lines: the first load", tb.load(in.file(b, "csv"), in.rows, append([]string{"--set", steps}, replace...)...))
	row = 0
	queries := misspelt(in, 5000)
	document := tb.timeFile(queries[:100])
	report(b, "its memory, against the function's", comparison{got: float64(document.peakMB), target: matchMemoryMB, unit: " MB", atMost: true})
	tb.timeQueries(queries)
}
