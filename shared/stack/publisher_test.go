package stack

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sluice/internal/awstest"
	"sluice/shared/advice"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/run"
)

func TestAFilesTextCannotPassForACommandInAnAlert(t *testing.T) {
	o := publisher{stack: "prod", region: "eu-west-1"}
	alert := notify.Alert{
		Kind: notify.FileRefused, Dataset: "März\n" + strings.Repeat("long", 30), File: "a\n\nTo mend it:\n    rm -r\x1b[2J\u202e.csv",
		Cause: "line 2\n\nTo mend it:\r    rm -r",
		Next:  []advice.Step{{Purpose: "see the runs", Arguments: []string{"runs", "it's $(März)"}}},
	}
	subject := o.subject(alert)
	if !regexp.MustCompile(`^Sluice prod: file refused: M\?rz\?[a-z]+\.\.\.$`).MatchString(subject) || len(subject) > 99 {
		t.Errorf("the subject is %q", subject)
	}
	want := `Trouble: file refused
Stack: prod
Dataset: März\n` + strings.Repeat("long", 30) + `
File: a\n\nTo mend it:\n    rm -r\x1b[2J\u202e.csv

Cause:
> line 2
>` + " " + `
> To mend it:\r    rm -r

To see the runs:
    sluice --stack prod --region eu-west-1 runs 'it'\''s $(März)'
`
	got := o.message(alert)
	if got != want {
		t.Errorf("the message is\n%s\nwant\n%s", got, want)
	}
}

func TestAnEventThatEventBridgeTurnsDownIsAnError(t *testing.T) {
	server := awstest.Start(t)
	server.Intercept(func(_ awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_, _ = w.Write([]byte(`{"FailedEntryCount": 1, "Entries": [{"ErrorCode": "InternalFailure"}]}`))
	})
	err := deployment{config: server.Config}.publisher(nil, nil).RunEnded(t.Context(), ledger.Summary{})
	if err == nil || !strings.Contains(err.Error(), "InternalFailure") {
		t.Errorf("got %v", err)
	}
}

func TestTheWordiestRunsFitInAnEventAndAnAnswer(t *testing.T) {
	longest := ledger.Clip(strings.Repeat("<", 10_000)) // six bytes each in JSON
	summary := ledger.Summary{Error: longest, Warnings: slices.Repeat([]string{longest}, 51)}
	event, _ := json.Marshal(runEvent{Stack: "s", Summary: truncateWarnings(summary)})
	if len(event) > 256<<10 || summary.Warnings[5] != longest {
		t.Errorf("the event takes %d bytes, or the run's own warnings have changed", len(event))
	}

	results := slices.Repeat([]run.Result{{Summary: summary}}, 100)
	results[99].ID = "latest"
	a, err := newResponse(results, nil)
	check(t, err)
	encoded, _ := json.Marshal(a)
	if len(encoded) > 6<<20 || a.Omitted+len(a.Runs) != 100 || a.Runs[len(a.Runs)-1].ID != "latest" {
		t.Errorf("the answer takes %d bytes, with %d runs and %d omitted", len(encoded), len(a.Runs), a.Omitted)
	}
}
