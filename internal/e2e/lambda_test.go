package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"sluice/internal/awstest"
	"sluice/shared/stack"
)

// suiteDir holds the AWS profiles and the built programs.
var suiteDir string

func TestMain(m *testing.M) {
	suiteDir = must(os.MkdirTemp("", "sluice-e2e-"))
	defer os.RemoveAll(suiteDir)
	// Only a test's own profile says where AWS is.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	_ = os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	_ = os.Setenv("AWS_CONFIG_FILE", filepath.Join(suiteDir, "profiles"))
	routeTasks()
	m.Run()
}

func skipIfShort(t *testing.T, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skip("not with -short: it " + reason)
	}
}

// logs is what the functions have printed.
type logs struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logs) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logs) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// invokeFor calls a function that has that long, and returns its answer or the function error.
func (d *deployed) invokeFor(timeout time.Duration, function, event string) ([]byte, error) {
	invoke := d.invokeHandler
	if awstest.Outside() {
		invoke = d.invokeBootstrap
	}
	answer, err := invoke(timeout, function, event)
	fmt.Fprintf(&d.logs, "%s answered %s (error: %v)\n", function, answer, err)
	return answer, err
}

func (d *deployed) invoke(function, event string) ([]byte, error) {
	return d.invokeFor(3*time.Minute, function, event)
}

func (d *deployed) invokeHandler(timeout time.Duration, function, event string) ([]byte, error) {
	environment := d.environment(function)
	f, err := stack.NewFunctions(d.t.Context(), d.config(function), func(name string) string { return environment[name] }, &d.logs)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(d.t.Context(), timeout)
	defer cancel()
	handlers := map[string]any{"schedule": f.Schedule, "poll": f.Poll, "upload": f.Upload, "apply": f.Apply, "match": f.Match}
	return lambda.NewHandler(handlers[function]).Invoke(ctx, []byte(event))
}

var buildBootstraps = sync.OnceValue(func() error {
	build := exec.Command("go", "build", "-o", suiteDir+"/", root+"functions/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
})

// invokeBootstrap uses a warm sandbox if one is idle, as Lambda does.
func (d *deployed) invokeBootstrap(timeout time.Duration, function, event string) ([]byte, error) {
	stored, _ := d.idle.LoadOrStore(fmt.Sprint(function, timeout), make(chan string, 100))
	idle := stored.(chan string)
	var address string
	var err error
	select {
	case address = <-idle:
	default:
		address, err = d.startSandbox(timeout, function)
		if err != nil {
			d.t.Errorf("SLUICE_TEST_OUTSIDE=1 needs aws-lambda-rie on the PATH, and the functions built: %v", err)
			return nil, err
		}
	}
	response, err := http.Post("http://"+address+"/2015-03-31/functions/function/invocations", "application/json", strings.NewReader(event))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	idle <- address
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(answer, []byte(`{"errorMessage"`)):
		return nil, errors.New(decode[struct{ ErrorMessage string }](answer).ErrorMessage)
	case response.StatusCode != http.StatusOK || bytes.HasPrefix(answer, []byte("Task timed out")):
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	default:
		return answer, nil
	}
}

var usedAddresses sync.Map

func freeAddress() string {
	for {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		_ = listener.Close()
		_, used := usedAddresses.LoadOrStore(listener.Addr().String(), true)
		if !used {
			return listener.Addr().String()
		}
	}
}

// starting keeps one sandbox's connections from taking the ports that the next is about to listen on.
var starting sync.Mutex

func (d *deployed) startSandbox(timeout time.Duration, function string) (string, error) {
	if err := buildBootstraps(); err != nil {
		return "", err
	}
	starting.Lock()
	defer starting.Unlock()
	address := freeAddress()
	emulator := exec.CommandContext(d.t.Context(), "aws-lambda-rie", "--log-level", "error",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(), filepath.Join(suiteDir, function))
	emulator.Env = append(d.aws.Env(), "AWS_ACCESS_KEY_ID="+function, "TMPDIR="+d.temp, fmt.Sprintf("AWS_LAMBDA_FUNCTION_TIMEOUT=%.0f", timeout.Seconds()))
	for name, value := range d.environment(function) {
		emulator.Env = append(emulator.Env, name+"="+value)
	}
	emulator.Stdout, emulator.Stderr = &d.logs, &d.logs
	if err := emulator.Start(); err != nil {
		return "", err
	}
	d.t.Cleanup(func() { _ = emulator.Wait() }) // killed with the test's context; the bootstrap exits when it loses it
	return address, eventually(func() error {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			_ = connection.Close()
		}
		return err
	})
}

// eventually repeats try until it succeeds, or for longer than anything here should take.
func eventually(try func() error) error {
	start := time.Now()
	for {
		err := try()
		if err == nil || time.Since(start) > 2*time.Minute {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
