package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"

	"sluice/internal/awstest"
	"sluice/internal/sftptest"
)

// mode is where a script's passes are made.
type mode string

const (
	embedded    mode = "on the embedded store"
	commandLine mode = "on the command line against a stack"
	inFunctions mode = "in the functions"
)

// scriptRun is one run of a script.
type scriptRun struct {
	*deployed
	mode mode
	// The files go to server or, without one, to bucket.
	server *sftptest.Server
	bucket string
	// delivered counts the files, and events are those of the uploads since the last pass.
	delivered int
	events    []string
}

// TestScripts runs each script in two modes. Those that need DynamoDB cannot use the embedded store.
// With -short it leaves out the examples, and runs the rest on the command line only.
func TestScripts(t *testing.T) {
	t.Parallel()
	// More run at once than go test would allow, since the SFTP examples spend 30 seconds waiting for their files to settle.
	var running errgroup.Group
	running.SetLimit(6)
	pattern := "testdata/*/*.txtar"
	if testing.Short() {
		pattern = "testdata/features/*.txtar"
	}
	scripts := must(filepath.Glob(pattern))
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		modes := []mode{embedded, inFunctions}
		if strings.Contains(filepath.Base(script), "table") {
			modes[0] = commandLine
		}
		if testing.Short() {
			modes = modes[:1]
		}
		for _, mode := range modes {
			running.Go(func() error {
				t.Run(fmt.Sprint(strings.TrimSuffix(filepath.Base(script), ".txtar"), " ", mode), func(t *testing.T) { runScript(t, script, mode) })
				return nil
			})
		}
	}
	check(t, running.Wait())
}

func runScript(t *testing.T, script string, mode mode) {
	d := deploy(t, awstest.FullDynamoDB)
	s := &scriptRun{deployed: d, mode: mode, bucket: d.inbox}
	d.aws.Intercept(d.keepSourceReadOnly)
	testscript.RunT(serialT{t}, testscript.Params{Files: []string{script}, Cmds: s.commands(), Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, d.operatorsEnv()...)
		env.Setenv("PATH", filepath.Dir(program())+string(os.PathListSeparator)+env.Getenv("PATH"))
		if mode != embedded {
			env.Setenv("SLUICE_STACK", d.name)
		}
		return nil
	}})
}

// serialT keeps testscript from making a parallel subtest.
type serialT struct{ *testing.T }

func (serialT) Parallel()                              {}
func (serialT) Verbose() bool                          { return false }
func (t serialT) Run(_ string, run func(testscript.T)) { run(t) }

// keepSourceReadOnly holds all but the test itself to infra/source-bucket-policy.json in the source bucket.
func (d *deployed) keepSourceReadOnly(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
	if strings.HasPrefix(call.Resource, d.source) && call.AccessKey != awstest.AccessKey &&
		slices.ContainsFunc(call.Needs, func(need awstest.Need) bool { return !d.shippedPolicy("source-bucket-policy.json").allows(need) }) {
		call.Refuse(w, http.StatusForbidden, "AccessDenied")
	} else {
		next.ServeHTTP(w, r)
	}
}
