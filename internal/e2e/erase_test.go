package e2e

import (
	"strings"
	"testing"

	"sluice/internal/awstest"
	"sluice/shared/erase"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
)

func TestTheOperatorsPolicyAllowsNoMoreThanTheCommandsNeed(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	allowed := d.shippedPolicy("operator-policy.json")
	for _, need := range []awstest.Need{
		{Action: "dynamodb:DeleteTable", Resource: arn("dynamodb", "table/"+ownTable)},
		{Action: "dynamodb:DeleteTable", Resource: arn("dynamodb", "table/"+d.name+".control")},
		{Action: "dynamodb:DeleteTable", Resource: arn("dynamodb", "table/other.data.suppliers")},
		{Action: "dynamodb:DeleteBackup", Resource: arn("dynamodb", "table/"+d.name+".data.suppliers/backup/1")},
		{Action: "s3:DeleteObject", Resource: "arn:aws:s3:::" + d.work + "/content/a"},
		{Action: "s3:DeleteObject", Resource: "arn:aws:s3:::" + d.source + "/a.csv"},
		{Action: "secretsmanager:DeleteSecret", Resource: arn("secretsmanager", "secret:other-AbCdEf")},
		{Action: "ssm:DeleteParameter", Resource: arn("ssm", "parameter/"+d.name+"/work-bucket")},
		{Action: "lambda:InvokeFunction", Resource: arn("lambda", "function:"+d.name+"-match")},
	} {
		if allowed.allows(need) {
			t.Errorf("the operator is allowed %s on %s", need.Action, need.Resource)
		}
	}
}

func TestTheOperatorsPolicyIsEnoughToPurgeAndDrop(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	d.uploaded(d.put("delta-1.csv", "id,name\n1,Ann\n"))
	eraser := erase.Eraser{Runner: d.backend.Runner, Jobs: d.backend.Jobs}
	equal(t, "the purged files", must(eraser.Purge(t.Context(), "suppliers")).Files, 1)
	equal(t, "the table", d.names("suppliers"), map[string]string{"1": "Ann"})
	check(t, jobstore.RemoveJob(t.Context(), d.backend.Jobs, "suppliers"))
	must(eraser.Drop(t.Context(), "suppliers"))
	equal(t, "the freshness", must(d.backend.Ledger.Freshness(t.Context(), "suppliers")).Run, "")
	equal(t, "the datasets", len(must(d.backend.Datasets().Names(t.Context()))), 0)
}

func TestTheOperatorsPolicyIsEnoughToEraseLargeFiles(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.putJob("scans", d.inboxJob(`"dataset_name": "scans", "import_methods": {
		"replace_method": {"path": "scans", "file_format": "listing", "include_content": true}}`), nil)
	d.uploaded(d.put("scans/a.pdf", strings.Repeat("first", 100_000)))
	d.uploaded(d.put("scans/a.pdf", strings.Repeat("second", 100_000)))
	stored := func() []string {
		return must(d.backend.Runner.Store.Blobs.List(t.Context(), ledger.ContentFolder("scans")))
	}

	eraser := erase.Eraser{Runner: d.backend.Runner, Jobs: d.backend.Jobs}
	equal(t, "the large files before", must(eraser.Purge(t.Context(), "scans")).LargeFiles, 2)
	current := strings.TrimPrefix(d.get("scans", "scans/a.pdf")["content_url"], "s3://"+d.work+"/")
	equal(t, "the large files after a purge", stored(), []string{current})
	check(t, jobstore.RemoveJob(t.Context(), d.backend.Jobs, "scans"))
	must(eraser.Drop(t.Context(), "scans"))
	equal(t, "the large files after a drop", len(stored()), 0)
}
