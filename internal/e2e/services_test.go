package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/sftptest"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/stack"
	"sluice/shared/store"
)

func TestUnwatchedUploadsSpareParameterStoreAndANewJobIsSeen(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("other", d.inboxJob(`"dataset_name": "other", "import_methods": {"replace_method": {"path": "other"}}`), nil)
	environment := d.environment("upload")
	warm := must(stack.NewFunctions(t.Context(), d.config("upload"), func(name string) string { return environment[name] }, io.Discard))
	upload := func(key string) []string {
		event := decode[stack.S3Event]([]byte(d.put(key, "id,name\n1,Row\n")))
		return outcomes(must(warm.Upload(t.Context(), event)).Runs)
	}
	for i := range 50 {
		equal(t, "the runs", upload(fmt.Sprintf("logs/%d.csv", i)), nil)
	}
	calls := 0
	for _, call := range d.aws.Calls() {
		if call.AccessKey == "upload" && call.Service == "ssm" {
			calls++
		}
	}
	if calls == 0 || calls > 5 {
		t.Errorf("50 events made %d calls of Parameter Store", calls)
	}

	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	equal(t, "the runs of a job stored just before", upload("full.csv"), []string{"full.csv succeeded +1 ~0 -0"})
}

func TestAFileWhoseEventIsLostIsImportedWithinTheHour(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.putJob("suppliers", d.inboxJob(suppliers("")), nil)
	start := time.Now()
	equal(t, "the first tick's calls", d.tick(start), nil)
	d.put("full.csv", "id,name\n1,Row\n")
	equal(t, "the calls within the hour", d.tick(start.Add(59*time.Minute)), nil)
	equal(t, "the calls after it", d.tick(start.Add(time.Hour)), []string{`{"job":"suppliers"}`})
	equal(t, "the runs", d.poll("suppliers"), []string{"full.csv succeeded +1 ~0 -0"})
	equal(t, "the next tick's calls", d.tick(start.Add(61*time.Minute)), nil)
}

func TestAWrongPasswordIsTriedOnceUntilAPersonAsks(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	server := sftptest.Start(t, sftptest.Account("erp"))
	putOnServer(t, server, "full.csv", "id,name\n1,Row\n", time.Hour)
	text := jobText(server.Credentials, suppliers(""), `"schedule": "* * * * *"`)
	d.putJob("suppliers", text, &job.Secrets{Password: "last year's password"})
	_, err := d.invoke("poll", pollEvent("suppliers"))
	wantContains(t, err, "refused the login")
	attempts := server.LoginAttempts()

	equal(t, "the runs of Lambda's retry", d.poll("suppliers"), nil)
	for _, minutes := range []time.Duration{1, 2, 30} {
		equal(t, "the ticks' calls", d.tick(time.Now().Add(minutes*time.Minute)), nil)
	}
	equal(t, "the login attempts", server.LoginAttempts(), attempts)
	equal(t, "the alerts", len(d.takeAlerts()), 1)

	d.putJob("suppliers", text, &server.Secrets)
	equal(t, "the runs asked for", outcomes(summaries(must(d.backend.RunRemote(t.Context(), "suppliers")))), []string{"full.csv succeeded +1 ~0 -0"})
}

func TestNoFunctionAsksForMoreThanTheLeastMemory(t *testing.T) {
	tp := parseTemplate(t, projectFile("template.yaml"), "s", map[string]string{"MemorySize": "512"})
	var sizes []string
	for _, function := range functions {
		sizes = append(sizes, fmt.Sprint(tp.property(resourceOf(function), "MemorySize")))
	}
	equal(t, "the megabytes", sizes, []string{"256", "512", "512", "512", "512"})
}

// largestBatch shows the cap of the writes since it was last asked, since a capped batch is a tenth of a second's worth.
func (d *deployed) largestBatch() (largest int) {
	for _, body := range d.takeBodies("BatchWriteItem") {
		largest = max(largest, len(must(dynamosim.ParseRequest("BatchWriteItem", string(body))).Writes))
	}
	return largest
}

func TestAnUnfinishedRunFollowsItsTableAndItsJob(t *testing.T) {
	t.Parallel()
	d := deploy(t, awstest.FullDynamoDB)
	d.aws.CreateTable(t, store.TableInfo{Name: ownTable, Key: []store.Attribute{{Name: "id", Kind: record.String}}, WriteCapacity: 100})
	rule := suppliers("") + `, "table": {"name": "` + ownTable + `", "exclusive": true}`
	d.putJob("suppliers", d.inboxJob(rule), nil)
	file, _ := numbered(0, 30)
	d.put("delta.csv", file)
	allow := d.deny("BatchWriteItem")
	// The writes are denied before they are recorded, so this looks at them first.
	var largest atomic.Int64
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == "BatchWriteItem" {
			largest.Store(int64(bytes.Count(call.Body, []byte("PutRequest"))))
		}
		next.ServeHTTP(w, r)
	})
	wantBatch := func(what string, want int64) {
		t.Helper()
		_, err := d.invoke("poll", pollEvent("suppliers"))
		wantContains(t, err, "AccessDenied")
		equal(t, what, largest.Load(), want)
	}
	wantBatch("a batch at half the table's capacity", 5)

	must(dynamodb.NewFromConfig(d.aws.Config).UpdateTable(t.Context(), &dynamodb.UpdateTableInput{
		TableName:             new(ownTable),
		ProvisionedThroughput: &types.ProvisionedThroughput{ReadCapacityUnits: new(int64(200)), WriteCapacityUnits: new(int64(200))},
	}))
	wantBatch("a batch after the table has grown", 10)

	allow()
	d.putJob("suppliers", d.inboxJob(rule+`, "max_write_units": 200`), nil)
	equal(t, "the runs", d.poll("suppliers"), []string{"delta.csv succeeded +30 ~0 -0"})
	equal(t, "a batch at the job's new cap", d.largestBatch(), 20)
}

func TestReadsAreCappedByTheRuleOrAtHalfAUsersTable(t *testing.T) {
	t.Parallel()
	// A capped request is a fifth of a second's worth.
	for settings, want := range map[string]int{"": 20, `, "max_read_units": 50`: 10} {
		d := deploy(t, awstest.FullDynamoDB)
		d.aws.CreateTable(t, store.TableInfo{Name: ownTable, Key: []store.Attribute{{Name: "id", Kind: record.String}}, WriteCapacity: 200})
		d.putJob("suppliers", d.inboxJob(suppliers("")+`, "table": {"name": "`+ownTable+`", "exclusive": true}`+settings), nil)
		file, _ := numbered(0, 30)
		equal(t, "the runs", d.uploaded(d.put("delta.csv", file)), []string{"delta.csv succeeded +30 ~0 -0"})
		largest := 0
		for _, body := range d.takeBodies("BatchGetItem") {
			largest = max(largest, bytes.Count(body, []byte(`"id"`)))
		}
		equal(t, "the most keys in a request", largest, want)
	}
}
