package job

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"sluice/shared/job/condition"
)

var update = flag.Bool("update", false, "rewrite docs/job.schema.json and the tables of docs/settings.md")

func wantCurrent(t *testing.T, path string, generate func(old string) string) {
	old, err := os.ReadFile(path)
	if err != nil && !*update {
		t.Fatal(err)
	}
	text := generate(string(old))
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if text != string(old) {
		t.Errorf("%s is stale; run: go test ./shared/job -update", path)
	}
}

func TestSchemaFileIsCurrent(t *testing.T) {
	wantCurrent(t, "../../docs/job.schema.json", func(string) string { return string(Schema()) })
}

func TestSettingsReferenceIsCurrent(t *testing.T) {
	const marker = "<!-- The rest is generated from the tags in shared/job/job.go: go test ./shared/job -update -->\n"
	wantCurrent(t, "../../docs/settings.md", func(old string) string {
		introduction, _, _ := strings.Cut(old, marker)
		page := introduction + marker
		for _, section := range sections {
			page += fmt.Sprintf("\n## %s\n\n| Setting | Value | Meaning |\n|---|---|---|\n%s", section.title, tableRows(t, section.holds, ""))
		}
		return page
	})
}

var sections = []struct {
	title string
	holds reflect.Type
}{
	{"Job", reflect.TypeFor[Job]()},
	{"Credentials", reflect.TypeFor[Credentials]()},
	{"Secrets", reflect.TypeFor[Secrets]()},
	{"Rule", reflect.TypeFor[Rule]()},
	{"Match step", reflect.TypeFor[MatchStep]()},
	{"Result action", reflect.TypeFor[ResultAction]()},
	{"Method", reflect.TypeFor[Method]()},
	{"Method: which files", reflect.TypeFor[Selection]()},
	{"Method: reading", reflect.TypeFor[Reading]()},
	{"Method: columns", reflect.TypeFor[Shape]()},
	{"Method: guards", reflect.TypeFor[Guards]()},
}

var escapeMarkdown = strings.NewReplacer("*", `\*`, "|", `\|`)

// tableRows gives a type's own settings, each followed by its parts unless those have a section.
func tableRows(t *testing.T, holder reflect.Type, prefix string) (rows string) {
	for _, s := range settingsOf(holder) {
		if len(s.Index) > 1 { // embedded
			continue
		}
		if s.Tag.Get("doc") == "" {
			t.Errorf("%s.%s has no doc tag", holder, s.Name)
		}
		value, hasParts := describeValue(s)
		if s.required() {
			value += ", required"
		}
		rows += fmt.Sprintf("| `%s%s` | %s | %s |\n", prefix, s.name, value, escapeMarkdown.Replace(s.Tag.Get("doc")))
		if hasParts && s.Type.Kind() == reflect.Map {
			rows += tableRows(t, s.Type.Elem(), prefix+s.name+".NAME.")
		} else if hasParts {
			rows += tableRows(t, s.Type, prefix+s.name+".")
		}
	}
	return rows
}

func describeValue(s setting) (value string, hasParts bool) {
	inner := innermost(s.Type)
	if s.Type.Kind() == reflect.Slice {
		value = "list of "
	}
	for _, section := range sections {
		if section.holds == inner {
			title := strings.ToLower(section.title)
			return fmt.Sprintf("%s[%s](#%s)", value, title, strings.ReplaceAll(title, " ", "-")), false
		}
	}
	kind := inner.Kind()
	switch {
	case s.Type == reflect.TypeFor[ExactColumns](), s.Type == reflect.TypeFor[FuzzyColumns]():
		return "[columns](matching.md#steps)", false
	case choices[inner] != nil:
		return "`" + strings.Join(choices[inner], "`, `") + "`", false
	case inner == reflect.TypeFor[condition.Criterion]():
		return "[condition](shaping.md#conditions)", false
	case inner == reflect.TypeFor[Index]():
		return "list of columns or [pairs](applications.md#indexes)", false
	case kind == reflect.Struct:
		return "object", true
	case kind == reflect.Bool:
		return "`true`, `false`", false
	case kind == reflect.String:
		return value + "text", false
	default:
		return describeNumber(inner, s.Tag), false
	}
}

func TestAValidatorAgreesWithParse(t *testing.T) {
	decode := func(text []byte) any {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("job.schema.json", decode(Schema())); err != nil {
		t.Fatal(err)
	}
	validator := compiler.MustCompile("job.schema.json")
	changed := func(from, to string) string { return strings.Replace(suppliersJSON, from, to, 1) }
	withIndexes := func(list string) string { return changed(`"dataset_name"`, `"indexes": `+list+`, "dataset_name"`) }
	for text, valid := range map[string]bool{
		suppliersJSON: true, everything: true, changed("22", `"22"`): true,
		changed("22", `"ssh"`): false, changed("22", "0"): false, changed(`"xlsx"`, `"xlsb"`): false,
		withIndexes(`["a", ["b", "c"]]`): true, withIndexes(`[["a", "b", "c"]]`): false,
		changed("file_format", "format"): false, changed(`"dataset_name": "suppliers",`, ""): false,
	} {
		_, parseErr := Parse("feed", []byte(text))
		if err := validator.Validate(decode([]byte(text))); (err == nil) != valid || (parseErr == nil) != valid {
			t.Errorf("the validator says %v and Parse %v of %s", err, parseErr, text)
		}
	}
}
