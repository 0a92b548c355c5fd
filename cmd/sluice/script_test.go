package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"

	"sluice/internal/awstest"
	"sluice/internal/sftptest"
	"sluice/shared/record"
	"sluice/shared/scheduler"
	"sluice/shared/store"
)

// raceOptions spares each process the race detector's second of sleep at its exit.
const raceOptions = "GORACE=atexit_sleep_ms=0"

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sluice": main}) }

type scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// runScripts gives each script a test of its own, so that its servers end with it.
func runScripts(t *testing.T, dir string, setup func(*testing.T, *testscript.Env), commands scriptCommands) {
	t.Parallel()
	maps.Copy(commands, scriptCommands{"status": status, "expand": expand, "rows": rows})
	scripts, _ := filepath.Glob(filepath.Join("testdata", dir, "*.txtar"))
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Files: []string{script}, Cmds: commands, Setup: func(env *testscript.Env) error {
				env.Vars = append(env.Vars, raceOptions, "TZ=UTC", "AWS_EC2_METADATA_DISABLED=true")
				setup(t, env)
				return nil
			}})
		})
	}
}

// status N COMMAND... runs a command that must end with that exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// expand FROM TO copies a file with its variables filled in, ESC for each ␛ and the C1 control CSI for each ␂.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.NewReplacer("␛", "\x1b", "␂", "\u009b").Replace(os.Expand(ts.ReadFile(args[0]), ts.Getenv))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o666))
}

// rows FILE N NAME writes a table of N rows.
func rows(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), tableOf(n, args[2]), 0o666))
}

func tableOf(rows int, name string) []byte {
	text := []byte("id,name,amount\n")
	for i := 1; i <= rows; i++ {
		text = fmt.Appendf(text, "%d,%s %d,%d.5\n", i, name, i, i)
	}
	return text
}

func TestEmbedded(t *testing.T) {
	runScripts(t, "embedded", func(*testing.T, *testscript.Env) {}, scriptCommands{})
}

func TestSFTP(t *testing.T) {
	runScripts(t, "sftp", func(t *testing.T, env *testscript.Env) {
		server := sftptest.Start(t, sftptest.Chroot())
		env.Vars = append(env.Vars, "ROOT="+server.Root, "HOST="+server.Credentials.Host, "PORT="+strconv.Itoa(server.Credentials.Port),
			"USER="+server.Credentials.Username, "PASSWORD="+server.Secrets.Password, "FINGERPRINT="+ssh.FingerprintSHA256(server.HostKeys[0]))
	}, scriptCommands{})
}

// testStack is a stack on the emulator, with an inbox bucket and a table of a user's.
type testStack struct {
	*awstest.Server
	name  string
	allow func()
}

func TestStack(t *testing.T) {
	stackOf := func(ts *testscript.TestScript) *testStack { return ts.Value("stack").(*testStack) }
	runScripts(t, "stack", startStack, scriptCommands{
		// upload FILE KEY puts a file in the inbox.
		"upload": func(ts *testscript.TestScript, _ bool, args []string) {
			s := stackOf(ts)
			_, err := s3.NewFromConfig(s.Config).PutObject(t.Context(),
				&s3.PutObjectInput{Bucket: new(s.name + "-inbox"), Key: &args[1], Body: strings.NewReader(ts.ReadFile(args[0]))})
			ts.Check(err)
		},
		// deny OPERATION refuses it until allow.
		"deny": func(ts *testscript.TestScript, _ bool, args []string) {
			s := stackOf(ts)
			s.allow = s.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
				if call.Operation == args[0] {
					call.Refuse(w, http.StatusBadRequest, "AccessDeniedException")
				} else {
					next.ServeHTTP(w, r)
				}
			})
		},
		"allow": func(ts *testscript.TestScript, _ bool, _ []string) { stackOf(ts).allow() },
	})
}

func startStack(t *testing.T, env *testscript.Env) {
	s := &testStack{Server: awstest.Start(t, awstest.FullDynamoDB), name: awstest.Unique("cli")}
	s.CreateLedger(t, s.name)
	s.CreateBucket(t, s.name+"-work")
	s.CreateBucket(t, s.name+"-inbox")
	s.CreateTable(t, store.TableInfo{Name: s.name + "-lines", Key: []store.Attribute{
		{Name: "vendor", Kind: record.Number}, {Name: "line", Kind: record.String, Sort: true},
	}})
	_, err := ssm.NewFromConfig(s.Config).PutParameter(t.Context(),
		&ssm.PutParameterInput{Name: new("/" + s.name + "/work-bucket"), Value: new(s.name + "-work"), Type: "String"})
	if err != nil {
		t.Fatal(err)
	}
	env.Values["stack"] = s
	env.Vars = append(append(env.Vars, s.Env()...), "SLUICE_STACK="+s.name)
	s.Accept("PutEvents")
	// Another process that makes the pass stands in for the poll function.
	variables := env.Vars
	s.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		var request scheduler.Call
		if call.Operation != "Invoke" || json.Unmarshal(call.Body, &request) != nil {
			next.ServeHTTP(w, r)
			return
		}
		poll := exec.Command("sluice", "run", request.Job)
		poll.Env = variables
		_ = poll.Run() // its outcome is in the ledger
		_, _ = w.Write([]byte("{}"))
	})
}
