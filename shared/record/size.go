package record

import "strings"

// DynamoDB's limits.
const (
	MaxItemSize    = 400 << 10
	MaxKeySize     = 2048
	MaxSortKeySize = 1024
	// MaxDepth counts lists and maps. The value inside the innermost is the last of 32 levels.
	MaxDepth = 31
)

// Size returns the bytes that DynamoDB counts for the value.
func (v Value) Size() int {
	switch v.Kind {
	case Number:
		// Digits are stored in pairs on either side of the point, so 1.5 takes two pairs.
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(v.Text, "-"), ".")
		first := len(whole) + len(fraction) - len(strings.TrimLeft(v.Text, "-0."))
		if whole != "0" {
			first = 0
		}
		last := len(whole) + len(fraction) - 1
		if fraction == "" {
			last = max(len(strings.TrimRight(whole, "0"))-1, 0)
		}
		odd := len(whole) % 2
		return (last+odd)/2 - (first+odd)/2 + 2 + strings.Count(v.Text[:1], "-")
	case Bool, Null:
		return 1
	case StringSet, NumberSet, BinarySet:
		size := 0
		for _, member := range v.Members() {
			size += member.Size()
		}
		return size
	case List, Map:
		size := 3
		for name, member := range v.Members() {
			size += 1 + len(name) + member.Size()
		}
		return size
	default:
		return len(v.Text)
	}
}

// Depth returns how many lists and maps are nested in the value, itself included.
func (v Value) Depth() int {
	if v.Kind != List && v.Kind != Map {
		return 0
	}
	deepest := 0
	for _, member := range v.Members() {
		deepest = max(deepest, member.Depth())
	}
	return deepest + 1
}

// Size returns the bytes that DynamoDB counts for the attributes.
func (item Item) Size() int {
	size := 0
	for name, value := range item.All() {
		size += len(name) + value.Size()
	}
	return size
}

// WriteUnits returns what it costs to write or delete an item of that size.
func WriteUnits(size int) int { return max(1, (size+1023)/1024) }

// ReadUnits returns what it costs to read that many bytes consistently in one go.
func ReadUnits(size int) int { return max(1, (size+4095)/4096) }
