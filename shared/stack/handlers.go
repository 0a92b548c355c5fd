package stack

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"

	"sluice/shared/inbox"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/match"
	"sluice/shared/run"
	"sluice/shared/scheduler"
)

// Functions are the handlers of a stack's Lambda functions.
type Functions struct {
	runner    *run.Runner
	poller    *inbox.Poller
	uploads   *inbox.Poller
	scheduler *scheduler.Scheduler
	// matcher is made by the first call that needs it.
	matcher func() (*match.Matcher, error)
}

// InLambda returns the handlers for this process, or logs why there are none and exits.
func InLambda() *Functions {
	megabytes := int64(lambdacontext.MemoryLimitInMB)
	if megabytes > 0 {
		debug.SetMemoryLimit(megabytes << 20 * 85 / 100) // collect garbage harder, rather than be killed
	}
	functions, err := functionsFromEnvironment()
	if err != nil {
		slog.New(slog.NewJSONHandler(os.Stdout, nil)).Error("the function cannot start", "error", err)
		os.Exit(1)
	}
	return functions
}

func functionsFromEnvironment() (*Functions, error) {
	config, err := Options{}.load()
	if err != nil {
		return nil, err
	}
	return NewFunctions(context.Background(), config, os.Getenv, os.Stdout)
}

// NewFunctions returns the handlers of the stack that the environment names. Logs and metrics go to output.
func NewFunctions(ctx context.Context, config aws.Config, getenv func(string) string, output io.Writer) (*Functions, error) {
	d, err := deploymentFromEnvironment(ctx, config, getenv)
	if err != nil {
		return nil, err
	}
	log := slog.New(slog.NewJSONHandler(output, nil))
	backend := d.backend(Options{Log: log})
	runner := backend.Runner
	runner.Runtime = run.Function
	runner.Publisher = metricsPublisher{next: runner.Publisher, log: log, stack: d.name}
	backend.Poller.Connect = connector{config: func() (aws.Config, error) { return config, nil }}.connect
	ticker := &scheduler.Scheduler{
		Ledger:     backend.Ledger,
		Jobs:       backend.Jobs,
		Notifier:   runner.Notifier(),
		Executions: runner.StateMachine,
		Invoke:     backend.poll.start,
	}
	uploads := *backend.Poller
	uploads.Jobs = &jobstore.Cache{Reader: backend.Jobs, Entries: backend.Store.Entries}
	matcher := sync.OnceValues(func() (*match.Matcher, error) { return newMatcher(backend.Datasets()) })
	return &Functions{runner: runner, poller: backend.Poller, uploads: &uploads, scheduler: ticker, matcher: matcher}, nil
}

// Tick is the event of the cron rule.
type Tick struct {
	Time time.Time `json:"time"`
}

// Schedule invokes the poll function for each job that is due at the event's time, and for work that is left.
func (f *Functions) Schedule(ctx context.Context, tick Tick) error {
	if tick.Time.IsZero() {
		tick.Time = time.Now()
	}
	return f.scheduler.Tick(ctx, tick.Time)
}

// Response is what the poll and upload functions return.
type Response struct {
	// Runs are the latest that fit, and Omitted counts the earlier ones.
	Runs    []ledger.Summary `json:"runs"`
	Omitted int              `json:"omitted,omitempty"`
	Paused  bool             `json:"paused,omitempty"`
}

func newResponse(results []run.Result, err error) (Response, error) {
	response := Response{Runs: []ledger.Summary{}}
	room := 1 << 20 // Lambda takes 6 MB
	for _, result := range slices.Backward(results) {
		summary := truncateWarnings(result.Summary)
		encoded, _ := json.Marshal(summary) // Lambda reports a run that cannot be encoded
		room -= len(encoded)
		if room < 0 {
			break
		}
		response.Runs = append(response.Runs, summary)
	}
	slices.Reverse(response.Runs)
	response.Omitted = len(results) - len(response.Runs)
	if errors.Is(err, inbox.ErrPaused) {
		response.Paused = true
		return response, nil
	}
	return response, err
}

// Poll makes a job's pass, or finishes a dataset's run. A paused job or a refused file is no error.
func (f *Functions) Poll(ctx context.Context, call scheduler.Call) (Response, error) {
	switch {
	case call.Job != "" && call.Resume == "":
		return newResponse(f.poller.Pass(ctx, call.Job))
	case call.Job == "" && call.Resume != "":
		return newResponse(f.runner.Resume(ctx, call.Resume))
	default:
		return Response{}, errors.New(`the event must be {"job": "JOB"} or {"resume": "DATASET"}`)
	}
}

// Upload makes the pass of each job that watches a place where the event says that a file has arrived.
func (f *Functions) Upload(ctx context.Context, event S3Event) (Response, error) {
	objects, err := event.objects()
	if len(objects) == 0 {
		return newResponse(nil, err)
	}
	return newResponse(f.uploads.Uploaded(ctx, objects))
}

// Apply does as much of a task of the state machine as fits in the call, and returns it for the next.
func (f *Functions) Apply(ctx context.Context, task run.Task) (run.Task, error) {
	if task.Execution == "" || task.Table.Name == "" {
		return task, errors.New("the event must be a task of the state machine, with an execution and a table")
	}
	return f.runner.Apply(ctx, task)
}
