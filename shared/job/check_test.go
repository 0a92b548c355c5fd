package job

import (
	"fmt"
	"strings"
	"testing"
)

func wantProblems(t *testing.T, file func(string) string, cases map[string]string) {
	t.Helper()
	for settings, want := range cases {
		_, err := Parse("feed", []byte(file(settings)))
		if want == "" && err != nil {
			t.Errorf("%s: %v", settings, err)
		} else if want != "" {
			wantProblem(t, err, want)
		}
	}
}

func TestSyntaxProblems(t *testing.T) {
	wantProblems(t, func(text string) string { return text }, map[string]string{
		"":                                   "the file is empty",
		"# only a comment":                   "the file is empty",
		"[1]":                                "expected settings by name",
		"{\n\"a\": 1\n\"b\": 2}":             "check the commas",
		`{"a": "x\.csv"}`:                    `write each backslash as \\`,
		"a: 1\nschedule: */5 * * * *":        "line 2: a value starts with *",
		"path: *csv":                         "put it in quotes",
		"a: 1\n---\nb: 2":                    "a second YAML document",
		"a: \xe4":                            "save it as UTF-8",
		strings.Repeat(" ", MaxFileSize+1):   "over 256 KB",
		withMethod("replace", `path: !done`): "put it in quotes",
	})
}

func TestAliasesCannotBlowUp(t *testing.T) {
	rule := `&r {dataset_name: d, import_methods: {replace_method: {null_values: [` + strings.Repeat("a,", 5000) + `]}}}`
	_, err := Parse("feed", []byte(`{credentials: {type: local}, import_rules: [`+rule+strings.Repeat(", *r", 100)+`]}`))
	wantProblem(t, err, "aliases expand to too many settings")
}

const aRule = `import_rules: [{dataset_name: d, import_methods: {replace_method: {}}}]`

func TestJobProblems(t *testing.T) {
	wantProblems(t, func(s string) string { return `{credentials: {type: local}, ` + s + `}` }, map[string]string{
		`import_rules: []`:                        "import_rules: missing",
		aRule + `, schedule: "0 6 * *"`:           "write five fields",
		aRule + `, schedule: "cron(0 6 * * ? *)"`: "write five fields",
		aRule + `, schedule: "0 24 * * *"`:        `"24" is not valid for the hour`,
		aRule + `, schedule: "*/0 * * * *"`:       "is not valid for the minute",
		aRule + `, schedule: "0 6 * * fri-mon"`:   "is not valid for the day of the week",
		aRule + `, schedule: "0 6 30 2 *"`:        "a day that no month has",
		aRule + `, timezone: Prague`:              "is not a time zone",
		aRule + `, timezone: Local`:               "is not a time zone",
		aRule + `, enabled: maybe`:                "neither true nor false",
		aRule + `, enabled: true, enabled: false`: "enabled: set twice",
		aRule + `, timezone:UTC`:                  "write a colon and a space after timezone",
	})
}

func TestCredentialsProblems(t *testing.T) {
	wantProblems(t, func(s string) string { return `{credentials: {` + s + `}, ` + aRule + `}` }, map[string]string{
		``:                                     "credentials.type: missing",
		`type: ftp`:                            "use one of sftp, s3, local",
		`type: s3`:                             "bucket_name: missing",
		`type: sftp, username: u`:              "host: missing",
		`type: local, region: r`:               "region: only for type s3",
		`type: s3, bucket_name: "s3://b"`:      "only the bucket's name",
		`type: sftp, username: u, host: "::1"`: "",

		`type: sftp, username: u, host: "h:22"`:                  "only the server's name",
		`type: sftp, username: u, host: h, port: 70000`:          "from 1 to 65535",
		`type: s3, bucket_name: b, role_arn: reader`:             "not a role's ARN",
		`type: s3, bucket_name: b, endpoint: s3.example.com`:     "give a URL",
		`type: s3, bucket_name: b, endpoint: "https://u:p@host"`: "without credentials",
	})
}

