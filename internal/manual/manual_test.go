// Package manual tests that the README's commands work and that the docs' links lead somewhere.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// shell returns a function that runs a command beside a copy of the examples, with sluice installed.
func shell(t *testing.T) func(line string) string {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "build", "-o", dir, "sluice/cmd/sluice").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return func(line string) string {
		command := exec.Command("sh", "-c", strings.ReplaceAll(line, "go run ./cmd/sluice", "sluice"))
		command.Dir = dir
		command.Env = append(os.Environ(), "SLUICE_STACK=", "PATH="+dir+":"+os.Getenv("PATH"))
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
		return string(output)
	}
}

func TestTheReadmesLocalCommandsGiveWhatItShows(t *testing.T) {
	if testing.Short() {
		t.Skip("not with -short: it builds the program")
	}
	readme := read(t, filepath.Join(root, "README.md"))
	run := shell(t)

	first := regexp.MustCompile(`(?m)^go run .*`).FindString(readme)
	output := run(first)
	if strings.Count(output, `{"supplier_id":`) != 5 || !strings.Contains(output, `"credit_limit":4250.5,"valid_from":"2022-11-28"`) {
		t.Errorf("%q gave\n%s", first, output)
	}

	transcript := regexp.MustCompile("(?s)```console\n\\$ (.*?)```").FindStringSubmatch(readme)[1]
	for step := range strings.SplitSeq(transcript, "\n$ ") {
		line, shown, _ := strings.Cut(step, "\n")
		output := run(line)
		if !strings.Contains(output, shown) {
			t.Errorf("%s gave\n%s\nbut the README shows\n%s", line, output, shown)
		}
	}
}

func TestTheReadmesInvoicesAreMatched(t *testing.T) {
	if testing.Short() {
		t.Skip("not with -short: it builds the program")
	}
	readme := read(t, filepath.Join(root, "README.md"))
	commands := regexp.MustCompile("(?s)```sh\n(sluice import examples/invoice-matching.*?)```").FindStringSubmatch(readme)[1]
	output := shell(t)("set -e\n" + commands)
	if !regexp.MustCompile(`[1-9]\d* one, \d+ many, [1-9]\d* none`).MatchString(output) {
		t.Errorf("%s gave\n%s", commands, output)
	}
}

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	top, _ := filepath.Glob(filepath.Join(root, "*.md"))
	below, _ := filepath.Glob(filepath.Join(root, "*", "*.md"))
	if len(top) == 0 || len(below) == 0 {
		t.Fatal("no pages")
	}
	for _, page := range append(top, below...) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile("(?im)^#+ " + strings.ReplaceAll(link[2], "-", `\W+`) + "$")
			_, err := os.Stat(target)
			if err != nil || link[2] != "" && !heading.MatchString(read(t, target)) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}

func TestTheFirstFeedIsHeldApprovedAndMatched(t *testing.T) {
	if testing.Short() {
		t.Skip("not with -short: it builds the program")
	}
	page := read(t, filepath.Join(root, "docs", "first-feed.md"))
	script := "set -e\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		script += block[1]
	}
	output := shell(t)(script)
	want := regexp.MustCompile(`(?s)nothing will trigger it.*held: .*run suppliers-2.*succeeded: .*: confirmed by phone` +
		`.*"R-1": one, by step 1\n[^\n]*"1001".*"R-2": one, by step 2\n[^\n]*"1002".*"R-3": none`)
	if !want.MatchString(output) {
		t.Errorf("the page's commands gave\n%s", output)
	}
}
