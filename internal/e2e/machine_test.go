package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"sluice/internal/awstest"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/stack"
)

// applyFunctions holds what answers a state machine's tasks, by the function's name.
var applyFunctions sync.Map

// routeTasks takes the calls that kumo's Step Functions makes to its own Lambda, which would run only one at a time.
func routeTasks() {
	router := http.NewServeMux()
	router.HandleFunc("POST /2015-03-31/functions/{name}/invocations", func(w http.ResponseWriter, r *http.Request) {
		apply, _ := applyFunctions.Load(r.PathValue("name"))
		answer, err := apply.(func([]byte) ([]byte, error))(must(io.ReadAll(r.Body)))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = w.Write(answer)
	})
	ours := httptest.NewServer(router).Listener.Addr().String()
	transport := http.DefaultTransport.(*http.Transport)
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == "localhost:4566" {
			address = ours
		}
		return dial(ctx, network, address)
	}
}

// startMachine deploys the real definition, and returns the function that lists its executions' statuses.
// Moto's Step Functions only echoes a task, so kumo's runs the definition in either mode.
func (d *deployed) startMachine(apply func(task []byte) ([]byte, error)) (statuses func() []types.ExecutionStatus) {
	applyFunctions.Store(d.template.property("ApplyFunction", "FunctionName"), apply)
	definition := d.template.substitute(projectFile(d.template.property("StateMachine", "DefinitionUri").(string)),
		d.template.property("StateMachine", "DefinitionSubstitutions").(map[string]any))
	client := sfn.NewFromConfig(awstest.ConfigFor(awstest.KumoURL()))
	machine := must(client.CreateStateMachine(d.t.Context(), &sfn.CreateStateMachineInput{
		Name: new(d.template.property("StateMachine", "Name").(string)), Definition: &definition, RoleArn: new(feedRole),
	})).StateMachineArn
	kumoAccount := strings.Split(*machine, ":")[4]
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(awstest.KumoURL())))
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Service == "states" {
			body := bytes.Replace(call.Body, []byte(awstest.Account), []byte(kumoAccount), 1)
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.ContentLength = int64(len(body))
			next = proxy
		}
		next.ServeHTTP(w, r)
	})
	return func() (statuses []types.ExecutionStatus) {
		for _, execution := range must(client.ListExecutions(d.t.Context(), &sfn.ListExecutionsInput{StateMachineArn: machine})).Executions {
			statuses = append(statuses, execution.Status)
		}
		return statuses
	}
}

// batch is a write by the apply function.
type batch struct {
	began, ended  time.Time
	puts, deletes int
}

// throttlePoll lets only a few of the poll function's batches through, and returns the apply function's.
func (d *deployed) throttlePoll() (batches func() []batch) {
	var polled atomic.Int64
	var mu sync.Mutex
	var applied []batch
	d.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		writing := call.Operation == "BatchWriteItem"
		began := time.Now()
		if writing && call.AccessKey == "poll" && polled.Add(1) > 3 {
			call.Refuse(w, http.StatusBadRequest, "ThrottlingException")
			return
		}
		next.ServeHTTP(w, r)
		if writing && call.AccessKey == "apply" {
			mu.Lock()
			defer mu.Unlock()
			applied = append(applied, batch{
				began:   began,
				ended:   time.Now(),
				puts:    bytes.Count(call.Body, []byte("PutRequest")),
				deletes: bytes.Count(call.Body, []byte("DeleteRequest")),
			})
		}
	})
	return func() []batch {
		mu.Lock()
		defer mu.Unlock()
		return slices.SortedFunc(slices.Values(applied), func(a, b batch) int { return a.began.Compare(b.began) })
	}
}

func numbered(from, to int) (file string, names map[string]string) {
	lines := []string{"id,name"}
	names = map[string]string{}
	for i := from; i < to; i++ {
		names[fmt.Sprint("k", i)] = fmt.Sprint("Row ", i)
		lines = append(lines, fmt.Sprintf("k%d,Row %[1]d", i))
	}
	return strings.Join(lines, "\n") + "\n", names
}

