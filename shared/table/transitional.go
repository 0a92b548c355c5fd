package table

import (
	"sluice/shared/record"
	"sluice/shared/schema"
)

// Profile is schema.Profile.
type Profile = schema.Profile // TRANSITIONAL

// Convert is schema.Convert.
func Convert(value record.Value, to schema.Column) (record.Value, error) { // TRANSITIONAL
	return schema.Convert(value, to)
}
