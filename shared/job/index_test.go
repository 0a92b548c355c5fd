package job

import (
	"encoding/json"
	"testing"
)

func TestIndexesFromSet(t *testing.T) {
	for value, want := range map[string][]Index{
		`a,b`:               {{"a"}, {"b"}},
		`[a, b]`:            {{"a"}, {"b"}},
		`[[a,b]]`:           {{"a", "b"}},
		`[a,b],[a,c]`:       {{"a", "b"}, {"a", "c"}},
		`c,[a,b]`:           {{"c"}, {"a", "b"}},
		`[["a,x", "b"], c]`: {{"a,x", "b"}, {"c"}},
		`"a,b",[kg]`:        {{"a,b"}, {"[kg]"}},
		``:                  {},
	} {
		rule, err := ParseSet("", []string{"indexes=" + value})
		if err != nil {
			t.Fatalf("%s: %v", value, err)
		}
		wantEqual(t, rule.Indexes, want)
	}
}

func TestIndexProblems(t *testing.T) {
	const rule = `dataset_name: d, import_methods: {replace_method: {path: in}}, indexes: `
	wantProblems(t, withRule, map[string]string{
		rule + `[[a, b, c]]`:      "has 3 columns",
		rule + `[[]]`:             "has 0 columns",
		rule + `[[a, A]]`:         `names "A" twice`,
		rule + `[[a, ""]]`:        "name is empty",
		rule + `[[a, b], [A, B]]`: `names "A, B" twice`,
		rule + `[a, [a]]`:         `names "a" twice`,
		rule + `[[a, [b]]]`:       "expected a single value",
	})
}

// A rule's digest is of its JSON, and catalogs hold the same.
func TestSingleColumnsAreStoredAsAPlainList(t *testing.T) {
	got, err := json.Marshal([]Index{{"vat_id"}, {"R&D <€>"}})
	want, _ := json.Marshal([]string{"vat_id", "R&D <€>"})
	if err != nil || string(got) != string(want) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	var indexes []Index
	if err := json.Unmarshal([]byte(`["a", ["b", "c"]]`), &indexes); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, indexes, []Index{{"a"}, {"b", "c"}})
}
