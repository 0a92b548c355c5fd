package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

const (
	// maxWorkers must not pass the state machine's MaxConcurrency, or a capped run would use only part of its cap.
	maxWorkers = 8
	// unitsPerWorker is half of what one function has been measured to write in a second.
	unitsPerWorker = 2000
)

// unitCap returns the rule's cap, or else half the capacity of a user's table, whose application needs the rest. Zero is no cap.
func unitCap(table store.TableName, ruleCap, capacity int) int {
	if ruleCap > 0 || !table.External {
		return ruleCap
	}
	return (capacity + 1) / 2
}

// writeRate returns the units a second at which the run was expected to write, or zero if nothing limits that.
func writeRate(run *ledger.Run) int {
	limit := unitCap(run.Table, run.MaxWriteUnits, run.WriteCapacity)
	if limit == 0 || run.WriteCapacity == 0 {
		return max(limit, run.WriteCapacity)
	}
	return min(limit, run.WriteCapacity)
}

// workersFor asks for no more functions than the table can keep busy, since a new account may run only ten at once.
func workersFor(run *ledger.Run) int {
	rate := writeRate(run)
	if rate == 0 {
		return maxWorkers
	}
	return min((rate+unitsPerWorker-1)/unitsPerWorker, maxWorkers)
}

func warnOfSlowWrites(run *ledger.Run, units int) {
	limit := unitCap(run.Table, run.MaxWriteUnits, run.WriteCapacity)
	if limit == 0 {
		return
	}
	needed := time.Duration(units/limit) * time.Second
	if needed > time.Hour {
		run.Warn(fmt.Sprintf("at the cap of %d write units a second, writing takes about %.1f hours; to go faster, raise max_write_units. "+
			"The default cap is half the capacity of a table of your own, which is too little to make it scale up", limit, needed.Hours()))
	}
}

// UpdateWriteCaps gives the job's unfinished runs its present max_write_units. Their writers follow from their next call.
func (r *Runner) UpdateWriteCaps(ctx context.Context, j *job.Job) error {
	active, err := r.Ledger.ActiveTables(ctx)
	if err != nil {
		return err
	}
	for _, state := range active {
		var caps []int // several rules may feed a dataset
		for _, rule := range j.Rules {
			if state.Run.Job == j.Name && rule.Dataset == state.Run.Origin.Rule {
				caps = append(caps, rule.MaxWriteUnits)
			}
		}
		if len(caps) == 0 || slices.Contains(caps, state.Run.MaxWriteUnits) {
			continue
		}
		if err := r.Ledger.SetWriteCap(ctx, state.Run, slices.Min(caps)); err != nil {
			return err
		}
	}
	return nil
}
