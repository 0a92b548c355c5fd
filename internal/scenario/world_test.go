package scenario

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"sluice/internal/memstore"
	"sluice/shared/inbox"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/run"
	"sluice/shared/source"
	"sluice/shared/source/local"
	"sluice/shared/store"
)

// world is the engine on a store in memory, with one job, "feed", that reads a temporary folder.
type world struct {
	*run.Runner
	*inbox.Poller
	t    *testing.T
	root string
	// clock is the modified time of the file dropped last.
	clock   time.Time
	jobs    map[string][]byte
	alerts  []notify.Alert
	fetched []string
	// beforeFetch and beforeAction may fail the source's calls.
	beforeFetch, beforeAction func(context.Context) error
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, root: t.TempDir(), clock: time.Now().Add(-time.Hour).Truncate(time.Second), jobs: map[string][]byte{}}
	kept := memstore.New()
	w.Runner = &run.Runner{
		Store: kept, Ledger: ledger.New(kept.Entries), Publisher: w, Runtime: run.Function, Log: slog.New(slog.DiscardHandler), TempDir: t.TempDir(),
	}
	w.Poller = &inbox.Poller{Runner: w.Runner, Jobs: w, Connect: func(context.Context, *job.Job, job.Secrets) (source.Source, error) {
		return watched{local.New(w.root), w}, nil
	}}
	t.Cleanup(func() {
		left, _ := os.ReadDir(w.TempDir)
		if len(left) > 0 {
			t.Errorf("temporary files were left: %v", left)
		}
	})
	return w
}

func (w *world) Texts(context.Context) (map[string][]byte, error) { return w.jobs, nil }

func (w *world) Text(_ context.Context, name string) ([]byte, error) {
	if w.jobs[name] == nil {
		return nil, jobstore.ErrNotFound
	}
	return w.jobs[name], nil
}

func (w *world) Secrets(context.Context, string) (job.Secrets, error) { return job.Secrets{}, nil }

func (w *world) RunEnded(context.Context, ledger.Summary) error { return nil }

func (w *world) Alert(_ context.Context, alert notify.Alert) error {
	w.alerts = append(w.alerts, alert)
	return nil
}

type watched struct {
	source.Source
	w *world
}

func (s watched) Fetch(ctx context.Context, file source.File, into *os.File) error {
	s.w.fetched = append(s.w.fetched, file.Path)
	if s.w.beforeFetch != nil {
		if err := s.w.beforeFetch(ctx); err != nil {
			return err
		}
	}
	return s.Source.Fetch(ctx, file, into)
}

