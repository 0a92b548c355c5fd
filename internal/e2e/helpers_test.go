package e2e

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice/internal/awstest"
	"sluice/internal/sftptest"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/stack"
)

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got, cmpopts.EquateEmpty())
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantContains(t testing.TB, text any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(text), word) {
			t.Errorf("%q is missing from: %v", word, text)
		}
	}
}

// jobText returns a job of one rule. Each setting is a member of the job.
func jobText(place job.Credentials, rule string, settings ...string) string {
	return fmt.Sprintf(`{"credentials": %s, "import_rules": [{%s}], %s}`, must(json.Marshal(place)), rule, strings.Join(settings, ", "))
}

func (d *deployed) inboxJob(rule string, settings ...string) string {
	return jobText(job.Credentials{Type: job.S3, Bucket: d.inbox}, rule, settings...)
}

// suppliers is a rule for snapshots and deltas. The settings are those of both methods.
func suppliers(settings string) string {
	return fmt.Sprintf(`"dataset_name": "suppliers", "import_methods": {
		"replace_method": {"file_match_regex": "full.*\\.(csv|xlsx)", %s},
		"update_method": {"file_match_regex": "delta.*\\.csv", "id_keys": ["id"], %[1]s}}`, settings)
}

const withResultActions = `, "result_actions": {"success": [{"type": "delete"}], "failure": [{"type": "move", "path": "failed"}]}`

// putOnServer puts a file of that age on the server.
func putOnServer(t testing.TB, server *sftptest.Server, name, content string, age time.Duration) {
	path := filepath.Join(server.Root, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
}

// putIn gives each file a later time than the one before, since files of one time are ordered by kind and name.
func (d *deployed) putIn(bucket, key, content string) {
	resolution := time.Millisecond
	if awstest.Outside() {
		resolution = time.Second // moto's, like S3's
	}
	d.putting.Lock()
	defer d.putting.Unlock()
	time.Sleep(time.Until(d.lastPut.Truncate(resolution).Add(resolution)))
	must(s3.NewFromConfig(d.aws.Config).PutObject(d.t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(content)}))
	d.lastPut = time.Now()
}

// put uploads a file to the inbox, and returns the event that EventBridge would send.
func (d *deployed) put(key, content string) (event string) {
	d.putIn(d.inbox, key, content)
	return sample("upload-eventbridge", "example-inbox", d.inbox, "drop/März a+b.csv", key)
}

func (d *deployed) keysIn(bucket string) (keys []string) {
	for _, object := range must(s3.NewFromConfig(d.aws.Config).ListObjectsV2(d.t.Context(), &s3.ListObjectsV2Input{Bucket: &bucket})).Contents {
		keys = append(keys, *object.Key)
	}
	return keys
}

// sample returns an event of events/ with those replacements.
func sample(name string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(projectFile("events/" + name + ".json"))
}

func (d *deployed) answer(function, event string) stack.Response {
	d.t.Helper()
	answer, err := d.invoke(function, event)
	check(d.t, err)
	return decode[stack.Response](answer)
}

func (d *deployed) uploaded(event string) []string {
	d.t.Helper()
	return outcomes(d.answer("upload", event).Runs)
}

func pollEvent(name string) string { return sample("poll", "suppliers", name) }

func (d *deployed) poll(name string) []string {
	d.t.Helper()
	return outcomes(d.answer("poll", pollEvent(name)).Runs)
}

// outcomes gives each run as its file, its status, and the rows inserted, updated and deleted.
func outcomes(runs []ledger.Summary) (lines []string) {
	for _, run := range runs {
		lines = append(lines, fmt.Sprintf("%s %s +%d ~%d -%d", run.File, run.Status, run.Inserted, run.Updated, run.Deleted))
	}
	return lines
}

// tick runs the schedule, and returns the events that it has queued for the poll function.
func (d *deployed) tick(at time.Time) (events []string) {
	d.t.Helper()
	d.takeBodies("Invoke")
	_, err := d.invoke("schedule", sample("schedule", "2024-03-25T06:00:00Z", at.UTC().Format(time.RFC3339)))
	check(d.t, err)
	for _, event := range d.takeBodies("Invoke") {
		events = append(events, string(event))
	}
	return events
}

// takeAlerts returns the subject and text of each alert since it was last asked.
func (d *deployed) takeAlerts() (alerts []string) {
	for _, body := range d.takeBodies("Publish") {
		form := must(url.ParseQuery(string(body)))
		alerts = append(alerts, form.Get("Subject")+"\n"+form.Get("Message"))
	}
	return alerts
}

// deny refuses the operation until allow is called.
func (d *deployed) deny(operation string) (allow func()) {
	return d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == operation {
			call.Refuse(w, http.StatusBadRequest, "AccessDeniedException")
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

type item = map[string]types.AttributeValue

// attributeTexts gives each attribute as its text, a number or a boolean after "#".
func attributeTexts(attributes item) map[string]string {
	texts := map[string]string{}
	for name, value := range attributes {
		switch value := value.(type) {
		case *types.AttributeValueMemberS:
			texts[name] = value.Value
		case *types.AttributeValueMemberN:
			texts[name] = "#" + value.Value
		case *types.AttributeValueMemberBOOL:
			texts[name] = fmt.Sprint("#", value.Value)
		default:
			texts[name] = fmt.Sprint(value)
		}
	}
	return texts
}

// reader is the access key of an application that has infra/reader-policy.json.
const reader = "reader"

func (d *deployed) table(dataset string) *string { return new(d.name + ".data." + dataset) }

// get reads a record as any application would.
func (d *deployed) get(dataset, id string) map[string]string {
	return attributeTexts(must(dynamodb.NewFromConfig(d.config(reader)).GetItem(d.t.Context(),
		&dynamodb.GetItemInput{TableName: d.table(dataset), Key: item{"_id": &types.AttributeValueMemberS{Value: id}}})).Item)
}

// names returns the column "name" of a dataset, by key.
func (d *deployed) names(dataset string) map[string]string {
	names := map[string]string{}
	for found := range d.scan(d.config(reader), *d.table(dataset)) {
		names[found["_id"]] = found["name"]
	}
	return names
}

// scan yields a table's items as attributeTexts gives them.
func (d *deployed) scan(config aws.Config, table string) iter.Seq[map[string]string] {
	return func(yield func(map[string]string) bool) {
		for pages := dynamodb.NewScanPaginator(dynamodb.NewFromConfig(config), &dynamodb.ScanInput{TableName: &table}); pages.HasMorePages(); {
			for _, found := range must(pages.NextPage(d.t.Context())).Items {
				if !yield(attributeTexts(found)) {
					return
				}
			}
		}
	}
}
