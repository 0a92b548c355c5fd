package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sluice/internal/awstest"
	"sluice/shared/stack"
)

var functions = []string{"schedule", "poll", "upload", "apply", "match"}

// policy is an IAM policy. Conditions are not looked at.
type policy struct {
	Statement []struct {
		Effect           string
		Action, Resource patterns
	}
}

type patterns []string

func (p *patterns) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	return json.Unmarshal(text, (*[]string)(p))
}

func (p patterns) match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		return must(regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", name))
	})
}

func (p policy) allows(need awstest.Need) (allowed bool) {
	for _, statement := range p.Statement {
		if statement.Action.match(need.Action) && statement.Resource.match(need.Resource) {
			allowed = statement.Effect == "Allow"
			if !allowed {
				break
			}
		}
	}
	return allowed
}

// denied returns what the caller needed and the policy does not allow.
func (p policy) denied(caller string, calls []awstest.Call) (denied []awstest.Need) {
	seen := map[awstest.Need]bool{}
	for _, call := range calls {
		for _, need := range call.Needs {
			if call.AccessKey == caller && !seen[need] {
				seen[need] = true
				if !p.allows(need) {
					denied = append(denied, need)
				}
			}
		}
	}
	return denied
}

func decode[T any](text []byte) (value T) {
	err := json.Unmarshal(text, &value)
	return must(value, err)
}

func convertViaJSON[T any](value any) T { return decode[T](must(json.Marshal(value))) }

func resourceOf(function string) string {
	return strings.ToUpper(function[:1]) + function[1:] + "Function"
}

// role returns all that the function's role allows.
func (tp *template) role(function string) (all policy) {
	role := tp.property(resourceOf(function), "Role").(string)
	for _, managed := range convertViaJSON[[]string](tp.property(role, "ManagedPolicyArns")) {
		all.Statement = append(all.Statement, convertViaJSON[policy](tp.property(managed, "PolicyDocument")).Statement...)
	}
	for _, inline := range convertViaJSON[[]struct{ PolicyDocument policy }](tp.property(role, "Policies")) {
		all.Statement = append(all.Statement, inline.PolicyDocument.Statement...)
	}
	return all
}

// environment returns the variables that the template sets for the function.
func (tp *template) environment(function string) map[string]string {
	type environment struct{ Variables map[string]string }
	variables := convertViaJSON[struct{ Environment environment }](tp.value(&tp.Globals.Function)).Environment.Variables
	_, own := tp.Resources[resourceOf(function)].Properties["Environment"]
	if own {
		maps.Copy(variables, convertViaJSON[environment](tp.property(resourceOf(function), "Environment")).Variables)
	}
	return variables
}

// shippedPolicy returns a policy of infra/ with its placeholders filled in.
func (d *deployed) shippedPolicy(name string) policy {
	return decode[policy]([]byte(strings.NewReplacer(
		"REGION", awstest.Region, "ACCOUNT", awstest.Account, "STACK", d.name, "ALERT_TOPIC", d.template.ref("AlertTopic").(string),
		"WORK_BUCKET", d.work, "INBOX_BUCKET", d.inbox, "SOURCE_BUCKET", d.source, "OWN_TABLE", ownTable,
	).Replace(projectFile("infra/" + name))))
}

// checkPermissions ends every test.
func (d *deployed) checkPermissions() {
	calls := d.aws.Calls()
	for _, function := range functions {
		for _, need := range d.template.role(function).denied(function, calls) {
			d.t.Errorf("template.yaml does not allow the %s function %s on %s", function, need.Action, need.Resource)
		}
	}
	for caller, file := range map[string]string{operator: "operator-policy.json", reader: "reader-policy.json", vendorKey: "source-bucket-policy.json"} {
		for _, need := range d.shippedPolicy(file).denied(caller, calls) {
			d.t.Errorf("infra/%s does not allow %s on %s", file, need.Action, need.Resource)
		}
	}
}

func TestThePermissionCheckFindsWhatARoleLacks(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("gl", d.inboxJob(`"dataset_name": "gl", "import_methods": {"replace_method": {}}`), nil)
	d.uploaded(d.put("gl.csv", "code\nA\n"))

	for _, damage := range []struct{ from, to, lost string }{
		{"- dynamodb:CreateTable", "- dynamodb:ListTables", "dynamodb:CreateTable"},
		{".Value}/plans/*", ".Value}/plan/*", "s3:PutObjectTagging"},
		{"!Ref ListJobsPolicy, !Ref PlanPolicy", "!Ref PlanPolicy", "ssm:GetParametersByPath"},
	} {
		damaged := parseTemplate(t, strings.ReplaceAll(projectFile("template.yaml"), damage.from, damage.to), d.name, nil)
		denied := damaged.role("upload").denied("upload", d.aws.Calls())
		if len(denied) != 1 || denied[0].Action != damage.lost {
			t.Errorf("with %q in the template the check finds %v, want only %s", damage.to, denied, damage.lost)
		}
	}
}

