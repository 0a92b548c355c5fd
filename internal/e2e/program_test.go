package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"sluice/shared/ledger"
)

// program builds the command line, and returns its path.
var program = sync.OnceValue(func() string {
	// This package does not import all of the program, so only reading its folders tells go test that a cached result is stale.
	const ownFolders = `{{if and .Module .Module.Main}}{{.Dir}}{{end}}`
	folders := must(exec.Command("go", "list", "-deps", "-f", ownFolders, root+"cmd/sluice").Output())
	for folder := range strings.Lines(string(folders)) {
		must(os.ReadDir(strings.TrimSpace(folder)))
	}
	path := filepath.Join(suiteDir, "bin", "sluice")
	output, err := exec.Command("go", "build", "-o", path, root+"cmd/sluice").CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	return path
})

// operatorsEnv points the command line at the emulator, with the operator's key.
func (d *deployed) operatorsEnv() []string {
	return append(d.aws.Env(), "AWS_ACCESS_KEY_ID="+operator, "TZ=UTC")
}

// process returns the command line at work on the stack, in that folder, with results in JSON.
func (d *deployed) process(dir string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(d.t.Context(), program(), append(arguments, "--stack", d.name, "--json")...)
	command.Dir, command.Stderr = dir, &d.logs
	command.Env = append(d.operatorsEnv(), "TMPDIR="+dir) // a killed process leaves its files
	return command
}

// importCommand returns the command that imports a file into the dataset "items".
func (d *deployed) importCommand(file, action string) *exec.Cmd {
	return d.process(filepath.Dir(file), "import", filepath.Base(file), "--dataset", "items", "--key", "id", "--action", action)
}

// runsOf returns the outcomes of a command that must succeed.
func (d *deployed) runsOf(command *exec.Cmd) []string {
	d.t.Helper()
	printed, err := command.Output()
	check(d.t, err)
	return outcomes(printedRuns(printed))
}

func printedRuns(printed []byte) (runs []ledger.Summary) {
	for line := range bytes.Lines(printed) {
		runs = append(runs, decode[ledger.Summary](line))
	}
	return runs
}
