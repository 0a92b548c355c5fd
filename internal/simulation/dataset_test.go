package simulation

import (
	"strconv"
	"strings"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

// dataset is one dataset's settings, and what the checks know of it.
type dataset struct {
	name  string
	feed  *feed
	table store.TableName
	// sheet names the worksheet that feeds it, if one does.
	sheet                     string
	actions                   []job.Action
	maxRejects, maxWriteUnits int
	indexed                   bool

	rows               rows
	applied            applied
	runs               []*run
	active, lastChange *run
	// recoverable means that the table has point-in-time recovery.
	recoverable bool
	// lockHolder is the process that last changed the table's lock.
	lockHolder *process
	// workersMayWrite means that the lock is with an execution of the state machine.
	workersMayWrite bool
	// abandonAsked means that a person has run `abandon`, which may have given up a stalled file.
	abandonAsked bool
}

// needsDeclaredKey reports whether its key has a type that only a declaration can give it.
func (d *dataset) needsDeclaredKey() bool {
	return d.feed.key.declaration() != "" && !d.table.External
}

// modelKey returns the model's key for a stored row. In a keyless dataset the stored key is a hash and the copy's number.
func (d *dataset) modelKey(storedKey string, item record.Item) string {
	if d.feed.key != noKey {
		return storedKey
	}
	copyNumber := 1
	_, suffix, found := strings.Cut(storedKey, "#")
	if found {
		copyNumber, _ = strconv.Atoi(suffix)
	}
	stored := row{id: item.Get("id").Text, code: item.Get("code").Text, price: item.Get("price").Text}
	return keylessKey(stored, copyNumber)
}

// run is a committed run as the ledger last had it, and what the model expects of it.
type run struct {
	ledger.Run
	dataset *dataset
	planner *process
	// file is what it imports, or the first of a set. A rollback has none.
	file          *file
	want          prediction
	rowsBefore    rows
	appliedBefore applied
	rolledBack    bool
}

func (r *run) hasEnded() bool { return !r.Ended.IsZero() }

// isFromPass reports whether a pass chose the file, and not a person.
func (r *run) isFromPass() bool { return r.planner.given == nil && r.Retries == "" }