func TestRolesAllowNoMoreThanTheirWork(t *testing.T) {
	tp := parseTemplate(t, projectFile("template.yaml"), "s", map[string]string{"SourceBuckets": "one,two", "SourceBucketAccess": "read-only"})
	secret, data := arn("secretsmanager", "secret:s/jobs/a-AbCdEf"), arn("dynamodb", "table/s.data.a")
	for need, want := range map[awstest.Need]string{
		{Action: "secretsmanager:GetSecretValue", Resource: secret}:                                       "poll upload",
		{Action: "secretsmanager:GetSecretValue", Resource: arn("secretsmanager", "secret:other-AbCdEf")}: "",
		{Action: "secretsmanager:PutSecretValue", Resource: secret}:                                       "",
		{Action: "ssm:PutParameter", Resource: arn("ssm", "parameter/s/jobs/a")}:                          "",
		{Action: "dynamodb:BatchWriteItem", Resource: data}:                                               "poll upload apply",
		{Action: "dynamodb:BatchWriteItem", Resource: arn("dynamodb", "table/s-dev.data.a")}:              "",
		{Action: "dynamodb:Scan", Resource: data}:                                                         "poll upload apply",
		{Action: "dynamodb:DeleteTable", Resource: data}:                                                  "",
		{Action: "lambda:InvokeFunction", Resource: arn("lambda", "function:s-poll")}:                     "schedule",
		{Action: "s3:ListBucket", Resource: "arn:aws:s3:::one"}:                                           "poll upload",
		{Action: "s3:GetObject", Resource: "arn:aws:s3:::two/a.csv"}:                                      "poll upload",
		{Action: "s3:DeleteObject", Resource: "arn:aws:s3:::two/a.csv"}:                                   "",
		{Action: "s3:GetObject", Resource: "arn:aws:s3:::three/a.csv"}:                                    "",
		{Action: "s3:DeleteObject", Resource: "arn:aws:s3:::s-workbucket/content/datasets/d/a"}:           "",
		{Action: "s3:DeleteObject", Resource: "arn:aws:s3:::s-workbucket/files/a"}:                        "",
		{Action: "sts:AssumeRole", Resource: "arn:aws:iam::123456789012:role/any"}:                        "",
	} {
		allowed := slices.DeleteFunc(slices.Clone(functions), func(function string) bool { return !tp.role(function).allows(need) })
		got := strings.Join(allowed, " ")
		if got != want {
			t.Errorf("%v is allowed to %q, want %q", need, got, want)
		}
	}
}

func TestAStackDeployedAgainUsesWhatTheLastOneLeft(t *testing.T) {
	tp := parseTemplate(t, projectFile("template.yaml"), "s", map[string]string{"KeptWorkBucket": "old-work", "KeptInboxBucket": "old-inbox"})
	equal(t, "the work bucket", tp.ref("WorkBucketName.Value"), any("old-work"))
	for _, need := range []awstest.Need{
		{Action: "dynamodb:PutItem", Resource: arn("dynamodb", "table/s.control")},
		{Action: "s3:PutObject", Resource: "arn:aws:s3:::old-work/plans/a-1"},
		{Action: "s3:DeleteObject", Resource: "arn:aws:s3:::old-inbox/a.csv"},
	} {
		if !tp.role("upload").allows(need) {
			t.Errorf("%v is not allowed", need)
		}
	}
}

func TestTheTemplateSetsEveryVariableThatAFunctionReads(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	unset := func(tp *template, function string) (names []string) {
		environment := tp.environment(function)
		must(stack.NewFunctions(t.Context(), d.config(function), func(name string) string {
			if environment[name] == "" {
				names = append(names, name)
			}
			return environment[name]
		}, io.Discard))
		return names
	}
	for _, function := range functions {
		equal(t, "unset for "+function, unset(d.template, function), nil)
	}
	damaged := parseTemplate(t, strings.ReplaceAll(projectFile("template.yaml"), "SLUICE_ALERT_TOPIC", "SLUICE_TOPIC"), d.name, nil)
	equal(t, "unset in a damaged template", unset(damaged, "poll"), []string{"SLUICE_ALERT_TOPIC"})

	// No code of ours in a function reads a variable in any other way.
	const ownFiles = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	reading := regexp.MustCompile(`os\.(Getenv|LookupEnv|Environ|ExpandEnv)\b.?`)
	var reads []string
	for file := range strings.Lines(string(must(exec.Command("go", "list", "-deps", "-f", ownFiles, root+"functions/...").Output()))) {
		reads = append(reads, reading.FindAllString(string(must(os.ReadFile(strings.TrimSpace(file)))), -1)...)
	}
	equal(t, "reads of the environment", reads, []string{"os.Getenv,"})
}
