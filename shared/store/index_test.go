package store_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"sluice/shared/record"
	"sluice/shared/store"
)

// Applications have these names in their code.
func TestIndexNamesStay(t *testing.T) {
	for want, columns := range map[string][]string{
		"sluice.vat_id":          {"vat_id"},
		"sluice.VAT_id.1e171f36": {"VAT id"},
		"sluice.order_id.line":   {"order_id", "line"},
	} {
		got := store.IndexName(columns...)
		if got != want {
			t.Errorf("%q: got %q, want %q", columns, got, want)
		}
	}
}

func TestIndexNamesAreValidAndDistinct(t *testing.T) {
	valid := regexp.MustCompile(`^[A-Za-z0-9_.-]{3,255}$`)
	long := strings.Repeat("x", 254)
	seen := map[string]bool{}
	for _, columns := range [][]string{
		{"a b"}, {"a_b"}, {"a.b"}, {"名"}, {"前"}, {long}, {long + "x"},
		{"a", "b"}, {"b", "a"}, {"a.b", "c"}, {"a", "b.c"}, {"名", "前"}, {"前", "名"}, {long, "a"}, {long, "b"}, {long[:150], long[:151]},
	} {
		name := store.IndexName(columns...)
		if seen[name] || !valid.MatchString(name) {
			t.Errorf("%q gives %q, which is taken or not valid", columns, name)
		}
		seen[name] = true
	}
}

func TestAnIndexWithoutSortKeyIsStoredAsAnAttribute(t *testing.T) {
	encoded, err := json.Marshal(store.Index{Attribute: store.Attribute{Name: "zip", Kind: record.Number}})
	if err != nil || string(encoded) != `{"name":"zip","kind":2}` {
		t.Errorf("got %s, %v", encoded, err)
	}
}
