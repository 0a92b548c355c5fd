package store

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/record"
)

// IndexPrefix starts the names of the indexes that Sluice made. It touches no others.
const IndexPrefix = "sluice."

var invalidInIndexName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// IndexName returns the name of Sluice's index on those columns: "sluice.COLUMN" or "sluice.COLUMN.SORT",
// or, where DynamoDB cannot take that, what it can take of it and a hash.
func IndexName(columns ...string) string {
	const longest = 200
	valid := make([]string, len(columns))
	for i, column := range columns {
		valid[i] = invalidInIndexName.ReplaceAllString(column, "_")
	}
	name := strings.Join(valid, ".")
	if slices.Equal(valid, columns) && len(name) <= longest {
		return IndexPrefix + name
	}
	hash := sha256.Sum256([]byte(strings.Join(columns, "\x00")))
	return fmt.Sprintf("%s%.*s.%x", IndexPrefix, longest, name, hash[:4])
}

// Index is an index that a dataset asks for. It is stored as JSON.
type Index struct {
	// Attribute is the partition key. It is embedded so that an index without a sort key is stored as an attribute is.
	Attribute
	// SortKey is zero if there is none.
	SortKey Attribute `json:"sort_key,omitzero"`
}

// IsSorted reports whether the index has a sort key.
func (x Index) IsSorted() bool { return x.SortKey.Name != "" }

// Key returns the partition key, then any sort key.
func (x Index) Key() []Attribute {
	if x.IsSorted() {
		return []Attribute{x.Attribute, x.SortKey}
	}
	return []Attribute{x.Attribute}
}

// IndexName returns the name under which Sluice makes the index.
func (x Index) IndexName() string { return IndexName(AttributeNames(x.Key())...) }

// Omits reports whether a query for the item's partition key would miss it:
// DynamoDB leaves out of an index each item whose sort key is absent or not valid.
func (x Index) Omits(item record.Item) bool {
	if !x.IsSorted() || item.Get(x.Name).Kind == record.Absent {
		return false
	}
	return x.SortKey.Check(item.Get(x.SortKey.Name)) != nil
}

// AttributeNames returns the attributes' names.
func AttributeNames(attributes []Attribute) []string {
	var names []string
	for _, attribute := range attributes {
		names = append(names, attribute.Name)
	}
	return names
}

// TableIndex is an index that a table has, whoever made it.
type TableIndex struct {
	// Name is what a Query takes as its IndexName.
	Name string
	Key  []Attribute
	// Ready is false while the index is being filled or deleted.
	Ready bool
}

// Serves reports whether the index can stand for want in a table with that key. If want has no sort key, the index
// must hold every row with the partition key, so its other keys must be the table's, which no row lacks.
func (x TableIndex) Serves(want Index, tableKey []Attribute) bool {
	if want.IsSorted() {
		return slices.Equal(x.Key, want.Key())
	}
	mayBeAbsent := func(other Attribute) bool {
		return !other.Sort || !slices.Contains(AttributeNames(tableKey), other.Name)
	}
	return x.Key[0] == want.Attribute && !slices.ContainsFunc(x.Key[1:], mayBeAbsent)
}

// AddIndex adds to Indexes and IndexKeys, and leaves copies of info as they are.
func (info *TableInfo) AddIndex(index TableIndex) {
	info.Indexes = append(slices.Clip(info.Indexes), index)
	for _, attribute := range index.Key {
		if !slices.Contains(info.IndexKeys, attribute) {
			info.IndexKeys = append(slices.Clip(info.IndexKeys), attribute)
		}
	}
}

// WithIndexes returns info with those indexes added, for a store in which they are ready at once.
func (info TableInfo) WithIndexes(indexes []Index) TableInfo {
	for _, index := range indexes {
		info.AddIndex(TableIndex{Name: index.IndexName(), Key: index.Key(), Ready: true})
	}
	return info
}

// Query asks for the rows whose attribute has a value.
type Query struct {
	Where record.Field
	// SortKey, unless it is zero, asks for the index with that sort key, and so does without the rows that it omits.
	SortKey Attribute
}

// Index returns the index that the query needs.
func (q Query) Index() Index {
	return Index{Attribute: Attribute{Name: q.Where.Name, Kind: q.Where.Value.Kind}, SortKey: q.SortKey}
}
