package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/scheduler"
	"sluice/shared/store"
)

// traffic counts what a world asks of its ledger and its plans.
type traffic struct {
	calls, entriesRead, bytesRead, bytesWritten, planReads atomic.Int64
}

// count starts counting afresh.
func (w *world) count() *traffic {
	counts := &traffic{}
	w.Ledger.Entries = countedEntries{Entries: w.Store.Entries, counts: counts}
	w.Store.Blobs = countedBlobs{Blobs: w.Store.Blobs, counts: counts}
	return counts
}

type countedEntries struct {
	store.Entries
	counts *traffic
}

func (c countedEntries) noteRead(entry store.Entry) {
	c.counts.entriesRead.Add(1)
	c.counts.bytesRead.Add(int64(len(entry.Body)))
}

func (c countedEntries) Get(ctx context.Context, partition, key string) (store.Entry, error) {
	c.counts.calls.Add(1)
	entry, err := c.Entries.Get(ctx, partition, key)
	c.noteRead(entry)
	return entry, err
}

func (c countedEntries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		c.counts.calls.Add(1)
		for entry, err := range c.Entries.List(ctx, partition, descending) {
			c.noteRead(entry)
			if !yield(entry, err) {
				return
			}
		}
	}
}

func (c countedEntries) CompareAndSwap(ctx context.Context, entry store.Entry, old string) error {
	c.counts.calls.Add(1)
	c.counts.bytesWritten.Add(int64(len(entry.Body)))
	return c.Entries.CompareAndSwap(ctx, entry, old)
}

type countedBlobs struct {
	store.Blobs
	counts *traffic
}

func (c countedBlobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if strings.HasPrefix(name, store.PlanBlobs) {
		c.counts.planReads.Add(1)
	}
	return c.Blobs.Open(ctx, name, offset, length)
}

func deltaName(number int) string { return fmt.Sprintf("delta-%04d.csv", number) }

// upload sends a delta that sets the name of one row, and wants it imported.
func (w *world) upload(number int) {
	w.t.Helper()
	w.drop("in/"+deltaName(number), numbered(1, 1, fmt.Sprint("name ", number)))
	w.pass(deltaName(number) + " succeeded")
}

func (w *world) remove(name string) { w.must(os.Remove(filepath.Join(w.root, name))) }

func TestAnUploadCostsTheLedgerNoMoreAfterManyFiles(t *testing.T) {
	for name, c := range map[string]struct {
		actions string
		// after follows the upload of each file.
		after func(w *world, number int)
	}{
		"files stay":              {},
		"a result action":         {actions: tidied},
		"the sender removes each": {after: func(w *world, number int) { w.remove("in/" + deltaName(number)) }},
		"the sender keeps eight": {after: func(w *world, number int) {
			if number >= 8 {
				w.remove("in/" + deltaName(number-8))
			}
		}},
		"a file stays held": {after: func(w *world, number int) {
			if number == 0 {
				w.drop("in/full.csv", numbered(1, 2, "a"))
				w.pass("full.csv succeeded")
				time.Sleep(time.Second)
				w.dropAt("in/full-old.csv", numbered(1, 2, "b"), w.clock.Add(-time.Hour))
				w.pass("full-old.csv held")
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // so that no heartbeat is counted
				w := newWorld(t)
				w.clock = w.clock.Add(-24 * time.Hour)
				w.rules(fullAndDelta + c.actions)
				costs := map[int]*traffic{}
				for number := range 61 {
					time.Sleep(time.Second)
					costs[number] = w.count()
					w.upload(number)
					if c.after != nil {
						c.after(w, number)
					}
				}
				few, many := costs[15], costs[60]
				const longerNumbers = 50
				if many.calls.Load() != few.calls.Load() || many.entriesRead.Load() != few.entriesRead.Load() ||
					many.bytesRead.Load() > few.bytesRead.Load()+longerNumbers || many.bytesWritten.Load() > few.bytesWritten.Load()+longerNumbers {
					t.Errorf("after 15 files: %+v\nafter 60: %+v", few, many)
				}
			})
		})
	}
}

// withFinishedFiles returns a world whose job has imported a hundred files, which are still there.
func withFinishedFiles(t *testing.T) *world {
	w := newWorld(t)
	w.clock = w.clock.Add(-24 * time.Hour)
	w.rules(fullAndDelta)
	var want []string
	for number := range 100 {
		w.drop("in/"+deltaName(number), numbered(number, number, "a"))
		want = append(want, deltaName(number)+" succeeded")
	}
	w.pass(want...)
	return w
}

func TestAPassMissesNothingAmongFinishedFiles(t *testing.T) {
	w := withFinishedFiles(t)
	longAgo := w.clock.Add(-50 * time.Minute)

	w.dropAt("in/delta-old.csv", numbered(200, 200, "a"), longAgo)
	w.pass("delta-old.csv succeeded")

	w.dropAt("in/"+deltaName(50), numbered(201, 201, "written over"), longAgo)
	w.pass(deltaName(50) + " succeeded")

	w.drop("in/"+deltaName(40), numbered(202, 202, "sent again"))
	w.pass(deltaName(40) + " succeeded")

	w.remove("in/" + deltaName(30))
	w.upload(100)
	record, err := w.Ledger.File(t.Context(), "feed", "in/"+deltaName(30))
	w.must(err)
	if record.Gone.IsZero() {
		t.Errorf("a file that has gone has the record %+v", record)
	}

	forgotten, err := w.Ledger.Run(t.Context(), "d-21")
	w.must(err)
	w.must(w.Ledger.ReopenFiles(t.Context(), forgotten, func(f *ledger.File) { f.Forget(forgotten) }))
	w.pass(deltaName(20) + " succeeded")

	w.rules(fullAndDelta + tidied)
	w.pass()
	w.wantFiles()
}

