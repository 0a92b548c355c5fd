package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sluice/internal/memstore"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/store"
)

const (
	jobName, bucket = "feed", "inbox"
	clockFormat     = "15:04:05.000000"
	// A file's fate is one of these, or the folder that it is moved to.
	stays, deleted = "", "nowhere"
)

// world is one history: a job that feeds two datasets, the stores and the server, and all that the checks know.
type world struct {
	seed    uint64
	dir     string
	verbose bool
	// store and ledger have no faults.
	store  store.Store
	ledger *ledger.Ledger

	jobText              []byte
	sftp                 bool
	keys                 int
	onSuccess, onFailure string
	datasets             map[string]*dataset

	everyone sync.WaitGroup
	busy     atomic.Int64

	// mutex guards the rest, and the datasets and processes. Nobody sleeps while holding it.
	mutex   sync.Mutex
	weather weather
	// present holds the server's files by path, versions all that it ever had, and sent the whole ones.
	present, versions  map[string]*file
	sent               []*file
	executions         map[string]*execution
	announced, alerted map[string]bool
	reached            map[string]bool
	lines              []string
	// violation is the first broken promise.
	violation string
}

func newWorld(seed uint64, dir string, verbose bool) *world {
	w := &world{
		seed: seed, dir: dir, verbose: verbose, store: memstore.New(),
		present: map[string]*file{}, versions: map[string]*file{}, executions: map[string]*execution{},
		announced: map[string]bool{}, alerted: map[string]bool{}, reached: map[string]bool{},
	}
	r := w.luck("world")
	w.ledger, w.weather, w.sftp, w.keys = ledger.New(w.store.Entries), newWeather(r), r.IntN(3) == 0, pick(r, 6, 15, 15, 15, 15, 70)
	w.onSuccess, w.onFailure = pick(r, stays, deleted, deleted, "done"), pick(r, stays, "failed", "failed")
	a := &dataset{name: "main", table: store.TableName{Name: "main"}, rows: rows{}, actions: []job.Action{job.Replace, job.Upsert, job.Insert, job.Update, job.Delete}}
	b := &dataset{name: "side", table: store.TableName{Name: "side"}, rows: rows{}, actions: []job.Action{job.Replace, job.Upsert}}
	pick(r, a, b).maxRejects = 1
	if r.IntN(2) == 0 {
		b.table.External, b.actions = true, []job.Action{job.Upsert}
		memstore.AddExternal(w.store, store.TableInfo{Name: "side", Key: []store.Attribute{{Name: "id", Kind: record.String}}})
	}
	w.datasets = map[string]*dataset{"main": a, "side": b}
	w.jobText = w.newJob(r, a, b)
	w.log("%s", w.jobText)
	return w
}

func (w *world) newJob(r *rand.Rand, datasets ...*dataset) []byte {
	results := func(fate string) string {
		if fate == stays || fate == deleted {
			return map[string]string{stays: `[]`, deleted: `[{"type": "delete"}]`}[fate]
		}
		return fmt.Sprintf(`[{"type": "move", "path": %q}]`, fate)
	}
	var rules []string
	for _, d := range datasets {
		settings := pick(r, "", `"max_write_units": 1, `, `"max_write_units": 3, `)
		if d.table.External {
			settings += `"table": {"name": "side"}, `
		} else if r.IntN(3) == 0 {
			settings += `"indexes": ["code"], `
		}
		for _, action := range d.actions {
			rules = append(rules, fmt.Sprintf(`{"dataset_name": %q, %s"import_methods": {%s}, "result_actions": {"success": %s, "failure": %s}}`,
				d.name, settings, d.method(action), results(w.onSuccess), results(w.onFailure)))
		}
	}
	origin := fmt.Sprintf(`"credentials": {"type": "s3", "bucket_name": %q}`, bucket)
	if w.sftp {
		origin = `"schedule": "* * * * *", "credentials": {"type": "sftp", "host": "sftp.example.com", "username": "erp", "host_key": "SHA256:` + strings.Repeat("A", 43) + `"}`
	}
	return fmt.Appendf(nil, "{%s, \"import_rules\": [\n%s]}", origin, strings.Join(rules, ",\n"))
}

func (d *dataset) method(action job.Action) string {
	settings := fmt.Sprintf(`"path": "in", "file_match_regex": "%s-.*", "id_keys": ["id"], "max_rejects": %d`, action, d.maxRejects)
	if action != job.Delete {
		settings += `, "columns": {"price": {"type": "number"}}`
	}
	switch action {
	case job.Replace:
		return `"replace_method": {` + settings + `}`
	case job.Upsert:
		settings += `, "delete_when": {"column": "price", "values": ["` + gone + `"]}`
	}
	return fmt.Sprintf(`"update_method": {"action": %q, %s}`, action, settings)
}

func (w *world) locked(do func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	do()
}

func (w *world) spawn(do func()) {
	w.busy.Add(1)
	w.everyone.Go(func() {
		defer w.busy.Add(-1)
		do()
	})
}

func (w *world) reach(events ...string) {
	for _, event := range events {
		w.reached[event] = true
	}
}

func (w *world) log(format string, args ...any) {
	if w.violation == "" {
		w.lines = append(w.lines, time.Now().UTC().Format(clockFormat)+" "+fmt.Sprintf(format, args...))
	}
}

// violate stops the faults too, so that the history ends soon.
func (w *world) violate(format string, args ...any) {
	if w.violation == "" {
		w.violation, w.weather = fmt.Sprintf(format, args...), calm
	}
}

// story sorts the log, whose lines of one instant come in any order.
func (w *world) story() string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(w.lines)), "\n"), w.dir, "")
}
