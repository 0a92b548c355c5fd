package match

import (
	"encoding/json"
	"maps"
	"testing"
)

func TestAQueryTakesJSONNumbersByTheirValue(t *testing.T) {
	var got Query
	err := json.Unmarshal([]byte(`{"quantity": 1.250, "id": 12345678901234567890, "text": "1.250", "paid": true, "vat": null}`), &got)
	if err != nil {
		t.Fatal(err)
	}
	want := Query{"quantity": "1.25", "id": "12345678901234567890", "text": "1.250", "paid": "true", "vat": ""}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