func TestRuleProblems(t *testing.T) {
	const replace, update = `import_methods: {replace_method: {path: in}}, `, `import_methods: {update_method: {path: in}}, `
	var indexes []string
	for i := range maxIndexes + 1 {
		indexes = append(indexes, fmt.Sprint("c", i))
	}
	wantProblems(t, withRule, map[string]string{
		replace:                            "dataset_name: missing",
		replace + `dataset_name: "{name}"`: "unknown placeholder",
		update + `dataset_name: "{file}"`:  "id_keys: missing",
		`dataset_name: d`:                  "import_methods: missing",

		update + `dataset_name: "{folder}", table: {name: Own}`: "one table cannot hold",
	})
	wantProblems(t, func(s string) string { return withRule(`dataset_name: d, ` + s) }, map[string]string{
		`import_methods: {replace: {}}`:                 "did you mean replace_method?",
		replace + `table: {name: Own}`:                  "table.exclusive: a replace deletes items of Own",
		replace + `table: {name: Own, exclusive: true}`: "",
		update + `table: {name: Own}`:                   "",
		update + `table: {exclusive: true}`:             "table.name: missing",
		update + `table: {name: "a b"}`:                 "not a table's name",
		update + `table: {name: Own}, indexes: [a]`:     "make the indexes yourself",
		update + `indexes: [a, A]`:                      `names "A" twice`,
		update + `max_write_units: 0`:                   "whole number from 1",
		update + `expect_every: daily`:                  "such as 90m",
		update + `expect_every: 0h`:                     "such as 90m",

		update + `indexes: [` + strings.Join(indexes, ", ") + `]`:                                             "at most 20",
		`import_methods: {replace_method: {id_keys: k, replace_within: g}}, table: {name: Own}`:               "table.exclusive",
		`import_methods: {update_method: {id_keys: k, replace_within: g}}, table: {name: Own}`:                "table.exclusive",
		`import_methods: {replace_method: {file_format: listing}}, result_actions: {success: {type: delete}}`: "a listing mirrors its folder",
	})
}

func TestMethodsMustNotShareFiles(t *testing.T) {
	wantProblems(t, func(s string) string { return withRule(`dataset_name: d, import_methods: {` + s + `}`) }, map[string]string{
		`replace_method: {path: in}, update_method: {path: /in/}`:                            "takes files that replace_method takes too",
		`replace_method: {}, update_method: {file_match_regex: delta.*}`:                     "takes files that replace_method takes too",
		`replace_method: {file_match_regx: a}, update_method: {file_match_regex: b}`:         "did you mean file_match_regex?",
		`replace_method: {path_pattern: {deny: d}}, update_method: {file_match_regex: d.*}`:  "",
		`replace_method: {path: a, id_keys: [k]}, update_method: {path: b, id_keys: [" K"]}`: "",
		`replace_method: {path: a, id_keys: [k]}, update_method: {path: b, id_keys: [j]}`:    "dataset d has one key",
	})
}

func TestRulesOfOneDatasetMustAgree(t *testing.T) {
	const first = `dataset_name: d, import_methods: {update_method: {id_keys: k}}}, {dataset_name: d, `
	wantProblems(t, func(s string) string { return withRule(first + s) }, map[string]string{
		`import_methods: {replace_method: {path: b, replace_within: g}}`: "",
		`import_methods: {update_method: {path: b, id_keys: j}}`:         "import_rules[1].import_methods.update_method.id_keys",
		`import_methods: {update_method: {path: b}}, table: {name: Own}`: "dataset d has one table",
	})
}

func TestResultActionProblems(t *testing.T) {
	wantProblems(t, func(s string) string {
		return withRule(`dataset_name: e, import_methods: {replace_method: {path: "other/**/*.csv"}}}, {
			dataset_name: d, import_methods: {replace_method: {path: /in}}, result_actions: {failure: [` + s + `]}`)
	}, map[string]string{
		`{path: done}`:                   "type: missing",
		`{type: copy}`:                   "use one of delete, move",
		`{type: move}`:                   "path: missing",
		`{type: delete, path: done}`:     "only for move",
		`{type: delete}, {type: delete}`: "give only one action",
		`{type: move, path: "{file}"}`:   "without wildcards or placeholders",
		`{type: move, path: "s3://b/x"}`: "not a URL",
		`{type: move, path: ./in/}`:      "would be imported again",
		`{type: move, path: other}`:      "would be imported again",
		`{type: move, path: x/../in}`:    "write the path without it",
		`{type: move, path: in/failed}`:  "",
		`{type: move, path: other/done}`: "",
	})
}

