package advice_test

import (
	"strings"
	"testing"

	"sluice/shared/advice"
	"sluice/shared/fault"
	"sluice/shared/ledger"
)

func TestStepsAfterARefusal(t *testing.T) {
	for _, c := range []struct {
		run  ledger.Summary
		busy bool
		want string
	}{
		{ledger.Summary{Job: "feed"}, false, "retry d-1; abandon -- -d"},
		{ledger.Summary{Job: "feed"}, true, "retry d-1"},
		{ledger.Summary{Job: "feed", Status: ledger.Stalled}, false, "run feed; abandon -- -d"},
		{ledger.Summary{Code: fault.ManyDeletions}, false, "retry d-1 --force; abandon -- -d"},
		{ledger.Summary{Code: fault.RejectedRows, Error: `"use --force" is not a number`}, false, "abandon -- -d"},
		{ledger.Summary{Code: fault.ManyDeletions, Action: ledger.ActionRollback}, false, "abandon -- -d"},
		{ledger.Summary{}, false, "abandon -- -d"},
	} {
		c.run.ID, c.run.Dataset = "d-1", "-d"
		var got []string
		for _, step := range advice.ForOpenRefusal(c.run, c.busy) {
			got = append(got, strings.Join(step.Arguments, " "))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%+v, busy %v: got %q, want %q", c.run, c.busy, got, c.want)
		}
	}
}