func TestAPassDistrustsTheCheckpointAfterOneThatDied(t *testing.T) {
	w := withFinishedFiles(t)
	holder, err := w.Ledger.Holders().Join(t.Context())
	w.must(err)
	_, err = w.Ledger.LockJob(t.Context(), holder, "feed", func() {})
	w.must(err)
	_, err = w.Ledger.UpdateFile(t.Context(), "feed", "in/"+deltaName(7), versionOf(w, deltaName(7)), func(f *ledger.File) { f.Outcomes = nil })
	w.must(err)
	w.must(w.Ledger.Holders().Leave(t.Context(), holder))

	w.drop("in/"+deltaName(100), numbered(1, 1, "b"))
	w.pass(deltaName(7)+" succeeded", deltaName(100)+" succeeded")
}

func versionOf(w *world, name string) string {
	record, err := w.Ledger.File(w.t.Context(), "feed", "in/"+name)
	w.must(err)
	return record.Version
}

func TestRecordsOfFilesThatAreLongGoneAreRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.rules(fullAndDelta + tidied)
		for day := range 80 {
			w.upload(day)
			time.Sleep(24 * time.Hour)
			records, err := w.Ledger.Files(t.Context(), "feed")
			w.must(err)
			if len(records) < min(day+1, 30) || len(records) > 38 {
				t.Fatalf("on day %d there are %d records", day, len(records))
			}
		}
	})
}

func TestLateDeltasOfOnePassReadEachNewerPlanOnce(t *testing.T) {
	costOf := func(files int) (counts *traffic) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.clock = w.clock.Add(-24 * time.Hour)
			w.rules(`dataset_name: d, import_methods: {update_method: {path: in, id_keys: [id], order_by: name}}`)
			for _, first := range []int{files, 0} {
				counts = w.count()
				var want []string
				for number := first; number < first+files; number++ {
					w.drop("in/"+deltaName(number), fmt.Sprintf("id,name\n0,n%d\n%d,own\n", number, number+1))
					want = append(want, deltaName(number)+" succeeded")
				}
				w.pass(want...)
			}
			rows := w.rows("d")
			if len(rows) != 2*files+1 || rows[0] != fmt.Sprintf(`id:"0" name:"n%d"`, 2*files-1) {
				t.Errorf("got the rows %q", rows)
			}
		})
		return counts
	}
	few, many := costOf(5), costOf(50)
	if many.planReads.Load() > 10*few.planReads.Load() || many.entriesRead.Load() > 11*few.entriesRead.Load() {
		t.Errorf("5 late deltas: %+v\n50: %+v", few, many)
	}
}

func TestTicksThatRunOutOfTimeStarveNoJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const jobs = 300
		w := newWorld(t)
		for i := range jobs {
			w.jobs[fmt.Sprint("feed", i)] = []byte(`{schedule: "* * * * *", credentials: {type: local}, import_rules: [{` + fullAndDelta + `}]}`)
		}
		var mutex sync.Mutex
		lastServed := map[string]int{}
		// At this pace a tick has time for under half of the jobs.
		for tick := 1; tick <= 9; tick++ {
			ticker := scheduler.Scheduler{Ledger: w.Ledger, Jobs: w, Notifier: w.Notifier(), Invoke: func(ctx context.Context, call scheduler.Call) error {
				if err := backoff.Sleep(ctx, 12*time.Second); err != nil {
					return err
				}
				mutex.Lock()
				defer mutex.Unlock()
				lastServed[call.Job] = tick
				return nil
			}}
			ctx, cancel := context.WithTimeout(t.Context(), 55*time.Second)
			err := ticker.Tick(ctx, time.Now())
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("tick %d ended with %v", tick, err)
			}
			for name := range w.jobs {
				if tick-lastServed[name] >= 3 {
					t.Fatalf("at tick %d, %s was last served by tick %d", tick, name, lastServed[name])
				}
			}
			time.Sleep(5 * time.Second)
		}
	})
}

// slowPublisher takes a second for each alert.
type slowPublisher struct{ alerts atomic.Int64 }

func (p *slowPublisher) RunEnded(context.Context, ledger.Summary) error { return nil }

func (p *slowPublisher) Alert(ctx context.Context, _ notify.Alert) error {
	p.alerts.Add(1)
	return backoff.Sleep(ctx, time.Second)
}

func TestATickAlertsOfManyJobsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const jobs = 150
		w := newWorld(t)
		publisher := &slowPublisher{}
		w.Publisher = publisher
		for i := range jobs {
			w.job(fmt.Sprint("overdue", i), "{type: local}", fullAndDelta+", expect_every: 1h")
		}
		w.tick(time.Now())
		time.Sleep(2 * time.Hour)
		for i := range jobs {
			w.jobs[fmt.Sprint("broken", i)] = []byte(`{schedule: sometimes}`)
		}
		began := time.Now() // on the virtual clock
		w.tick(began)
		if publisher.alerts.Load() != 2*jobs || time.Since(began) > 10*time.Second {
			t.Errorf("sent %d alerts in %v", publisher.alerts.Load(), time.Since(began))
		}
	})
}