func TestMethodProblems(t *testing.T) {
	wantProblems(t, func(s string) string { return withMethod("replace", s) }, map[string]string{
		`action: insert`:                            "not an action of replace_method",
		`path: "sftp://h/in"`:                       "not a URL",
		`path: in/../out`:                           "write the path without it",
		`path: ../../in`:                            "",
		`path: [a]`:                                 "expected a single value",
		`file_match_regex: "*.csv"`:                 "write .* for any text",
		`file_match_regex: "(?!x)"`:                 "cannot look ahead",
		`path_pattern: {deny: [a, "("]}`:            "path_pattern.deny[1]: missing closing )",
		`worksheet_pattern: {allow: "["}`:           "worksheet_pattern.allow[0]",
		`trailer: "("`:                              "trailer: missing closing )",
		`settle_seconds: -1`:                        "from 0 to 86400",
		`combine: {}`:                               "say when the snapshot is whole",
		`combine: {expect_files: 2, ready_file: a}`: "keep one",
		`combine: {ready_file: a/b}`:                "give only the name",
		`combine: {ready_file: ok}, path: in/*.csv`: "would never be seen",
		`encoding: ansi`:                            `"ansi" is not known`,
		`quote: ab`:                                 "give one character",
		`delimiter: '"'`:                            "holds a line break or the quote",
		`header_row: 1.5`:                           "whole number",
		`header_row: 3, last_row: 3`:                "greater than header_row",
		`sheet: a, active_sheet_only: true`:         "keep one",
		`include_content: true`:                     "only for a listing",
		`id_keys: [a, ""]`:                          "name is empty",
		`columns: [a]`:                              "expected columns by name",
		`columns: {a: {}, " A": {}}`:                "twice",
		`columns: {a: {type: int}}`:                 "columns.a.type",
		`columns: {a: {type: number, pad: 4}}`:      "keeps no leading zeros",
		`only_listed_columns: true`:                 "columns: missing",
		`decimal: ";"`:                              "not a decimal mark",
		`replace_within: po`:                        "id_keys: missing",
		`delete_when: {column: a, values: b}`:       "only for update_method",
		`max_delete_percent: 101`:                   "number from 0 to 100",
		`max_delete_percent: NaN`:                   "number from 0 to 100",
	})
	wantProblems(t, func(s string) string { return withMethod("update", `id_keys: k, `+s) }, map[string]string{
		`action: replace`:                    "use upsert, insert, update, delete",
		`combine: {expect_files: 2}`:         "only replace_method",
		`action: delete, replace_within: po`: "works only with replace or upsert",
		`delete_when: {values: b}`:           "delete_when.column: missing",
		`delete_when: {column: a}`:           "delete_when.values: missing",
	})
}

// A setting that no file can satisfy must fail here. Found later, it would be taken for a fault of the file.
func TestSettingsThatNoFileCanSatisfy(t *testing.T) {
	for _, c := range []struct{ job, sets, want string }{
		{`columns: {due: {format: DD.MM.YYY}}`, "columns.due.format=DD.MM.YYY", `columns.due.format: "DD.MM.YYY" is not a valid format`},
		{`columns: {due: {format: MM.YYYY}}`, "columns.due.format=MM.YYYY", "it needs a day, a month and a year"},
		{`columns: {x: {format: QQ}}`, "columns.x.format=QQ", `"q" has no meaning in it`},
		{`encoding: iso-2022-kr`, "encoding=iso-2022-kr", "is not known"},
		{`trailer: '\QEND'`, `trailer=\QEND`, `trailer: \Q is not closed`},
		{`columns: {_id: {from: id}}`, "columns._id.from=id", "reserved for each record's key"},
		{`file_format: tsv, quote: "\t"`, "file_format=tsv quote=\t", "a tab separates the fields"},
	} {
		_, err := Parse("feed", []byte(withMethod("replace", c.job)))
		wantProblem(t, err, c.want)
		_, err = ParseSet(Replace, strings.Split(c.sets, " "))
		wantProblem(t, err, c.want)
	}
}
