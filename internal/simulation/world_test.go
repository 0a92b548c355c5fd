package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"sluice/internal/memstore"
	"sluice/shared/ledger"
	"sluice/shared/match"
	"sluice/shared/notify"
	"sluice/shared/store"
)

const (
	bucket      = "inbox"
	manyKeys    = 70
	clockFormat = "15:04:05.000000"
)

// world is one history: the feeds and their jobs, the stores and the server, and all that the checks know.
type world struct {
	seed    uint64
	dir     string
	verbose bool
	// store and ledger have no faults.
	store  store.Store
	ledger *ledger.Ledger

	sftp bool
	// keyCount is how many different keys the files draw on.
	keyCount             int
	editsJobs            bool
	onSuccess, onFailure destination
	feeds                []*feed
	datasets             []*dataset

	goroutines sync.WaitGroup
	// busy counts the goroutines that spawn has started and that have not ended.
	busy atomic.Int64

	// mutex guards the rest, and the feeds, datasets and processes. Nobody sleeps while holding it.
	mutex  sync.Mutex
	faults faultRates
	// draining means that the faults have stopped, and needsHourlyPass that some work has no other trigger.
	draining, needsHourlyPass bool
	jobs                      []*jobFile
	// jobNames counts the names that jobs have been given.
	jobNames int
	// present holds the server's files by path, and versions all that it ever had.
	present, versions map[string]*file
	executions        map[string]*execution
	// announced and alerted hold the runs that the observer has heard of.
	announced map[string]bool
	alerted   map[string]notify.AlertKind
	// matcher has no faults, and keeps its cache.
	matcher  *match.Matcher
	reached  map[string]bool
	logLines []string
	// violation is the first broken promise.
	violation string
}

func newWorld(seed uint64, dir string, verbose bool) *world {
	w := &world{
		seed:       seed,
		dir:        dir,
		verbose:    verbose,
		store:      memstore.New(),
		faults:     noFaults,
		present:    map[string]*file{},
		versions:   map[string]*file{},
		executions: map[string]*execution{},
		announced:  map[string]bool{},
		alerted:    map[string]notify.AlertKind{},
		reached:    map[string]bool{},
	}
	w.ledger = ledger.New(w.store.Entries)
	w.matcher = newMatcher(w)
	r := w.random("world")
	w.sftp = oneIn(r, 3)
	w.keyCount = pick(r, 6, 15, 15, 15, 15, manyKeys)
	w.editsJobs = oneIn(r, 3)
	w.onSuccess = pick(r, stays, deleted, deleted, "done")
	w.onFailure = pick(r, stays, "failed", "failed")
	if w.editsJobs && oneIn(r, 2) || oneIn(r, 10) { // only a file that stays can be imported again, or by two jobs
		w.onSuccess = stays
		w.onFailure = stays
	}
	w.addFeeds(r)
	w.addJobs(r)
	return w
}

// random depends on what is asked and not on who asks first, so that a seed repeats however goroutines are scheduled.
func (w *world) random(purpose string) *rand.Rand {
	return rand.New(rand.NewPCG(w.seed, xxh3.HashString(purpose)))
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

func upTo(r *rand.Rand, longest time.Duration) time.Duration {
	return time.Duration(1 + r.Int64N(int64(max(longest, 1))))
}

func (w *world) datasetIn(table string) *dataset {
	for _, d := range w.datasets {
		if d.table.Name == table {
			return d
		}
	}
	panic("no dataset has the table " + table)
}

func (w *world) locked(do func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	do()
}

func (w *world) spawn(do func()) {
	w.busy.Add(1)
	w.goroutines.Go(func() {
		defer w.busy.Add(-1)
		do()
	})
}

func (w *world) log(format string, args ...any) {
	if w.violation == "" {
		w.logLines = append(w.logLines, time.Now().UTC().Format(clockFormat)+" "+fmt.Sprintf(format, args...))
	}
}

// violate stops the faults too, so that the history ends soon.
func (w *world) violate(format string, args ...any) {
	if w.violation == "" {
		w.violation = fmt.Sprintf(format, args...)
		w.faults = noFaults
	}
}

// transcript sorts the log, whose lines of one instant come in any order.
func (w *world) transcript() string {
	lines := slices.Sorted(slices.Values(w.logLines))
	return strings.ReplaceAll(strings.Join(lines, "\n"), w.dir, "")
}
