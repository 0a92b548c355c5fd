package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/xuri/excelize/v2"

	"sluice/internal/awstest"
	"sluice/internal/sftptest"
	"sluice/shared/job"
)

func TestReplaceAndUpsertWithOnlyTheStacksName(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.stackNameOnly = true
	for _, optional := range []string{"StateMachineArn", "AlertTopicArn"} {
		must(ssm.NewFromConfig(d.aws.Config).DeleteParameter(t.Context(), &ssm.DeleteParameterInput{Name: new(d.template.ref(optional).(string))}))
	}
	for _, c := range []struct {
		method, outcome string
		want            map[string]string
	}{
		{"replace", "+1 ~1 -1", map[string]string{"1": "Rossum LTD", "2": "Rossum Prague"}},
		{"update", "+1 ~1 -0", map[string]string{"1": "Rossum LTD", "2": "Rossum Prague", "3": "Rossum UK"}},
	} {
		d.putJob(c.method, d.inboxJob(fmt.Sprintf(`"dataset_name": %q, "import_methods": {"%[1]s_method": {"path": %[1]q, "id_keys": ["id"]}}`, c.method)), nil)
		d.uploaded(d.put(c.method+"/1.csv", "id,name\n1,Rossum\n3,Rossum UK\n"))
		runs := d.uploaded(d.put(c.method+"/2.csv", "id,name\n1,Rossum LTD\n2,Rossum Prague\n"))
		equal(t, "the runs", runs, []string{c.method + "/2.csv succeeded " + c.outcome})
		equal(t, "after "+c.method, d.names(c.method), c.want)
	}
	equal(t, "a refusal with no topic", d.uploaded(d.put("update/3.csv", "key,name\n1,x\n")), []string{"update/3.csv failed +0 ~0 -0"})
	equal(t, "the alerts", d.takeAlerts(), nil)
}

func workbook(rows ...[]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	return must(book.WriteToBuffer()).String()
}

func TestAPollTakesASnapshotAndADeltaAndDoesTheResultActions(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	server := sftptest.Start(t)
	d.putJob("suppliers", jobText(server.Credentials, suppliers(`"path": "out", "settle_seconds": 0`)+withResultActions), &server.Secrets)
	// The names sort the other way round.
	putOnServer(t, server, "out/full.xlsx", workbook(
		[]any{"id", "name", "limit", "since"},
		[]any{1001, "Rossum", 1250.5, time.Date(2024, 3, 25, 0, 0, 0, 0, time.UTC)},
		[]any{1003, "Rossum UK", 80, time.Date(2023, 1, 2, 0, 0, 0, 0, time.UTC)},
	), 3*time.Hour)
	putOnServer(t, server, "out/delta-b.csv", "id,name\n1001,Rossum LTD\n1002,Rossum Prague\n", 2*time.Hour)
	putOnServer(t, server, "out/delta-a.csv", "number,name\n1001,Wrong\n", time.Hour)
	putOnServer(t, server, "out/x.csv.part", "id,name\n1001,Half", time.Hour)

	equal(t, "the runs", d.poll("suppliers"),
		[]string{"out/full.xlsx succeeded +2 ~0 -0", "out/delta-b.csv succeeded +1 ~1 -0", "out/delta-a.csv failed +0 ~0 -0"})
	equal(t, "the record", d.get("suppliers", "1001"),
		map[string]string{"_id": "1001", "id": "1001", "name": "Rossum LTD", "limit": "#1250.5", "since": "2024-03-25"})
	equal(t, "the files", must(fs.Glob(os.DirFS(server.Root), "[fo]*/*")), []string{"failed/delta-a.csv", "out/x.csv.part"})
	equal(t, "the next poll", d.poll("suppliers"), nil)
	if awstest.Outside() { // only a process has a temporary folder of its own
		equal(t, "the temporary files", len(must(os.ReadDir(d.temp))), 0)
	}
}

