package store

// Size is how much a table holds.
type Size struct {
	Rows  int   `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// TableMode says who made a table and who writes to it.
type TableMode uint8

// The modes.
const (
	OwnTable       TableMode = iota // made by Sluice, and keyed by record.ID
	ExclusiveTable                  // made by the user, and written by Sluice alone
	SharedTable                     // made by the user, and written by others too
)

// External reports whether the user made the table.
func (m TableMode) External() bool { return m != OwnTable }
