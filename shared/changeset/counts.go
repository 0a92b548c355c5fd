package changeset

import "sluice/shared/store"

// Counts account for a file's rows. Rows includes the rejected ones, but not those left out or filtered.
type Counts struct {
	Rows      int `json:"rows"`
	Inserted  int `json:"inserted"`
	Updated   int `json:"updated"`
	Deleted   int `json:"deleted"`
	Unchanged int `json:"unchanged"`
	Skipped   int `json:"skipped"`
	Rejected  int `json:"rejected"`
	LeftOut   int `json:"left_out"`
	// Filtered counts the rows that the setting where excludes.
	Filtered int `json:"filtered"`
}

// AddChanges counts n more changes of that kind.
func (c *Counts) AddChanges(op store.Op, n int) {
	switch op {
	case store.Insert:
		c.Inserted += n
	case store.Update:
		c.Updated += n
	case store.Delete:
		c.Deleted += n
	}
}
