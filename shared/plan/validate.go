package plan

import (
	"fmt"

	"sluice/shared/record"
	"sluice/shared/store"
)

func (t *Target) itemSize(key string, item record.Item) int {
	return store.TableInfo{External: t.Mode.External()}.Size(store.Row{Key: key, Item: item})
}

// validate says why DynamoDB would not take the row, if it would not.
func (t *Target) validate(change store.Change) string {
	// An item's encoding is never much shorter than its size, so most need no measuring.
	if len(change.After) > record.MaxItemSize/2 {
		size := t.itemSize(change.Key, change.After)
		if size > record.MaxItemSize {
			return fmt.Sprintf("with the attributes already stored the record has %d bytes, over DynamoDB's 400 KB", size)
		}
	}
	for _, key := range t.Constraints {
		value := change.After.Get(key.Name)
		if value.Kind != record.Absent && value.Kind != key.Kind {
			return fmt.Sprintf("column %q is a key of the table or of an index, and %.40q has the wrong type for it: declare columns.%[1]s.type",
				key.Name, value)
		}
		if len(value.Text) > key.MaxSize() {
			return fmt.Sprintf("column %q is a key of the table or of an index, and has %d bytes where DynamoDB takes %d",
				key.Name, len(value.Text), key.MaxSize())
		}
	}
	return ""
}
