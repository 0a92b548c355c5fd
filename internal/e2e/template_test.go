package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"sluice/shared/store"
)

func defaultTemplate(t *testing.T) *template {
	return parseTemplate(t, projectFile("template.yaml"), "s", nil)
}

func TestDeletingTheStackDeletesNoData(t *testing.T) {
	kept := 0
	for id, resource := range defaultTemplate(t).Resources {
		if strings.HasPrefix(resource.Type, "AWS::S3::") || resource.Type == "AWS::DynamoDB::Table" {
			equal(t, "the policies of "+id, resource.DeletionPolicy+" "+resource.UpdateReplacePolicy, "RetainExceptOnCreate Retain")
			kept++
		}
	}
	equal(t, "the ledger, and two buckets with their policies", kept, 5)
}

func TestOnlyRetiredPlansAndKeptFilesExpire(t *testing.T) {
	type tag struct{ Key, Value string }
	type rule struct {
		Prefix, ExpirationInDays string
		TagFilters               []tag
	}
	equal(t, "the rules", convertViaJSON[struct{ Rules []rule }](defaultTemplate(t).property("WorkBucket", "LifecycleConfiguration")).Rules,
		[]rule{{store.PlanBlobs, "90", []tag{{"retired", "true"}}}, {store.FileBlobs, "400", nil}, {Prefix: store.FileBlobs}, {}})
}

// A transition in the rule that expires files would fail the deployment for a low FileDays.
func TestOldFilesMoveToAClassThatReadsAtOnceByARuleOfTheirOwn(t *testing.T) {
	type transition struct{ StorageClass string }
	type rule struct {
		ExpirationInDays, ObjectSizeGreaterThan string
		Transitions                             []transition
	}
	rules := convertViaJSON[struct{ Rules []rule }](defaultTemplate(t).property("WorkBucket", "LifecycleConfiguration")).Rules
	moving := slices.DeleteFunc(rules, func(r rule) bool { return len(r.Transitions) == 0 })
	equal(t, "the rules", moving, []rule{{ObjectSizeGreaterThan: "131072", Transitions: []transition{{StorageClass: "GLACIER_IR"}}}})
}

func TestBothBucketsAbortIncompleteUploads(t *testing.T) {
	for _, bucket := range []string{"WorkBucket", "InboxBucket"} {
		wantContains(t, defaultTemplate(t).property(bucket, "LifecycleConfiguration"), "AbortIncompleteMultipartUpload:map[DaysAfterInitiation:")
	}
}

func TestEachFunctionIsBuiltFromItsOwnFolder(t *testing.T) {
	tp := defaultTemplate(t)
	for _, function := range functions {
		equal(t, "the name", tp.property(resourceOf(function), "FunctionName"), any("s-"+function))
		wantContains(t, projectFile(tp.property(resourceOf(function), "CodeUri").(string)+"/main.go"), "InLambda()."+strings.TrimSuffix(resourceOf(function), "Function"))
	}
}

func TestTheDashboardIsJSON(t *testing.T) {
	var dashboard template
	check(t, yaml.Unmarshal([]byte(projectFile("infra/dashboard.yaml")), &dashboard))
	equal(t, "valid", json.Valid([]byte(dashboard.Resources["Dashboard"].Properties["DashboardBody"].Value)), true)
}
