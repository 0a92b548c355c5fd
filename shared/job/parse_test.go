package job

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/text"
)

const suppliersJSON = `{
  "schedule": "0 */12 * * *",
  "credentials": {"type": "sftp", "host": "sftp.example.com", "port": 22, "username": "erp", "host_key": "SHA256:abc"},
  "import_rules": [{
    "dataset_name": "suppliers",
    "import_methods": {
      "replace_method": {"path": "/datasets", "file_match_regex": "full-.*\\.xlsx", "file_format": "xlsx"},
      "update_method": {"path": "/datasets", "file_match_regex": "delta-.*\\.csv", "file_format": "csv", "id_keys": ["supplier_id"]}
    },
    "result_actions": {"success": [{"type": "delete"}], "failure": [{"type": "move", "path": "/datasets_failed"}]}
  }]
}`

const suppliersBraceless = `# Suppliers, twice a day
{
	"schedule":"0 */12 * * *",# the vendor's "quiet" hours
	"credentials": {"type": "SFTP", "host": "sftp.example.com", "port": "22", "username": "erp", "host_key": "SHA256:abc",},
	"import_rules": [
		"dataset_name": "suppliers", // it's the main one
		"import_methods": {
			"replace_method": {"path": "\/datasets", "file_match_regex": "full-.*\\.xlsx", "file_format": "xlsx", "encoding": null},
			"update_method": {"path": "/datasets", "file_match_regex": "delta-.*\\.csv", "file_format": "csv", "id_keys": ["supplier_id",],},
		},
		"result_actions": {"success": ["type": "delete"], "failure": ["type": "move", "path": "/datasets_failed"]},
	],
}`

const suppliersYAML = `schedule: 0 */12 * * *
credentials: {type: sftp, host: sftp.example.com, port: 22, username: erp, host_key: "SHA256:abc"}
import_rules:
  - dataset_name: suppliers # the main one
    import_methods:
      replace_method: {path: &folder /datasets, file_match_regex: 'full-.*\.xlsx', file_format: xlsx}
      update_method:
        path: *folder
        file_match_regex: delta-.*\.csv
        file_format: csv
        id_keys: supplier_id
    result_actions:
      success: {type: delete}
      failure: [{type: move, path: /datasets_failed}]
`

// everything uses the settings that the suppliers job does not.
const everything = `{
  "$schema": "job.schema.json", "timezone": "Europe/Prague", "enabled": false,
  "credentials": {"type": "s3", "bucket_name": "drop", "region": "eu-west-1", "role_arn": "arn:aws:iam::123456789012:role/r", "endpoint": "https://s3.example.com"},
  "import_rules": [
    {"dataset_name": "{folder}{file}", "indexes": [], "expect_every": "26h", "max_write_units": 50, "import_methods": {
      "replace_method": {"path": "a/**", "combine": {"ready_file": "*.ok"}, "settle_seconds": 0, "order_by": "name", "path_pattern": {"allow": ["a"], "deny": ["{{b}}"]},
        "quote": "", "header_row": 0, "last_row": 9, "delimiter": "\t", "encoding": "cp1250", "trailer": "<TRL>&(\\d+)", "dynamic": true,
        "infer_types": false, "max_delete_percent": 0, "allow_empty": true, "allow_missing_columns": true, "max_rejects": 3, "duplicates": "last"},
      "catalog_method": {"path": "b", "worksheet_pattern": {"deny": ["Notes"]}, "active_sheet_only": true}}},
    {"dataset_name": "lines", "table": {"name": "Lines", "exclusive": true}, "import_methods": {
      "update_method": {"path": "c", "action": "update", "id_keys": ["po", "line"], "delete_when": {"column": "op", "values": ["D"]},
        "only_listed_columns": true, "decimal": ",", "null_values": ["NULL", "\ud83d\ude00"], "sheet": "S", "record_path": "a.b",
        "columns": {"po": {"from": "PO", "pad": 8, "required": true}, "due": {"type": "date", "format": "DD.MM.YYYY"}}},
      "replace_method": {"path": "d", "replace_within": ["po"], "combine": {"expect_files": 2}}}},
    {"dataset_name": "scans", "import_methods": {"replace_method": {"path": "e", "file_format": "listing", "include_content": true}}}
  ]
}`