func TestTheStateMachineFinishesWhatAPollHasNoTimeFor(t *testing.T) {
	skipIfShort(t, "lets functions run out of time")
	t.Parallel()
	const writeCap, workers = 400, 1
	d := deploy(t)
	var tasks, unfinished atomic.Int64
	statuses := d.startMachine(func(task []byte) ([]byte, error) {
		timeout := 4 * time.Second // too short for a share of the puts
		if decode[run.Task](task).Writers == 0 {
			timeout = time.Minute
		}
		if tasks.Add(1) == 1 {
			return nil, io.ErrUnexpectedEOF
		}
		answer, err := d.invokeFor(timeout, "apply", string(task))
		if err == nil && !decode[run.Task](answer).Done {
			unfinished.Add(1)
		}
		return answer, err
	})
	rule := suppliers(`"max_delete_percent": 100`) + withResultActions + `, "match": [{"exact": ["name"]}]`
	d.putJob("suppliers", d.inboxJob(rule), nil)
	before, _ := numbered(0, 500)
	d.uploaded(d.put("full-1.csv", before))

	d.putJob("suppliers", d.inboxJob(rule+fmt.Sprintf(`, "max_write_units": %d`, writeCap)), nil)
	after, want := numbered(450, 2500)
	d.put("full-2.csv", after)
	batches := d.throttlePoll()
	answer, err := d.invokeFor(10*time.Second, "poll", pollEvent("suppliers"))
	check(t, err)
	equal(t, "the poll's runs", outcomes(decode[stack.Response](answer).Runs), []string{"full-2.csv applying +2000 ~0 -450"})
	equal(t, "the executions", statuses(), []types.ExecutionStatus{types.ExecutionStatusRunning})
	d.tick(time.Now())

	// The command line waits for the execution, and then has the file deleted.
	results, err := d.backend.RunRemote(t.Context(), "suppliers")
	check(t, err)
	equal(t, "the runs waited for", outcomes(summaries(results)), []string{"full-2.csv succeeded +2000 ~0 -450"})
	equal(t, "the executions", statuses(), []types.ExecutionStatus{types.ExecutionStatusSucceeded})
	equal(t, "the table", d.names("suppliers"), want)
	matched := must(d.invoke("match", `{"dataset": "suppliers", "queries": [{"name": "Row 2499"}, {"name": "Row 1"}]}`))
	equal(t, "the matches", found(matched), []string{"suppliers-2", "one 1 k2499", "none 0"})
	equal(t, "the files left", d.keysIn(d.inbox), nil)
	equal(t, "some tasks took several calls", unfinished.Load() > 0, true)
	equal(t, "the alerts", d.takeAlerts(), nil)

	applied := batches()
	deleting := slices.IndexFunc(applied, func(b batch) bool { return b.deletes > 0 })
	written := 0
	for _, b := range applied {
		if b.puts > 0 && b.ended.After(applied[deleting].began) {
			t.Fatal("a put was under way after the first delete")
		}
		// Each call sends its first batch at once.
		allowed := writeCap*b.began.Sub(applied[0].began).Seconds() + 25*float64(2*workers+unfinished.Load())
		written += b.puts + b.deletes
		if float64(written) > allowed {
			t.Fatalf("%d rows were written when the cap allowed %.0f", written, allowed)
		}
	}
}

func TestATaskOfAnExecutionThatHasLostItsRunIsDone(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	answer, err := d.invoke("apply", sample("apply"))
	check(t, err)
	equal(t, "done", decode[run.Task](answer).Done, true)
	_, err = d.invoke("apply", sample("poll"))
	wantContains(t, err, "must be a task")
}

func summaries(results []run.Result) (runs []ledger.Summary) {
	for _, result := range results {
		runs = append(runs, result.Summary)
	}
	return runs
}
