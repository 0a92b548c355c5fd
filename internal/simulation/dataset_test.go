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
	// indexes is that setting's JSON, if its rules have it.
	indexes string
	// allowsUnusual turns the anomaly detector off, and watchesPrice gives that column on_change: hold.
	allowsUnusual, watchesPrice bool
	// matches means that its rules have match steps.
	matches bool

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
	// isEditedByHand means that the table has a row that the index cannot know yet.
	isEditedByHand, indexMayBeDamaged bool
}

// needsDeclaredKey reports whether its key has a type that only a declaration can give it.
func (d *dataset) needsDeclaredKey() bool {
	return d.feed.key.declaration() != "" && !d.table.External
}

func (d *dataset) watches(action job.Action) bool { return d.watchesPrice && action != job.Delete }

// runWithID returns the first commit of that run, or nil.
func (d *dataset) runWithID(id string) *run {
	for _, r := range d.runs {
		if r.ID == id {
			return r
		}
	}
	return nil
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
	// files are those that it takes, and file is the last of them. A rollback has none.
	files         []*file
	file          *file
	at            position
	want          prediction
	rowsBefore    rows
	appliedBefore applied
	rolledBack    bool

	// repeats is the run that it retries or approves. A rejection is a second commit of the held run that it rejects.
	repeats, rejects *run
	// wasHeld stays true once the hold has ended, and followedBy is the run that ended it.
	wasHeld    bool
	followedBy *run
	// deciders are the commands that have set out to approve or reject it.
	deciders []*process
}

func (r *run) hasEnded() bool { return !r.Ended.IsZero() }

func (r *run) isOpenHold() bool { return r.wasHeld && r.followedBy == nil }

func (r *run) isApproval() bool { return r.planner.decision.approves }

// isFromPass reports whether a pass chose the file, and not a person.
func (r *run) isFromPass() bool { return r.planner.given == nil && r.Retries == "" && r.rejects == nil }
