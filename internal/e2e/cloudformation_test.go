package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"sluice/internal/awstest"
)

const root = "../../"

// template is template.yaml for one stack. It works out as much of CloudFormation as roles and environments use.
type template struct {
	Parameters map[string]struct {
		Type    string `yaml:"Type"`
		Default string `yaml:"Default"`
	} `yaml:"Parameters"`
	Conditions map[string]yaml.Node `yaml:"Conditions"`
	Globals    struct {
		Function yaml.Node `yaml:"Function"`
	} `yaml:"Globals"`
	Resources map[string]struct {
		Type                string               `yaml:"Type"`
		DeletionPolicy      string               `yaml:"DeletionPolicy"`
		UpdateReplacePolicy string               `yaml:"UpdateReplacePolicy"`
		Properties          map[string]yaml.Node `yaml:"Properties"`
	} `yaml:"Resources"`

	t     testing.TB
	stack string
	given map[string]string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func projectFile(name string) string { return string(must(os.ReadFile(root + name))) }

func parseTemplate(t testing.TB, text, stack string, parameters map[string]string) *template {
	tp := &template{t: t, stack: stack, given: map[string]string{
		"AWS::StackName": stack, "AWS::Partition": "aws", "AWS::Region": awstest.Region, "AWS::AccountId": awstest.Account,
	}}
	check(t, yaml.Unmarshal([]byte(text), tp))
	for name, parameter := range tp.Parameters {
		tp.given[name] = parameter.Default
	}
	maps.Copy(tp.given, parameters)
	return tp
}

func arn(service, resource string) string {
	return fmt.Sprintf("arn:aws:%s:%s:%s:%s", service, awstest.Region, awstest.Account, resource)
}

func (tp *template) property(resource, name string) any {
	node := tp.Resources[resource].Properties[name]
	return tp.value(&node)
}

// ref gives Ref, or GetAtt if the name has a dot. Roles and policies stand for themselves.
func (tp *template) ref(name string) any {
	value, given := tp.given[name]
	if given && tp.Parameters[name].Type == "CommaDelimitedList" {
		return strings.Split(value, ",")
	}
	if given {
		return value
	}
	id, attribute, _ := strings.Cut(name, ".")
	physicalName := strings.ToLower(tp.stack + "-" + id)
	switch tp.Resources[id].Type + " " + attribute {
	case "AWS::IAM::Role Arn", "AWS::IAM::ManagedPolicy ":
		return id
	case "AWS::S3::Bucket ":
		return physicalName
	case "AWS::SNS::Topic ":
		return arn("sns", physicalName)
	case "AWS::SQS::Queue Arn":
		return arn("sqs", physicalName)
	case "AWS::Logs::LogGroup Arn":
		return arn("logs", "log-group:"+physicalName)
	case "AWS::SSM::Parameter ":
		return tp.property(id, "Name")
	case "AWS::SSM::Parameter Value":
		return tp.property(id, "Value")
	case "AWS::DynamoDB::Table Arn":
		return arn("dynamodb", fmt.Sprint("table/", tp.property(id, "TableName")))
	case "AWS::Serverless::Function Arn":
		return arn("lambda", fmt.Sprint("function:", tp.property(id, "FunctionName")))
	case "AWS::Serverless::StateMachine ":
		return arn("states", fmt.Sprint("stateMachine:", tp.property(id, "Name")))
	}
	if name != "AWS::NoValue" {
		tp.t.Fatalf("the tests cannot work out %s in template.yaml", name)
	}
	return nil
}

func (tp *template) condition(name string) bool {
	node := tp.Conditions[name]
	return tp.value(&node).(bool)
}

var variable = regexp.MustCompile(`\$\{([^}]+)\}`)

func (tp *template) substitute(text string, own map[string]any) string {
	return variable.ReplaceAllStringFunc(text, func(found string) string {
		name := found[2 : len(found)-1]
		value, ok := own[name]
		if ok {
			return value.(string)
		}
		return tp.ref(name).(string)
	})
}

func (tp *template) value(node *yaml.Node) any {
	if node.Tag == "!If" && tp.condition(node.Content[0].Value) {
		return tp.value(node.Content[1])
	}
	if node.Tag == "!If" {
		return tp.value(node.Content[2])
	}
	var parts []any
	for _, child := range node.Content {
		parts = append(parts, tp.value(child))
	}
	switch node.Tag {
	case "!Ref", "!GetAtt":
		return tp.ref(node.Value)
	case "!Sub":
		if parts == nil {
			return tp.substitute(node.Value, nil)
		}
		return tp.substitute(parts[0].(string), parts[1].(map[string]any))
	case "!Join":
		return strings.Join(parts[1].([]string), parts[0].(string))
	case "!Split":
		return strings.Split(parts[1].(string), parts[0].(string))
	case "!Condition":
		return tp.condition(node.Value)
	case "!Equals":
		return parts[0] == parts[1]
	case "!Not":
		return parts[0] == false
	case "!And":
		return !slices.Contains(parts, false)
	case "!!seq":
		return slices.DeleteFunc(parts, func(part any) bool { return part == nil })
	case "!!map":
		members := map[string]any{}
		for pair := range slices.Chunk(parts, 2) {
			members[pair[0].(string)] = pair[1]
		}
		return members
	default:
		return node.Value
	}
}
