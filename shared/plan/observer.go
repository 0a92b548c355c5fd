package plan

import (
	"sluice/shared/record"
	"sluice/shared/table"
)

// Observer sees a comparison as it is made. One goroutine calls it at a time, and it must copy what it keeps.
type Observer interface {
	// FileRecord is called for each of the file's records, in file order, before any is compared.
	FileRecord(key string, row *table.Row)
	// Compared is called, in no order, for each key that is inserted, updated, deleted or found unchanged.
	// Before is empty for an insert, and after for a delete. A stored row that is only retyped is not passed.
	Compared(key string, before, after record.Item)
}

type noObserver struct{}

func (noObserver) FileRecord(string, *table.Row)             {}
func (noObserver) Compared(string, record.Item, record.Item) {}
