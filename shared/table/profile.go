package table

import (
	"maps"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

const (
	// Each column keeps up to mostKept hashes and numbers, and all together about keptInAll.
	mostKept  = 8192
	keptInAll = 1 << 19
	samples   = 5
	// shownSize is how much of a text a profile shows.
	shownSize = 100
)

// profiler makes a column's profile in bounded memory. It counts distinct values by adaptive sampling,
// which unlike HyperLogLog is exact for a small column, and takes the variance by Welford's method.
type profiler struct {
	kind     record.Kind
	capacity int
	count    int
	samples  []string
	// least and most are copies, so that they keep no block of rows alive.
	least, most []byte

	// hashes are those of the distinct values whose last distinctLevel bits are zero.
	hashes        map[uint64]struct{}
	distinctLevel int
	// recent has some of those hashes. It spares most lookups in a column of few values, which in a wide table miss the CPU's cache.
	recent [32]uint64

	lowest, highest, mean, squares float64
	hasFraction                    bool
	// Each number is in kept with a chance of one in two to the power of keptLevel.
	kept      []float64
	keptLevel int
	random    rand.PCG
}

// tableProfiler profiles each column of a table.
type tableProfiler struct {
	columns []profiler
	records int
}

func newTableProfiler(columns []schema.Column) *tableProfiler {
	profilers := make([]profiler, len(columns))
	for i, column := range columns {
		capacity := min(mostKept, keptInAll/len(columns))
		profilers[i] = profiler{kind: column.Type.Kind(), capacity: capacity, hashes: map[uint64]struct{}{}}
	}
	return &tableProfiler{columns: profilers}
}

// add takes the rows of a batch.
func (t *tableProfiler) add(rows []Row) {
	for i := range rows {
		row := &rows[i]
		if row.Disposition != Record {
			continue
		}
		t.records++
		for at, column := range row.Filled {
			t.columns[column].add(row.Values[at])
		}
	}
}

func (p *profiler) add(value record.Value) {
	if value.Kind == record.Absent {
		return
	}
	p.count++
	hash := xxh3.HashString(value.Text)
	recent := &p.recent[hash>>59]
	if *recent != hash && bits.TrailingZeros64(hash) >= p.distinctLevel {
		*recent = hash
		_, seen := p.hashes[hash]
		if !seen {
			p.addDistinct(hash, value)
		}
	}
	switch p.kind {
	case record.Number:
		p.addNumber(value.Text)
	case record.String, record.Bool:
		text := value.Text[:min(len(value.Text), shownSize+1)]
		if p.count == 1 || text < string(p.least) {
			p.least = append(p.least[:0], text...)
		}
		if text > string(p.most) {
			p.most = append(p.most[:0], text...)
		}
	}
}

func (p *profiler) addDistinct(hash uint64, value record.Value) {
	p.hashes[hash] = struct{}{}
	if len(p.samples) < samples {
		p.samples = append(p.samples, text.Clip(value.String(), shownSize))
	}
	if len(p.hashes) > p.capacity {
		p.distinctLevel++
		maps.DeleteFunc(p.hashes, func(hash uint64, _ struct{}) bool { return bits.TrailingZeros64(hash) < p.distinctLevel })
	}
}

func (p *profiler) addNumber(text string) {
	number, _ := strconv.ParseFloat(text, 64)
	if p.count == 1 || number < p.lowest || number == p.lowest && compareExactly(text, p.least) < 0 {
		p.lowest = number
		p.least = append(p.least[:0], text...)
	}
	if p.count == 1 || number > p.highest || number == p.highest && compareExactly(text, p.most) > 0 {
		p.highest = number
		p.most = append(p.most[:0], text...)
	}
	p.hasFraction = p.hasFraction || number != math.Trunc(number)
	step := number - p.mean
	p.mean += step / float64(p.count)
	p.squares += step * (number - p.mean)
	if bits.LeadingZeros64(p.random.Uint64()) < p.keptLevel {
		return
	}
	p.kept = append(p.kept, number)
	if len(p.kept) > p.capacity {
		p.keptLevel++
		p.kept = slices.DeleteFunc(p.kept, func(float64) bool { return p.random.Uint64()&1 == 0 })
	}
}

// compareExactly orders two numbers that are one as floats.
func compareExactly(text string, other []byte) int {
	if text == string(other) {
		return 0
	}
	a, _ := new(big.Rat).SetString(text)
	b, _ := new(big.Rat).SetString(string(other))
	return a.Cmp(b)
}

func (p *profiler) profile(records int) schema.Profile {
	profile := schema.Profile{
		Empty: records - p.count, Distinct: min(len(p.hashes)<<p.distinctLevel, p.count), Samples: p.samples,
		Min: text.Clip(string(p.least), shownSize), Max: text.Clip(string(p.most), shownSize),
	}
	if p.distinctLevel > 0 {
		profile.Estimated = append(profile.Estimated, "distinct")
	}
	n := len(p.kept)
	if n > 0 {
		slices.Sort(p.kept)
		profile.Integers = !p.hasFraction && p.lowest >= math.MinInt64 && p.highest < math.MaxInt64
		profile.Mean = rounded(p.mean)
		profile.Median = rounded((p.kept[(n-1)/2] + p.kept[n/2]) / 2)
	}
	if p.kind == record.Number && p.count > 1 {
		profile.StdDev = rounded(math.Sqrt(p.squares / float64(p.count-1)))
	}
	if p.keptLevel > 0 {
		profile.Estimated = append(profile.Estimated, "median")
	}
	return profile
}

// rounded hides the noise of binary arithmetic.
func rounded(number float64) *float64 {
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 14, 64), 64)
	return &number
}
