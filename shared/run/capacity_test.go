package run

import (
	"strings"
	"testing"

	"sluice/shared/ledger"
	"sluice/shared/store"
)

func TestWorkersFollowWhatTheTableTakes(t *testing.T) {
	users := store.TableName{Name: "vendors", External: true}
	for name, c := range map[string]struct {
		run  ledger.Run
		want int
	}{
		"a new table":          {run: ledger.Run{WriteCapacity: 4000}, want: 2},
		"a grown table":        {run: ledger.Run{WriteCapacity: 40_000}, want: maxWorkers},
		"a low cap":            {run: ledger.Run{WriteCapacity: 40_000, MaxWriteUnits: 25}, want: 1},
		"a cap out of reach":   {run: ledger.Run{WriteCapacity: 25, MaxWriteUnits: 40_000}, want: 1},
		"half a user's table":  {run: ledger.Run{WriteCapacity: 4000, Table: users}, want: 1},
		"a store of no limits": {want: maxWorkers},
	} {
		got := workersFor(&c.run)
		if got != c.want {
			t.Errorf("%s: %d workers, want %d", name, got, c.want)
		}
	}
}

func TestWritingThatTakesHoursIsWarnedOf(t *testing.T) {
	run := ledger.Run{Table: store.TableName{Name: "vendors", External: true}, WriteCapacity: 5}
	warnOfSlowWrites(&run, 10_000)
	warnOfSlowWrites(&run, 1_000_000)
	if len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], "3 write units a second, writing takes about 92.6 hours") {
		t.Errorf("got the warnings %q", run.Warnings)
	}
}
