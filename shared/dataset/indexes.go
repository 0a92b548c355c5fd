package dataset

import (
	"slices"

	"sluice/shared/store"
)

// IndexStatus says whether an index can be queried.
type IndexStatus string

// The states of an index.
const (
	IndexReady IndexStatus = "ready"
	// IndexChanging means that DynamoDB is filling or deleting the index.
	IndexChanging IndexStatus = "changing"
	// IndexWaiting means that a later run makes the index.
	IndexWaiting IndexStatus = "waiting"
)

// Index is an index as an application meets it. Its JSON is part of the command line's contract.
type Index struct {
	// Name is what a Query takes as its IndexName. It is empty while the index is waiting.
	Name string `json:"name"`
	// Columns are the partition key, then any sort key.
	Columns []string    `json:"columns"`
	Status  IndexStatus `json:"status"`
	// Omitted is how many records the index lacks for want of a sort key, if that is known.
	Omitted *int `json:"omitted,omitempty"`
}

// describeIndexes lists the indexes that the dataset asks for, then any others that its table has.
func (d *Dataset) describeIndexes(info store.TableInfo) []Index {
	described := []Index{}
	others := slices.Clone(info.Indexes)
	for _, columns := range d.Catalog.Indexes {
		// A column that cannot be indexed never gets into a table's catalog, and would leave its index untyped.
		want, typed, _ := d.Catalog.TypedIndex(columns)
		at := slices.IndexFunc(others, func(x store.TableIndex) bool { return typed && x.Serves(want, info.Key) })
		if at < 0 {
			described = append(described, Index{Columns: columns, Status: IndexWaiting})
			continue
		}
		index := describeIndex(others[at])
		omitted, known := d.omitted(info, want)
		if known {
			index.Omitted = &omitted
		}
		described = append(described, index)
		others = slices.Delete(others, at, at+1)
	}
	for _, other := range others {
		described = append(described, describeIndex(other))
	}
	return described
}

func describeIndex(index store.TableIndex) Index {
	described := Index{Name: index.Name, Columns: store.AttributeNames(index.Key), Status: IndexChanging}
	if index.Ready {
		described.Status = IndexReady
	}
	return described
}

// omitted returns how many records an index with a sort key lacks. During a run it is the larger of before and after.
func (d *Dataset) omitted(info store.TableInfo, index store.Index) (records int, known bool) {
	name := index.IndexName()
	records, known = d.Stored.Omitted[name]
	if d.Active != nil {
		after, knownAfter := d.Active.After.Omitted[name]
		records = max(records, after)
		known = known && knownAfter
	}
	return records, known && !d.Stored.Recount && d.Stored.TableID == info.ID
}
