//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"golang.org/x/sync/errgroup"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/shared/job"
	"sluice/shared/ledger"
	s3source "sluice/shared/source/s3"
	"sluice/shared/store/dynamo"
)

// This file measures what must not grow, or grow much, with the number of files and jobs.

// setUpMany does a step for each number below count, several at once.
func setUpMany(b *testing.B, count int, step func(i int) error) {
	var group errgroup.Group
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error { return step(i) })
	}
	must(b, group.Wait())
}

// ledgerTraffic counts the calls to the ledger, and the bytes of their answers and requests.
type ledgerTraffic struct{ calls, read, written atomic.Int64 }

func (t *ledgerTraffic) String() string {
	return fmt.Sprintf("%d calls, %.1f KB read, %.1f KB written", t.calls.Load(), float64(t.read.Load())/1024, float64(t.written.Load())/1024)
}

// watchLedger counts for the processes that start from now on.
func (b *testbed) watchLedger() *ledgerTraffic {
	traffic := &ledgerTraffic{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(request))
		answer := httptest.NewRecorder()
		b.sim.ServeHTTP(answer, r)
		// Heartbeats go by the clock, and would blur the counts.
		if bytes.Contains(request, []byte(b.stack+".control")) && !bytes.Contains(request, []byte(`"holders"`)) {
			traffic.calls.Add(1)
			traffic.read.Add(int64(answer.Body.Len()))
			traffic.written.Add(int64(len(request)))
		}
		dynamosim.Answer(w, answer.Code, answer.Body.Bytes())
	}))
	b.Cleanup(front.Close)
	b.env = append(b.env, "AWS_ENDPOINT_URL_DYNAMODB="+front.URL)
	return traffic
}

func (b *testbed) putObject(key, content string) error {
	object := &s3.PutObjectInput{Bucket: new(b.stack + "-inbox"), Key: &key, Body: strings.NewReader(content)}
	_, err := s3.NewFromConfig(b.aws.Config).PutObject(b.Context(), object)
	return err
}

// uploadDelta sends one file of one row, and gives its event to the upload function.
func (b *testbed) uploadDelta(number int) {
	key := fmt.Sprintf("in/delta-%05d.csv", number)
	must(b.B, b.putObject(key, fmt.Sprintf("id,name\n%d,a\n", number)))
	_, runs := b.invoke("upload", fmt.Sprintf(`{"detail": {"bucket": {"name": "%s-inbox"}, "object": {"key": %q}}}`, b.stack, key))
	if len(runs) != 1 {
		b.Fatalf("wanted one run, got %+v", runs)
	}
	b.check(runs[0], 1)
}

// addPastUploads gives the job the records of files that it has had. Importing each would take minutes.
func (b *testbed) addPastUploads(files int, deleted bool) {
	setUpMany(b.B, files, func(i int) error { return b.putObject(fmt.Sprintf("in/delta-%05d.csv", i), "") })
	bucket, err := s3source.Open(b.Context(), b.aws.Config, job.Credentials{Type: job.S3, Bucket: b.stack + "-inbox", Region: "us-east-1"}, job.Secrets{})
	must(b.B, err)
	listed, err := bucket.List(b.Context(), "in")
	must(b.B, err)
	records := ledger.New(dynamo.New(b.aws.Config, b.stack, "").Entries)
	setUpMany(b.B, files, func(i int) error {
		file := listed[i]
		done := ledger.File{}.Next(file.Path, file.Version, file.Modified, time.Now())
		done.Outcomes = []ledger.Outcome{{MethodID: "d#update_method#1", Dataset: "d", Number: 1, Status: ledger.Succeeded}}
		if deleted {
			done.ActionDone = true
			done.Gone = time.Now()
			if err := bucket.Delete(b.Context(), file); err != nil {
				return err
			}
		}
		_, err := records.PutFile(b.Context(), "feed", ledger.File{}, done)
		return err
	})
}

func BenchmarkUploadAfterManyFiles(b *testing.B) {
	const rule = "dataset_name: d, import_methods: {update_method: {path: in, id_keys: [id]}}"
	for _, files := range []struct{ fate, rule string }{
		{fate: "stay", rule: rule},
		{fate: "are deleted", rule: rule + ", result_actions: {success: [{type: delete}]}"},
	} {
		var read []float64
		for _, count := range []int{50, 500} {
			tb := newTestbed(b)
			tb.sluice("job", "put", writeJobs(b, map[string]string{"feed": tb.bucketJob("", files.rule)})+"/feed.yaml")
			tb.addPastUploads(count, files.rule != rule)
			tb.uploadDelta(count)
			tb.uploadDelta(count + 1)
			traffic := tb.watchLedger()
			tb.uploadDelta(count + 2)
			report(b, fmt.Sprintf("the ledger, for one upload after %d files that %s", count, files.fate), traffic)
			read = append(read, float64(traffic.read.Load()))
		}
		report(b, "bytes read, after ten times the files", comparison{got: read[1] / read[0], target: 1.02, unit: "x", atMost: true})
	}
}

// bucketJob returns a job that reads the inbox by one rule. Its settings end with a comma.
func (b *testbed) bucketJob(settings, rule string) string {
	return fmt.Sprintf("{%s credentials: {type: s3, region: us-east-1, bucket_name: %s-inbox}, import_rules: [{%s}]}", settings, b.stack, rule)
}

func localJob(rule string) string {
	return fmt.Sprintf("{credentials: {type: local}, import_rules: [{%s}]}", rule)
}

// writeJobs returns a new folder with a file for each job.
func writeJobs(b *testing.B, jobs map[string]string) string {
	dir := b.TempDir()
	for name, text := range jobs {
		must(b, os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(text), 0o600))
	}
	return dir
}

func BenchmarkTick(b *testing.B) {
	const jobs = 300
	tb := newTestbed(b)
	invoked := tb.aws.Accept("Invoke")
	tb.delay("Invoke")
	parameters := ssm.NewFromConfig(tb.aws.Config)
	setUpMany(b, jobs, func(i int) error {
		rule := fmt.Sprintf("dataset_name: d%d, expect_every: 1h, import_methods: {replace_method: {path: in/%[1]d}}", i)
		_, err := parameters.PutParameter(b.Context(), &ssm.PutParameterInput{
			Name:  new(fmt.Sprintf("/%s/jobs/feed%d", tb.stack, i)),
			Value: new(tb.bucketJob(`schedule: "* * * * *",`, rule)),
			Type:  types.ParameterTypeString,
		})
		return err
	})
	alerted := tb.aws.Accept("Publish")
	tb.delay("Publish")
	tb.env = append(tb.env, "SLUICE_ALERT_TOPIC=arn:aws:sns:us-east-1:000000000000:alerts")
	for i, tick := range []struct {
		what   string
		after  time.Duration
		alerts int
	}{
		{what: "a tick with 300 jobs due, started cold"},
		{what: "and with the file of each overdue", after: 2 * time.Hour, alerts: jobs},
	} {
		m, _ := tb.invoke("schedule", fmt.Sprintf(`{"time": %q}`, time.Now().Add(tick.after).Format(time.RFC3339)))
		if len(invoked()) != (i+1)*jobs || len(alerted()) != tick.alerts {
			b.Fatalf("%s: %d calls and %d alerts so far", tick.what, len(invoked()), len(alerted()))
		}
		report(b, tick.what, comparison{got: m.seconds, target: 2, unit: " s", atMost: true})
	}
}

// delay gives an accepted operation the latency of the others.
func (b *testbed) delay(operation string) {
	b.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == operation {
			time.Sleep(latency)
		}
		next.ServeHTTP(w, r)
	})
}