func parse(t testing.TB, text string) *Job {
	t.Helper()
	j, err := Parse("feed", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// withRule is a job file of one rule, whose settings are given in YAML's flow style.
func withRule(settings string) string {
	return `{credentials: {type: s3, bucket_name: drop}, import_rules: [{` + settings + `}]}`
}

func withMethod(name, settings string) string {
	return withRule(`dataset_name: d, import_methods: {` + name + `_method: {` + settings + `}}`)
}

func wantEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantProblem fails the test unless err is a settings error for just one problem, with that text.
func wantProblem(t *testing.T, err error, want string) {
	t.Helper()
	if !fault.IsSettings(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "problems:") {
		t.Errorf("got %v\nwant one problem, with %q", err, want)
	}
}

func TestEverySpellingGivesTheSameJob(t *testing.T) {
	key := Shape{IDKeys: []string{"supplier_id"}}
	want := &Job{
		Name: "feed", Schedule: "0 */12 * * *",
		Credentials: Credentials{Type: SFTP, Host: "sftp.example.com", Port: 22, Username: "erp", HostKey: "SHA256:abc"},
		Rules: []Rule{{
			Dataset: "suppliers",
			Methods: Methods{
				Replace: &Method{Action: Replace, Selection: Selection{Path: "/datasets", FileMatchRegex: `full-.*\.xlsx`}, Reading: Reading{Format: XLSX}, Shape: key},
				Update:  &Method{Action: Upsert, Selection: Selection{Path: "/datasets", FileMatchRegex: `delta-.*\.csv`}, Reading: Reading{Format: CSV}, Shape: key},
			},
			ResultActions: ResultActions{Success: []ResultAction{{Type: DeleteFile}}, Failure: []ResultAction{{MoveFile, "/datasets_failed"}}},
		}},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(suppliersJSON)
	for name, text := range map[string]string{
		"JSON": suppliersJSON, "braceless": suppliersBraceless, "YAML": suppliersYAML, "UTF-16": utf16,
		"Notepad": "\ufeff" + strings.ReplaceAll(suppliersBraceless, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, parse(t, text), want) })
	}
}

func TestSeveralBracelessRules(t *testing.T) {
	j := parse(t, `{"credentials": {"type": "local"}, "import_rules": [
		"dataset_name": "a", "import_methods": {"replace_method": {"path": "a"}},
		"dataset_name": "b", "import_methods": {"replace_method": {"path": "b"}}, "indexes": ["x"],
		{"dataset_name": "c", "import_methods": {"replace_method": {"path": "c"}}}]}`)
	var got []string
	for _, r := range j.Rules {
		got = append(got, r.Dataset+r.Methods.Replace.Path+strings.Join(slices.Concat(r.Indexes...), ""))
	}
	wantEqual(t, got, []string{"aa", "bbx", "cc"})
}

func TestTextStaysAsTyped(t *testing.T) {
	m := parse(t, withMethod("replace", `path: /*/in/*/x, sheet: Bob's a#b, trailer: "a #b // c", null_values: [0042, 1.10, no, NULL, "null", 2024-01-02, http://x]`)).Rules[0].Methods.Replace
	wantEqual(t, append([]string{m.Path, m.Sheet, m.Trailer}, m.NullValues...),
		[]string{"/*/in/*/x", "Bob's a#b", "a #b // c", "0042", "1.10", "no", "NULL", "null", "2024-01-02", "http://x"})
}

func TestUsualSpellingsOfEncodingsAndTabs(t *testing.T) {
	for given, want := range map[string]string{"utf_8": "é", "utf-8-sig": "é", "latin-1": "Ã©", "utf-16-le": "\ua9c3", "cp850": "├®", "Windows-1250": "Ă©"} {
		m := parse(t, withMethod("replace", `delimiter: tab, encoding: `+given)).Rules[0].Methods.Replace
		encoding, _ := format.Encoding(m.Encoding)
		got, _ := encoding.NewDecoder().String("é")
		wantEqual(t, got+m.Delimiter, want+"\t")
	}
}

func TestAllProblemsAreReportedAtOnce(t *testing.T) {
	_, err := Parse("feed", []byte(`{
  "shedule": "0 6 * * *",
  "credentials": {"type": "sftp", "hostname": "h", "port": "ssh", "password": "hunter2"},
  "import_rules": [{
    "dataset_name": "d",
    "id_keys": ["id"],
    "import_methods": {"replace_method": {
      "file_format": "excel",
      "max_rejcts": 1,
      "colour": "blue"
    }}
  }]
}`))
	if err == nil {
		t.Fatal("no error")
	}
	got, _, _ := strings.Cut(err.Error(), " action, path")
	wantEqual(t, got, `job feed: 9 problems:
  line 2: shedule: unknown setting; did you mean schedule?
  line 3: credentials.hostname: unknown setting; did you mean host?
  line 3: credentials.port: "ssh" is not valid; use a whole number from 1 to 65535
  line 3: credentials.password: a secret does not belong in the job file; move it to the file given with --secrets
  line 3: credentials.username: missing; type sftp needs it
  line 6: import_rules[0].id_keys: not a setting here; it belongs in a method under import_methods
  line 8: import_rules[0].import_methods.replace_method.file_format: "excel" is not known; use one of csv, tsv, fixed, xlsx, xlsm, xls, ods, html, json, jsonl, xml, parquet, listing
  line 9: import_rules[0].import_methods.replace_method.max_rejcts: unknown setting; did you mean max_rejects?
  line 10: import_rules[0].import_methods.replace_method.colour: unknown setting; the settings here are`)
}

func TestNearest(t *testing.T) {
	names := []string{"suppliers", "prices", "id_keys", "id"}
	for typed, want := range map[string]string{"supliers": "suppliers", "PRICES": "prices", "pirces": "prices", "keys": "id_keys", "orders": "", "": ""} {
		wantEqual(t, text.Nearest(typed, names), want)
	}
}

func TestCheckName(t *testing.T) {
	for name, ok := range map[string]bool{"erp.suppliers-2_b": true, "": false, "a/b": false, "-a": false, "a\n": false, "ä": false, strings.Repeat("a", 65): false} {
		if err := CheckName(name); (err == nil) != ok {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestJSONIsShort(t *testing.T) {
	wantEqual(t, string(parse(t, withMethod("update", `path: "{{a}}<"`)).JSON()),
		`{"credentials":{"type":"s3","bucket_name":"drop"},"import_rules":[{"dataset_name":"d","import_methods":{"update_method":{"path":"{\u007ba}}<"}}}]}`)
}

// FuzzParse checks that a text is either refused as a settings error, or gives a job that survives Parameter Store.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{suppliersJSON, suppliersBraceless, suppliersYAML, everything} {
		parse(f, seed)
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = ParseSecrets(text)
		_, _ = ParseSet("", strings.Split(string(text), "\n"))
		j, err := Parse("feed", text)
		if err != nil {
			if !fault.IsSettings(err) {
				t.Fatalf("%T: %v", err, err)
			}
			return
		}
		stored := j.JSON()
		if !json.Valid(stored) || bytes.Contains(stored, []byte("{{")) {
			t.Fatalf("stored as %s", stored)
		}
		wantEqual(t, parse(t, string(stored)), j)
	})
}
