//go:build unix

package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// workplace is a folder with a file of that many rows, and with the commands' temporary files in tmp.
func workplace(t *testing.T, rows int) (dir string, sluice func(args ...string) *exec.Cmd) {
	t.Parallel()
	dir = t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "a.csv"), tableOf(rows, "item"), 0o666), os.Mkdir(filepath.Join(dir, "tmp"), 0o777)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		left, _ := os.ReadDir(filepath.Join(dir, "tmp"))
		if len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	return dir, func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "sluice", args...)
		command.Dir, command.Env = dir, []string{raceOptions, "TERM=xterm", "TMPDIR=" + filepath.Join(dir, "tmp")}
		return command
	}
}

// onTerminal returns all that a command shows, and presses Ctrl-C once that matches stopAt, if given.
func onTerminal(t *testing.T, command *exec.Cmd, stopAt *regexp.Regexp) (screen string, status int) {
	return typeOnTerminal(t, command, stopAt, "\x03")
}

// typeOnTerminal returns all that a command shows, and types the keys once that matches prompt, if given.
func typeOnTerminal(t *testing.T, command *exec.Cmd, prompt *regexp.Regexp, keys string) (screen string, status int) {
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 100})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	for chunk := make([]byte, 4096); err == nil; {
		var n int
		n, err = terminal.Read(chunk)
		screen += string(chunk[:n])
		if prompt != nil && prompt.MatchString(screen) {
			_, err = terminal.WriteString(keys)
			prompt = nil
		}
	}
	_ = command.Wait()
	return screen, command.ProcessState.ExitCode()
}

func TestCtrlCLeavesARunToResume(t *testing.T) {
	_, sluice := workplace(t, 400)
	slowImport := sluice("import", "a.csv", "--dataset", "d", "--key", "id", "--set", "max_write_units=100")
	screen, status := onTerminal(t, slowImport, regexp.MustCompile(`\rwriting d: \d+ of 400 \(\d+%\), [\d,]+/s, \d+s left`))
	if !regexp.MustCompile(`Stopped\. Run d-1 has \d+ changes left to write\.\r\n  To finish the run: sluice resume d\r\n`).MatchString(screen) || status != exitFailed {
		t.Fatalf("status %d after %q", status, screen)
	}
	// This too takes long enough for progress, which a pipe does not get.
	said, err := sluice("resume", "d").CombinedOutput()
	want := "succeeded: a.csv into d (upsert), run d-1\n  400 rows: 400 inserted, 0 updated, 0 deleted, 0 unchanged\n"
	if err != nil || string(said) != want {
		t.Fatalf("resume: %v: %q", err, said)
	}
	records, _ := sluice("export", "d").Output()
	if strings.Count(string(records), "\n") != 400 {
		t.Errorf("exported %q", records)
	}
}

func TestTerminalGetsColorAndNoRawControls(t *testing.T) {
	dir, sluice := workplace(t, 0)
	const name = "\x1b[2J.csv"
	if err := os.WriteFile(filepath.Join(dir, name), []byte("id,name\n1,\x1b[2J\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	screen, _ := onTerminal(t, sluice("import", name, "--dataset", "d"), nil)
	if !strings.Contains(screen, "\x1b[32msucceeded\x1b[0m: \\x1b[2J.csv") {
		t.Errorf("import showed %q", screen)
	}
	for _, args := range [][]string{{"runs"}, {"export", "d", "--format", "csv"}, {"read", "x" + name}} {
		plain := sluice(args...)
		plain.Env = append(plain.Env, "NO_COLOR=1")
		screen, _ := onTerminal(t, plain, nil)
		if strings.Contains(screen, "\x1b") || !strings.Contains(screen, `\x1b[2J`) {
			t.Errorf("%q showed %q", args, screen)
		}
	}
	screen, status := onTerminal(t, sluice("export", "d", "--format", "xlsx"), nil)
	if status != exitUsage {
		t.Errorf("status %d after %q", status, screen)
	}
}

func TestPurgeAndDropAskOnATerminal(t *testing.T) {
	_, sluice := workplace(t, 3)
	said, err := sluice("import", "a.csv", "--dataset", "d", "--key", "id").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	question := regexp.MustCompile(`(?s)This removes.*\[y/N\]`)
	for _, step := range []struct {
		command, keys string
		status        int
		// needsData succeeds only while the command has removed nothing.
		needsData []string
	}{
		{command: "purge", keys: "\n", status: exitFailed, needsData: []string{"rollback", "d", "--dry-run"}},
		{command: "purge", keys: "y\n", status: exitDone, needsData: []string{"rollback", "d", "--dry-run"}},
		{command: "drop", keys: "n\n", status: exitFailed, needsData: []string{"get", "d", "1"}},
		{command: "drop", keys: "yes\n", status: exitDone, needsData: []string{"get", "d", "1"}},
	} {
		screen, status := typeOnTerminal(t, sluice(step.command, "d"), question, step.keys)
		removed := sluice(step.needsData...).Run() != nil
		if status != step.status || removed != (status == exitDone) {
			t.Errorf("%s with %q: status %d, removed %t, after %q", step.command, step.keys, status, removed, screen)
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	_, sluice := workplace(t, 10_000)
	said, err := sluice("import", "a.csv", "--dataset", "d", "--key", "id").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	for _, args := range [][]string{{"read", "a.csv"}, {"export", "d", "--format", "csv"}, {"show", "d-1", "--all"}} {
		var said strings.Builder
		command := sluice(args...)
		command.Stderr = &said
		pipe, err := command.StdoutPipe()
		err = errors.Join(err, command.Start())
		if err != nil {
			t.Fatal(err)
		}
		_, err = bufio.NewReader(pipe).ReadString('\n')
		err = errors.Join(err, pipe.Close(), command.Wait())
		if err != nil || said.Len() > 0 {
			t.Errorf("%q: %v: %s", args, err, &said)
		}
	}
}