func (s watched) Delete(ctx context.Context, file source.File) error {
	if s.w.beforeAction != nil {
		if err := s.w.beforeAction(ctx); err != nil {
			return err
		}
	}
	return s.Source.Delete(ctx, file)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// bucket stands for the temporary folder in a job. Files on S3 need no time to settle.
const bucket = "{type: s3, bucket_name: inbox}"

// rules stores the job with those rules, in YAML's flow style.
func (w *world) rules(rules ...string) {
	w.t.Helper()
	w.job("feed", bucket, rules...)
}

func (w *world) job(name, credentials string, rules ...string) {
	w.t.Helper()
	w.jobs[name] = fmt.Appendf(nil, "{credentials: %s, import_rules: [{%s}]}", credentials, strings.Join(rules, "}, {"))
	_, err := jobstore.Load(w.t.Context(), w, name)
	w.must(err)
}

const (
	fullAndDelta = `dataset_name: d, import_methods: {
		replace_method: {path: in, file_match_regex: "full.*"},
		update_method: {path: in, file_match_regex: "delta.*", id_keys: [id]}}`
	tidied = `, result_actions: {success: [{type: delete}], failure: [{type: move, path: failed}]}`
)

// drop writes a file that is newer than those before it.
func (w *world) drop(name, content string) {
	w.clock = w.clock.Add(time.Minute)
	w.dropAt(name, content, w.clock)
}

func (w *world) dropAt(name, content string, modified time.Time) {
	path := filepath.Join(w.root, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	w.must(os.Chtimes(path, modified, modified))
}

// workbook takes each sheet as its name and then its rows, one a line, with cells parted by commas.
func (w *world) workbook(sheets ...string) string {
	book := excelize.NewFile()
	for _, sheet := range sheets {
		lines := strings.Split(sheet, "\n")
		_, err := book.NewSheet(lines[0])
		w.must(err)
		for i, line := range lines[1:] {
			w.must(book.SetSheetRow(lines[0], fmt.Sprint("A", i+1), new(strings.Split(line, ","))))
		}
	}
	w.must(book.DeleteSheet("Sheet1"))
	content, err := book.WriteToBuffer()
	w.must(err)
	return content.String()
}

// pass makes a pass, and wants its runs to be those, each written as "file status".
func (w *world) pass(want ...string) []run.Result {
	w.t.Helper()
	return w.passOf("feed", want...)
}

func (w *world) passOf(name string, want ...string) []run.Result {
	w.t.Helper()
	results, err := w.Pass(w.t.Context(), name)
	w.must(err)
	w.wantRuns(results, want...)
	return results
}

func (w *world) wantRuns(results []run.Result, want ...string) {
	w.t.Helper()
	var got []string
	for _, result := range results {
		got = append(got, filepath.Base(result.File)+" "+string(result.Status))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("runs: got %q, want %q\n%+v", got, want, results)
	}
}

// try imports CSV text into the dataset "d", with settings as for --set.
func (w *world) try(options run.Options, content string, sets ...string) (run.Result, error) {
	w.t.Helper()
	rule, err := job.ParseSet("", sets)
	w.must(err)
	rule.Dataset = "d"
	w.drop("given.csv", content)
	results, err := w.Import(w.t.Context(), input.Local{Path: filepath.Join(w.root, "given.csv"), Rule: rule}, options)
	if len(results) == 0 {
		return run.Result{}, err
	}
	return results[len(results)-1], err
}

func (w *world) load(content string, sets ...string) run.Result {
	w.t.Helper()
	result, err := w.try(run.Options{}, content, sets...)
	w.must(err)
	if result.Status != ledger.Succeeded {
		w.t.Fatalf("the import ended as %s: %s", result.Status, result.Error)
	}
	return result
}

func (w *world) dataset(name string) ledger.Dataset {
	dataset, err := w.Ledger.Dataset(w.t.Context(), name)
	w.must(err)
	return dataset
}

// rows returns a dataset's records in order, each as its attributes: `id:"1" price:2`.
func (w *world) rows(name string) (rows []string) {
	w.t.Helper()
	table, err := w.Store.Tables.Open(w.t.Context(), w.dataset(name).Table)
	w.must(err)
	_, err = table.Scan(w.t.Context(), 0, func(row store.Row) error {
		var fields []string
		for name, value := range row.Item.All() {
			fields = append(fields, name+":"+string(value.AppendJSON(nil)))
		}
		rows = append(rows, strings.Join(fields, " "))
		return nil
	})
	w.must(err)
	slices.Sort(rows)
	return rows
}

func (w *world) wantRows(name string, want ...string) {
	w.t.Helper()
	diff := cmp.Diff(want, w.rows(name))
	if diff != "" {
		w.t.Fatalf("rows of %s (-want +got):\n%s", name, diff)
	}
	dataset := w.dataset(name)
	if !dataset.Shared && !dataset.Recount && dataset.Rows != len(want) {
		w.t.Fatalf("the ledger counts %d rows in %s, which has %d", dataset.Rows, name, len(want))
	}
}

func (w *world) wantFiles(want ...string) {
	w.t.Helper()
	var got []string
	w.must(fs.WalkDir(os.DirFS(w.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, path)
		}
		return err
	}))
	if !slices.Equal(got, want) {
		w.t.Fatalf("files: got %q, want %q", got, want)
	}
}

func wantText[T any](t *testing.T, got T, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Fatalf("got %v, want it to say %q", got, want)
	}
}

// numbered returns CSV with the keys from to to, and that name in each row.
func numbered(from, to int, name string) string {
	text := "id,name\n"
	for id := from; id <= to; id++ {
		text += fmt.Sprintf("%d,%s\n", id, name)
	}
	return text
}
