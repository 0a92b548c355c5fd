package view

import (
	"bufio"
	"strings"
	"testing"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/inbox"
)

func TestCheckSaysThatAnArchivedFileMustBeRestored(t *testing.T) {
	var printed strings.Builder
	p := Printer{Out: &terminal.Output{Writer: bufio.NewWriter(&printed)}}
	files := []inbox.Candidate{{Path: "old.csv", Dataset: "d", StorageClass: "GLACIER"}, {Path: "new.csv", Dataset: "d"}}
	p.JobCheck(inbox.CheckResult{Methods: []inbox.MethodMatches{{Files: files}}})
	_ = p.Out.Flush()
	for _, want := range []string{"into d, but it is archived in GLACIER and must be restored first\nnew.csv", "into d\n"} {
		if !strings.Contains(printed.String(), want) {
			t.Errorf("got\n%s\nwant %q", &printed, want)
		}
	}
}
