package report

import (
	"context"
	"fmt"
	"html"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sluice/internal/memstore"
	"sluice/shared/dataset"
	"sluice/shared/inbox"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/source"
	"sluice/shared/source/local"
	"sluice/shared/store"
	"sluice/shared/text"
)

// world is the engine on a store in memory, whose jobs read a temporary folder.
type world struct {
	*run.Runner
	*inbox.Poller
	t    *testing.T
	root string
	jobs map[string][]byte
	// connectFault fails every job's connection.
	connectFault error
	hideValues   bool
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, root: t.TempDir(), jobs: map[string][]byte{}}
	kept := memstore.New()
	w.Runner = &run.Runner{
		Store: kept, Ledger: ledger.New(kept.Entries), Runtime: run.Function, Log: slog.New(slog.DiscardHandler),
	}
	w.Poller = &inbox.Poller{
		Runner: w.Runner, Jobs: w,
		Connect: func(context.Context, *job.Job, job.Secrets) (source.Source, error) {
			return local.New(w.root), w.connectFault
		},
	}
	return w
}

func (w *world) Texts(context.Context) (map[string][]byte, error)     { return w.jobs, nil }
func (w *world) Text(_ context.Context, name string) ([]byte, error)  { return w.jobs[name], nil }
func (w *world) Secrets(context.Context, string) (job.Secrets, error) { return job.Secrets{}, nil }

func (w *world) sources() Sources {
	return Sources{Values: !w.hideValues, Datasets: dataset.Reader{Store: w.Store, Ledger: w.Ledger}, Jobs: w.Jobs, StateMachine: w.StateMachine}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// job stores a job with those rules, in YAML's flow style.
func (w *world) job(name string, rules ...string) {
	withoutSettling := strings.ReplaceAll(strings.Join(rules, "}, {"), "_method: {", "_method: {settle_seconds: 0, ")
	w.jobs[name] = fmt.Appendf(nil, "{credentials: {type: local}, import_rules: [{%s}]}", withoutSettling)
	w.must(w.Ledger.JobChanged(w.t.Context(), name))
}

func (w *world) drop(name, content string) string {
	path, modified := filepath.Join(w.root, name), time.Now().Add(-time.Minute)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	w.must(os.Chtimes(path, modified, modified))
	return path
}

// deliver drops a file, and makes the job's pass.
func (w *world) deliver(job, name, content string) {
	w.t.Helper()
	w.drop(name, content)
	_, err := w.Pass(w.t.Context(), job)
	w.must(err)
}

// try imports CSV text, with settings as for --set.
func (w *world) try(ctx context.Context, dataset, content string, sets ...string) error {
	rule, err := job.ParseSet("", sets)
	w.must(err)
	rule.Dataset = dataset
	_, err = w.Import(ctx, input.Local{Path: w.drop("given.csv", content), Rule: rule}, run.Options{})
	return err
}

func (w *world) load(dataset, content string, sets ...string) {
	w.t.Helper()
	w.must(w.try(w.t.Context(), dataset, content, sets...))
}

// beforeWrites has each write to a table call hook first, and fail if it does.
func (w *world) beforeWrites(hook func() error) { w.Store.Tables = hookedTables{w.Store.Tables, hook} }

type hookedTables struct {
	store.Tables
	hook func() error
}

func (h hookedTables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	table, err := h.Tables.Create(ctx, name, indexes)
	return hookedTable{table, h.hook}, err
}

type hookedTable struct {
	store.Table
	hook func() error
}

func (h hookedTable) Write(ctx context.Context, changes []store.Change) (store.Written, error) {
	if err := h.hook(); err != nil {
		return store.Written{}, err
	}
	return h.Table.Write(ctx, changes)
}

func (w *world) html(now time.Time, flags ...string) string {
	w.t.Helper()
	var page strings.Builder
	w.must(Write(w.t.Context(), &page, w.sources(), now, flags...))
	return page.String()
}

func (w *world) text() string {
	w.t.Helper()
	return textOf(w.html(time.Now()))
}

var markup = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)

// textOf returns a page's words, with one space between each two.
func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, " "))), " ")
}

// wantInOrder wants the page to have those parts, one after another.
func wantInOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, found := strings.Cut(page, part)
		if !found {
			t.Fatalf("want %q in:\n%s", part, text.ClipRunes(page, 6000))
		}
		page = rest
	}
}

func wantNone(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		at := strings.Index(page, part)
		if at >= 0 {
			t.Fatalf("want no %q, got %s", part, text.ClipRunes(page[max(at-100, 0):], 300))
		}
	}
}

// csv returns a header and that many rows.
func csv(header string, rows int, row func(i int) string) string {
	lines := []string{header}
	for i := range rows {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}
