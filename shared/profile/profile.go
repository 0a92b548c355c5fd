// Package profile sums up the values of a column in bounded memory.
package profile

import (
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

// Builder makes a column's profile. It counts distinct values by adaptive sampling,
// which unlike HyperLogLog is exact for a small column, and takes the variance by Welford's method.
type Builder struct {
	kind     record.Kind
	capacity int
	count    int
	samples  []string
	// least and most are copies, so that they keep no block of rows alive.
	least, most []byte

	// hashes are those of the distinct values whose last distinctLevel bits are zero.
	hashes        hashSet
	distinctLevel int

	lowest, highest, mean, squares float64
	hasFraction                    bool
	// Each number is in kept with a chance of one in two to the power of keptLevel.
	kept      []float64
	keptLevel int
	random    rand.PCG
}

// NewBuilders returns a Builder for each of a table's columns. They share one allowance of memory.
func NewBuilders(columns []schema.Column) []Builder {
	builders := make([]Builder, len(columns))
	for i, column := range columns {
		capacity := min(mostKept, keptInAll/len(columns))
		builders[i] = Builder{kind: column.Type.Kind(), capacity: capacity}
	}
	return builders
}

// Add takes the column's next value.
func (b *Builder) Add(value record.Value) {
	if value.Kind == record.Absent {
		return
	}
	b.count++
	hash := xxh3.HashString(value.Text)
	if bits.TrailingZeros64(hash) >= b.distinctLevel && b.hashes.add(hash) {
		b.noteDistinct(value)
	}
	switch b.kind {
	case record.Number:
		b.addNumber(value.Text)
	case record.String, record.Bool:
		text := value.Text[:min(len(value.Text), shownSize+1)]
		if b.count == 1 || text < string(b.least) {
			b.least = append(b.least[:0], text...)
		}
		if text > string(b.most) {
			b.most = append(b.most[:0], text...)
		}
	}
}

func (b *Builder) noteDistinct(value record.Value) {
	if len(b.samples) < samples {
		b.samples = append(b.samples, text.Clip(value.String(), shownSize))
	}
	if b.hashes.count > b.capacity {
		b.distinctLevel++
		b.hashes.keepLevel(b.distinctLevel)
	}
}

func (b *Builder) addNumber(text string) {
	number, _ := strconv.ParseFloat(text, 64)
	if b.count == 1 || number < b.lowest || number == b.lowest && compareExactly(text, b.least) < 0 {
		b.lowest = number
		b.least = append(b.least[:0], text...)
	}
	if b.count == 1 || number > b.highest || number == b.highest && compareExactly(text, b.most) > 0 {
		b.highest = number
		b.most = append(b.most[:0], text...)
	}
	b.hasFraction = b.hasFraction || number != math.Trunc(number)
	step := number - b.mean
	b.mean += step / float64(b.count)
	b.squares += step * (number - b.mean)
	if bits.LeadingZeros64(b.random.Uint64()) < b.keptLevel {
		return
	}
	b.kept = append(b.kept, number)
	if len(b.kept) > b.capacity {
		b.keptLevel++
		b.kept = slices.DeleteFunc(b.kept, func(float64) bool { return b.random.Uint64()&1 == 0 })
	}
}

// compareExactly orders two numbers that are one as floats.
func compareExactly(text string, other []byte) int {
	if text == string(other) {
		return 0
	}
	x, _ := new(big.Rat).SetString(text)
	y, _ := new(big.Rat).SetString(string(other))
	return x.Cmp(y)
}

// Profile describes the values so far, in a table of that many records.
func (b *Builder) Profile(records int) schema.Profile {
	profile := schema.Profile{
		Empty: records - b.count, Distinct: min(b.hashes.count<<b.distinctLevel, b.count), Samples: b.samples,
		Min: text.Clip(string(b.least), shownSize), Max: text.Clip(string(b.most), shownSize),
	}
	if b.distinctLevel > 0 {
		profile.Estimated = append(profile.Estimated, "distinct")
	}
	n := len(b.kept)
	if n > 0 {
		slices.Sort(b.kept)
		profile.Integers = !b.hasFraction && b.lowest >= math.MinInt64 && b.highest < math.MaxInt64
		profile.Mean = rounded(b.mean)
		profile.Median = rounded((b.kept[(n-1)/2] + b.kept[n/2]) / 2)
	}
	if b.kind == record.Number && b.count > 1 {
		profile.StdDev = rounded(math.Sqrt(b.squares / float64(b.count-1)))
	}
	if b.keptLevel > 0 {
		profile.Estimated = append(profile.Estimated, "median")
	}
	return profile
}

// rounded hides the noise of binary arithmetic.
func rounded(number float64) *float64 {
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 14, 64), 64)
	return &number
}
