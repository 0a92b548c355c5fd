//go:build linux

package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/sftptest"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

// workspace holds the programs and the inputs. SLUICE_BENCH_DIR names one that is kept between runs.
var workspace = os.Getenv("SLUICE_BENCH_DIR")

func TestMain(m *testing.M) {
	if workspace == "" {
		workspace, _ = os.MkdirTemp("", "sluice-bench-")
		defer os.RemoveAll(workspace)
	}
	m.Run()
}

var build = sync.OnceValue(func() error {
	command := exec.Command("go", "build", "-o", workspace+"/", "sluice/cmd/sluice", "sluice/functions/...", "./baseline")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	return command.Run()
})

func must(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

const latency = 10 * time.Millisecond

var (
	uncapped = dynamosim.Limits{Latency: latency}
	newTable = dynamosim.Limits{Latency: latency, ReadCapacity: 12_000, WriteCapacity: 4_000}
)

// testbed is a stack whose DynamoDB is simulated. Its other services are emulated, with the same latency.
type testbed struct {
	*testing.B
	aws   *awstest.Server
	sim   *dynamosim.Sim
	stack string
	env   []string
	// storeFlags are the flags that choose the stack or the embedded store.
	storeFlags []string
	// stdout, if it is set, takes the programs' output in place of a pipe to the measurement.
	stdout *os.File
	// calls and scans count DynamoDB's.
	calls, scans atomic.Int64
}

func newTestbed(b *testing.B) *testbed {
	must(b, build())
	tb := &testbed{B: b, sim: dynamosim.New(uncapped), stack: awstest.Unique("bench")}
	tb.aws = awstest.Start(b, awstest.Simulated(tb.sim))
	tb.storeFlags = []string{"--stack", tb.stack}
	// DynamoDB goes past the emulator's front, which is too slow to be left out of account.
	direct := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tb.calls.Add(1)
		if strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".Scan") {
			tb.scans.Add(1)
		}
		tb.sim.ServeHTTP(w, r)
	}))
	b.Cleanup(direct.Close)
	tb.env = append(tb.aws.Env(), "AWS_ENDPOINT_URL_DYNAMODB="+direct.URL, "SLUICE_STACK=")
	tb.aws.CreateLedger(b, tb.stack)
	tb.aws.CreateBucket(b, tb.stack+"-work")
	tb.aws.CreateBucket(b, tb.stack+"-inbox")
	_, err := ssm.NewFromConfig(tb.aws.Config).PutParameter(b.Context(), &ssm.PutParameterInput{
		Name: new("/" + tb.stack + "/work-bucket"), Value: new(tb.stack + "-work"), Type: types.ParameterTypeString,
	})
	must(b, err)
	tb.aws.Accept("PutEvents")
	tb.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Service != "dynamodb" {
			time.Sleep(latency)
		}
		next.ServeHTTP(w, r)
	})
	return tb
}

func embedded(b *testing.B) *testbed {
	must(b, build())
	return &testbed{B: b, storeFlags: []string{"--dir", b.TempDir()}}
}

// measurement is what one process took, from its start to its end.
type measurement struct {
	seconds, cpu float64
	peakMB       int
	// lines counts its output, of which last is the end.
	lines int
	last  []byte
}

func (m *measurement) Write(output []byte) (int, error) {
	const kept = 1 << 16
	m.lines += bytes.Count(output, []byte("\n"))
	if len(m.last) > 8*kept { // seldom, so that taking a long output costs its writer little time
		m.last = append(m.last[:0], m.last[len(m.last)-kept:]...)
	}
	m.last = append(m.last, output...)
	return len(output), nil
}

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s, %.2f s of CPU, %d MB", m.seconds, m.cpu, m.peakMB)
}

func (b *testbed) start(env []string, program string, arguments ...string) (m measurement, err error) {
	report := filepath.Join(workspace, "peak")
	command := exec.Command(filepath.Join(workspace, "baseline"), append([]string{"peak", report, filepath.Join(workspace, program)}, arguments...)...)
	var stderr bytes.Buffer
	command.Env = slices.Concat(os.Environ(), b.env, env)
	command.Stdout = &m
	if b.stdout != nil {
		command.Stdout = b.stdout
	}
	command.Stderr = &stderr
	began := time.Now()
	err = command.Run()
	if err != nil {
		err = fmt.Errorf("%s %q: %w\n%s", program, arguments, err, &stderr)
	}
	m.seconds = time.Since(began).Seconds()
	m.cpu = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	peak, _ := os.ReadFile(report)
	kilobytes, _ := strconv.Atoi(string(peak))
	m.peakMB = kilobytes >> 10
	return m, err
}

func (b *testbed) run(program string, arguments ...string) measurement {
	b.Helper()
	m, err := b.start(nil, program, arguments...)
	must(b.B, err)
	return m
}

func (b *testbed) sluice(arguments ...string) measurement {
	b.Helper()
	return b.run("sluice", append(arguments, b.storeFlags...)...)
}

// load imports a file into the dataset d, and checks that it changed that many rows.
func (b *testbed) load(file string, changes int, arguments ...string) measurement {
	b.Helper()
	m := b.sluice(append([]string{"import", file, "--dataset", "d", "--json"}, arguments...)...)
	var run ledger.Summary
	must(b.B, json.Unmarshal(m.last, &run))
	b.check(run, changes)
	return m
}

func (b *testbed) check(run ledger.Summary, changes int) {
	b.Helper()
	if run.Status != ledger.Succeeded || run.Inserted+run.Updated+run.Deleted != changes {
		b.Fatalf("wanted %d changes, got %+v", changes, run)
	}
}