func TestPollSaysWhatItCannotDo(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("paused", d.inboxJob(suppliers(""), `"enabled": false`), nil)
	equal(t, "an upload for a paused job", d.uploaded(d.put("full.csv", "id\n1\n")), nil)
	equal(t, "paused", d.answer("poll", pollEvent("paused")).Paused, true)

	d.putParameter("/"+d.name+"/jobs/local", jobText(job.Credentials{Type: job.Local}, suppliers(""), `"enabled": true`))
	for event, want := range map[string]string{pollEvent("local"): "cannot read local folders", pollEvent("typo"): `no such job as "typo"`, "{}": `{"job": "JOB"}`} {
		_, err := d.invoke("poll", event)
		wantContains(t, err, want)
	}
}

func TestAListingKeepsLargeContentInTheWorkBucket(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("contracts", d.inboxJob(`"dataset_name": "contracts", "import_methods": {
		"replace_method": {"path": "contracts/**", "file_format": "listing", "include_content": true}}`), nil)
	large := strings.Repeat("seventeen bytes. ", 1<<20) // more than one part of an upload
	d.put("contracts/2024/large.pdf", large)
	d.uploaded(d.put("contracts/small.txt", "terms"))

	equal(t, "the small content", d.get("contracts", "contracts/small.txt")["content"], "dGVybXM=")
	key, _ := strings.CutPrefix(d.get("contracts", "contracts/2024/large.pdf")["content_url"], "s3://"+d.work+"/")
	object := must(s3.NewFromConfig(d.config(reader), func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true }).
		GetObject(t.Context(), &s3.GetObjectInput{Bucket: &d.work, Key: &key}))
	defer object.Body.Close()
	equal(t, "the large content is whole", string(must(io.ReadAll(object.Body))) == large, true)

	runs := d.uploaded(d.put("contracts/next.txt", "more"))
	if len(runs) != 1 || !strings.HasSuffix(runs[0], "succeeded +1 ~0 -0") {
		t.Errorf("a further file gave %q", runs)
	}
}

func TestAnIndexAddedLaterAnswersQueries(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	d.uploaded(d.put("delta-1.csv", "id,name,vat\n1,Rossum,CZ1\n2,Acme,GB2\n"))
	d.putJob("suppliers", d.inboxJob(suppliers("")+`, "indexes": ["vat"]`), nil)
	d.uploaded(d.put("delta-2.csv", "id,name,vat\n3,Acme Two,GB2\n"))

	var names []string
	for _, found := range must(dynamodb.NewFromConfig(d.config(reader)).Query(t.Context(), &dynamodb.QueryInput{
		TableName: d.table("suppliers"), IndexName: new("sluice.vat"), KeyConditionExpression: new("#v = :v"),
		ExpressionAttributeNames: map[string]string{"#v": "vat"}, ExpressionAttributeValues: item{":v": &types.AttributeValueMemberS{Value: "GB2"}},
	})).Items {
		names = append(names, attributeTexts(found)["name"])
	}
	equal(t, "the suppliers found", slices.Sorted(slices.Values(names)), []string{"Acme", "Acme Two"})
}

// vendorKey is an access key that has infra/source-bucket-policy.json.
const vendorKey = "vendor"

func TestAnotherBucketIsReadWithKeysARoleOrTheFunctionsOwnRights(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putIn(d.source, "prices.csv", "id,name\n1,Bolt\n")
	for _, mode := range []struct {
		name, role, actions string
		secrets             *job.Secrets
	}{
		{name: "keys", secrets: &job.Secrets{AccessKeyID: vendorKey, SecretAccessKey: "the-vendors-secret"}},
		{name: "role", role: feedRole},
		{name: "own", actions: `, "result_actions": {"success": [{"type": "move", "path": "done"}]}`},
	} {
		rule := fmt.Sprintf(`"dataset_name": %q, "import_methods": {"replace_method": {"id_keys": ["id"]}}`, mode.name) + mode.actions
		d.putJob(mode.name, jobText(job.Credentials{Type: job.S3, Bucket: d.source, RoleARN: mode.role}, rule), mode.secrets)
		equal(t, "with "+mode.name, d.poll(mode.name), []string{"prices.csv succeeded +1 ~0 -0"})
	}
	equal(t, "the files", d.keysIn(d.source), []string{"done/prices.csv"})
	equal(t, "the job's own keys were used", slices.ContainsFunc(d.aws.Calls(), func(c awstest.Call) bool { return c.AccessKey == vendorKey }), true)
}
