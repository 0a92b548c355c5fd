package job

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMatchStepsSurviveEveryWayOfWritingThem(t *testing.T) {
	want := Match{
		{Exact: ExactColumns{"vat_id": "vat", "company": ""}},
		{Fuzzy: FuzzyColumns{{Name: "name", Weight: 2}, {Name: "city", Weight: 1}}},
		{Fuzzy: FuzzyColumns{{Name: "z", Weight: 1}, {Name: "a", Weight: 1}}, Within: []string{"country"}, Margin: new(0.0)},
	}
	parsed, err := Parse("feed", []byte(`
credentials: {type: local}
import_rules:
  - dataset_name: d
    import_methods: {replace_method: {path: in}}
    match:
      - exact: {vat_id: vat, company: null}
      - fuzzy: {name: 2, city: 1}
      - {fuzzy: [z, a], within: country, margin: 0}
`))
	if err != nil {
		t.Fatal(err)
	}
	again, err := Parse("feed", parsed.JSON())
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var decoded Match
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		t.Fatal(err)
	}
	set, err := ParseSet("", []string{"match=" + string(encoded)})
	if err != nil {
		t.Fatal(err)
	}
	for way, got := range map[string]Match{"YAML": parsed.Rules[0].Match, "stored": again.Rules[0].Match, "JSON": decoded, "--set": set.Match} {
		diff := cmp.Diff(want, got)
		if diff != "" {
			t.Errorf("%s (-want +got):\n%s", way, diff)
		}
	}
}

func TestWrongMatchStepsAreRefused(t *testing.T) {
	for sets, want := range map[string]string{
		`match=[{}]`:                           "match[0]: the step is empty",
		`match=name`:                           "is not a list of steps",
		`match.fuzzy=name`:                     "steps are set whole",
		`match={fuzy: [name]}`:                 "did you mean fuzzy?",
		`match={exact: {vat_id: iban}}`:        `match[0].exact.vat_id: "iban" is not known`,
		`match={exact: [], within: [a]}`:       "match[0].exact: names no column",
		`match={fuzzy: {name: 0}}`:             `match[0].fuzzy.name: "0" is not valid`,
		`match={fuzzy: [name, Name]}`:          `names "Name" twice`,
		`match={fuzzy: [name], min_score: 80}`: "use a number from 0 to 1",
		`match={exact: [a], margin: 0.1}`:      "only for a step with fuzzy",
		`match={where: {a: []}}`:               "the list is empty",
		`match={exact: [a]};table.name=Theirs`: "would not see what others write",
	} {
		_, err := ParseSet("", strings.Split(sets, ";"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sets, err, want)
		}
	}
}