// meter returns a function that gives the units that the dataset's table and the ledger have served from now on.
func (b *testbed) meter() func() (data, control dynamosim.Usage) {
	data, control := b.sim.Usage(b.stack+".data.d"), b.sim.Usage(b.stack+".control")
	since := func(table string, before dynamosim.Usage) dynamosim.Usage {
		now := b.sim.Usage(b.stack + table)
		return dynamosim.Usage{ReadUnits: now.ReadUnits - before.ReadUnits, WriteUnits: now.WriteUnits - before.WriteUnits}
	}
	return func() (dynamosim.Usage, dynamosim.Usage) { return since(".data.d", data), since(".control", control) }
}

// dollars is the on-demand price in us-east-1.
func dollars(usages ...dynamosim.Usage) (total float64) {
	for _, usage := range usages {
		total += (0.625*usage.WriteUnits + 0.125*usage.ReadUnits) / 1e6
	}
	return total
}

// runPlainLoader runs the plain loader into a table of its own.
func (b *testbed) runPlainLoader(in input) (measurement, dynamosim.Usage) {
	b.Helper()
	table := awstest.Unique("plain")
	b.aws.CreateTable(b.B, store.TableInfo{Name: table, Key: []store.Attribute{{Name: "id", Kind: record.String}}})
	m := b.run("baseline", "load", in.file(b.B, "csv"), table)
	usage := b.sim.Usage(table)
	if usage.Rows != in.rows {
		b.Fatalf("the plain loader left %d rows of %d", usage.Rows, in.rows)
	}
	return m, usage
}

// putJob stores the job "feed", whose one rule feeds the dataset d from the inbox unless credentials say otherwise.
func (b *testbed) putJob(credentials, method string, arguments ...string) {
	credentials = cmp.Or(credentials, "type: s3, region: us-east-1, bucket_name: "+b.stack+"-inbox")
	path := filepath.Join(b.TempDir(), "feed.json")
	must(b.B, os.WriteFile(path, fmt.Appendf(nil, "{credentials: {%s}, import_rules: [{dataset_name: d, import_methods: {%s}}]}", credentials, method), 0o600))
	b.sluice(append([]string{"job", "put", path}, arguments...)...)
}

// putSFTPJob stores a job that takes every file of a new server by that method.
func (b *testbed) putSFTPJob(method string) *sftptest.Server {
	server := sftptest.Start(b.B)
	secrets := filepath.Join(b.TempDir(), "secrets.json")
	must(b.B, os.WriteFile(secrets, fmt.Appendf(nil, "{password: %q}", server.Secrets.Password), 0o600))
	c := server.Credentials
	b.putJob(fmt.Sprintf("type: sftp, host: %s, port: %d, username: %s, host_key: %q", c.Host, c.Port, c.Username, c.HostKey),
		method+": {id_keys: [id], settle_seconds: 0}", "--secrets", secrets)
	return server
}

func (b *testbed) upload(path string) {
	file, err := os.Open(path)
	must(b.B, err)
	defer file.Close()
	_, err = s3.NewFromConfig(b.aws.Config).PutObject(b.Context(), &s3.PutObjectInput{Bucket: new(b.stack + "-inbox"), Key: new("in/" + filepath.Base(path)), Body: file})
	must(b.B, err)
}

// invoke starts a function cold, as Lambda would, gives it one event, and returns its runs.
func (b *testbed) invoke(function, event string) (measurement, []ledger.Summary) {
	b.Helper()
	var answer []byte
	var answered atomic.Value
	runtime := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			answer, _ = io.ReadAll(r.Body)
			answered.Store(r.URL.Path)
			w.WriteHeader(http.StatusAccepted)
		case answered.Load() != nil:
			w.WriteHeader(http.StatusGone) // which ends the process
		default:
			w.Header().Set("Lambda-Runtime-Aws-Request-Id", "1")
			w.Header().Set("Lambda-Runtime-Deadline-Ms", fmt.Sprint(time.Now().Add(15*time.Minute).UnixMilli()))
			fmt.Fprint(w, event)
		}
	}))
	defer runtime.Close()
	m, ended := b.start([]string{"AWS_LAMBDA_RUNTIME_API=" + runtime.Listener.Addr().String(), "SLUICE_STACK=" + b.stack}, function)
	path, _ := answered.Load().(string)
	if !strings.HasSuffix(path, "/response") {
		b.Fatalf("%s answered %s\n%v", function, answer, ended)
	}
	var result struct{ Runs []ledger.Summary }
	must(b.B, json.Unmarshal(answer, &result))
	return m, result.Runs
}

// poll uploads a file, makes a pass in the function, and checks that it changed that many rows.
func (b *testbed) poll(file string, changes int) measurement {
	b.Helper()
	b.upload(file)
	m, runs := b.invoke("poll", `{"job": "feed"}`)
	if len(runs) != 1 {
		b.Fatalf("wanted one run, got %+v", runs)
	}
	b.check(runs[0], changes)
	return m
}

// report prints one figure. The harness's own time for a benchmark includes its set-up, and says nothing.
func report(b *testing.B, what string, figure fmt.Stringer) {
	b.ReportMetric(0, "ns/op")
	fmt.Printf("  %-58s %s\n", what, figure)
}

// comparison is a figure beside its target, which is an upper limit if atMost is set.
type comparison struct {
	got, target float64
	unit        string
	atMost      bool
}

func (a comparison) String() string {
	met := a.got >= a.target
	if a.atMost {
		met = a.got <= a.target
	}
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	return fmt.Sprintf("%.4g%s; target %g%[2]s: %[4]s", a.got, a.unit, a.target, verdict)
}
