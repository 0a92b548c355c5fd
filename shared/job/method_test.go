package job

import (
	"testing"

	"sluice/shared/record"
)

func TestMethodNameAndIsSnapshot(t *testing.T) {
	for _, c := range []struct {
		method   Method
		name     string
		snapshot bool
	}{
		{method: Method{Action: Replace}, name: "replace_method", snapshot: true},
		{method: Method{Action: Replace, Shape: Shape{ReplaceWithin: []string{"order"}}}, name: "replace_method"},
		{method: Method{Action: Catalog}, name: "catalog_method", snapshot: true},
		{method: Method{Action: Delete}, name: "update_method"},
		{method: Method{}, name: "update_method"},
	} {
		wantEqual(t, c.method.Name(), c.name)
		wantEqual(t, c.method.IsSnapshot(), c.snapshot)
	}
}

func TestColumnNamesAreComparedAsInFiles(t *testing.T) {
	shape := Shape{Columns: map[string]Column{"Café no": {Type: record.TypeNumber}}}
	wantEqual(t, shape.Column(" CAFE\u0301\nNo").Type, record.TypeNumber)
	wantEqual(t, shape.Column("cafe no"), Column{})

	_, err := ParseSet(Replace, []string{"id_keys=café,cafe\u0301"})
	wantProblem(t, err, "twice")
}
