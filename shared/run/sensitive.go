package run

import (
	"slices"

	"sluice/shared/ledger"
	"sluice/shared/schema"
)

// markSensitive notes in a run what is to be masked when others are told of it.
func markSensitive(run *ledger.Summary, columns, keys []string) {
	run.Sensitive = columns
	// Without key columns, a record's key is made from all its values.
	isInKey := len(keys) == 0 || slices.ContainsFunc(keys, schema.Catalog{Sensitive: columns}.IsSensitive)
	run.SensitiveKey = len(columns) > 0 && isInKey
}
