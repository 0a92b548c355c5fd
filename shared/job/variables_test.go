package job_test

import (
	"fmt"
	"strings"
	"testing"

	"sluice/shared/job"
)

func jobWithMethod(settings string) []byte {
	return fmt.Appendf(nil, `{"credentials": {"type": "local"},
		"import_rules": [{"dataset_name": "d", "import_methods": {"replace_method": {%s}}}]}`, settings)
}

func TestVariablesAreFilledInAsText(t *testing.T) {
	environment := map[string]string{"ENV": "dev", "ROWS": "7", "USER": "root", "NULL": "x", "file": "x"}
	variables, err := job.ParseVariables(
		[]string{"ENV=prod", `ODD=a", "sheet": "b\`, "AGAIN=${ENV}", "NONE=", "WORD=null", "BRACES={id}"},
		func(name string) string { return environment[name] })
	if err != nil {
		t.Fatal(err)
	}
	for written, meant := range map[string]string{
		`"path": "${ENV}/${USER}${NONE}"`:                  `"path": "prod/root"`,
		`"path": "${ODD}"`:                                 `"path": "a\", \"sheet\": \"b\\"`,
		`"path": "${AGAIN}/$${ENV}"`:                       `"path": "${ENV}/${ENV}"`,
		`"sheet": "[${ENV}]\\${ENV}"`:                      `"sheet": "[prod]\\prod"`,
		`"sheet": "${WORD}"`:                               `"sheet": "null"`,
		`"max_rejects": "${ROWS}"`:                         `"max_rejects": 7`,
		`"where": {"value": "${USER}"}`:                    `"where": {"value": "root"}`,
		`"file_match_regex": "[a-z]+_${ENV}\\.csv$"`:       `"file_match_regex": "[a-z]+_prod\\.csv$"`,
		`"columns": {"c": {"value": "${ENV}-${BRACES}"}}`:  `"columns": {"c": {"value": "prod-{{id}}"}}`,
		`"file_match_regex": "a\\${ENV}[${A}]\\Q${B}\\E$"`: "",
		`"path_pattern": {"deny": ["\\${2}", "\\${A}"]}`:   "",
		`"columns": {"c": {"value": "${USER} ${amount}"}}`: "",
		`"null_values": ["${NULL}"]`:                       "",
		`"sheet": "$ENV ${file} ${} ${a b} $$ ${"`:         "",
	} {
		if meant == "" {
			meant = written
		}
		got, err := job.ParseFile("j", jobWithMethod(written), &variables)
		if err != nil {
			t.Errorf("%s: %v", written, err)
			continue
		}
		want, err := job.Parse("j", jobWithMethod(meant))
		if err != nil || string(got.JSON()) != string(want.JSON()) {
			t.Errorf("%s gave %s, want %s (error: %v)", written, got.JSON(), meant, err)
		}
	}
}

func TestEachUnsetVariableIsNamedAndCausesNoOtherProblem(t *testing.T) {
	variables := job.Variables{Getenv: func(string) string { return "" }}
	_, err := job.ParseFile("j", jobWithMethod(`"path": "${A}/${B}", "max_rejects": "${C}"`), &variables)
	for _, want := range []string{"3 problems", "line 2: import_rules[0].import_methods.replace_method.path: A is not set", "B is not", "C is not"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
