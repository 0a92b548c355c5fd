package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice/internal/memstore"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/run"
	"sluice/shared/store"
)

// fixture is a runner on a store in memory.
type fixture struct {
	*testing.T
	runner *run.Runner
}

func newFixture(t *testing.T) fixture {
	s := memstore.New()
	return fixture{t, &run.Runner{
		Store: s, Ledger: ledger.New(s.Entries), Runtime: run.CommandLine, Log: slog.New(slog.DiscardHandler),
	}}
}

type jobs map[string][]byte

func (j jobs) Texts(context.Context) (map[string][]byte, error)    { return j, nil }
func (j jobs) Text(_ context.Context, name string) ([]byte, error) { return j[name], nil }
func (jobs) Secrets(context.Context, string) (job.Secrets, error)  { return job.Secrets{}, nil }

func (b fixture) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// load imports a file into the dataset "d".
func (b fixture) load(name, content string, sets ...string) ledger.Summary {
	b.Helper()
	path := filepath.Join(b.TempDir(), name)
	b.check(os.WriteFile(path, []byte(content), 0o666))
	rule, err := job.ParseSet("", sets)
	b.check(err)
	rule.Dataset = "d"
	results, err := b.runner.Import(b.Context(), input.Local{Path: path, Rule: rule}, run.Options{})
	b.check(err)
	return results[0].Summary
}

func (b fixture) reader() dataset.Reader {
	return dataset.Reader{Store: b.runner.Store, Ledger: b.runner.Ledger}
}

func (b fixture) open() *dataset.Dataset {
	b.Helper()
	d, err := b.reader().Open(b.Context(), "d")
	b.check(err)
	return d
}

// insert writes a row as another application would.
func (b fixture) insert(key string, fields ...record.Field) {
	b.Helper()
	table, err := b.runner.Store.Tables.Open(b.Context(), b.open().Stored.Table)
	b.check(err)
	_, err = table.Write(b.Context(), []store.Change{{Op: store.Insert, Key: key, After: record.NewItem(fields)}})
	b.check(err)
}

func TestGetNormalisesAsImportDoes(t *testing.T) {
	b := newFixture(t)
	b.load("a.csv", "a,b,v\nCafé,x#y,1st\nCafé#x,y,2nd\n42,0042,3rd\n", "id_keys=a,b")
	for want, typed := range map[string][]string{
		"1st": {" Cafe\u0301 ", "x#y"}, "2nd": {"Café#x", "y"}, "3rd": {"42", "0042"},
	} {
		item, err := b.open().Get(t.Context(), typed)
		if err != nil || item.Get("v").Text != want {
			t.Errorf("%q: got %v, %v; want %s", typed, item.Fields(), err, want)
		}
	}
	for _, typed := range [][]string{{"42", "42"}, {"", ""}, {strings.Repeat("x", 3000), "y"}} {
		if _, err := b.open().Get(t.Context(), typed); err == nil || !strings.Contains(err.Error(), "no record") {
			t.Errorf("%.20q: %v", typed, err)
		}
	}
}

func TestFind(t *testing.T) {
	b := newFixture(t)
	b.load("a.csv", "id;city;price;due;open\nc;Brno;2,125;25.03.2024;true\nb;Praha;2.125,00;01.04.2024;false\na;Brno;;01.04.2024;true\n", "id_keys=id", "indexes=city")
	for _, c := range []struct {
		conditions, want string
		scans            bool
	}{
		{"ID=b", "b", false},
		{"id=b city=Brno", "", false},
		{"city=Brno", "ac", false},
		{"due=2024-04-01 city=Brno", "a", false},
		{"due=01.04.2024", "ab", true},
		{"price=2.125", "c", true},
		{"price=2125.0", "b", true},
		{"price=", "a", true},
		{"city=", "", true},
		{"open=TRUE", "ac", true},
	} {
		var conditions []dataset.Condition
		for condition := range strings.FieldsSeq(c.conditions) {
			column, value, _ := strings.Cut(condition, "=")
			conditions = append(conditions, dataset.Condition{Column: column, Value: value})
		}
		got, scanned := "", false
		err := b.open().Find(t.Context(), conditions, func(dataset.ScanReason) { scanned = true }, func(item record.Item) error { got += item.Get("id").Text; return nil })
		if err != nil || got != c.want || scanned != c.scans {
			t.Errorf("%s: got %q, scanned %v, %v; want %q, scanned %v", c.conditions, got, scanned, err, c.want, c.scans)
		}
	}
	err := b.open().Find(t.Context(), []dataset.Condition{{Column: "price", Value: "cheap"}}, nil, nil)
	if !fault.IsSettings(err) {
		t.Errorf("a word for a number: %v", err)
	}
}

func TestStatuses(t *testing.T) {
	b := newFixture(t)
	const feed = `{"enabled": %v, "credentials": {"type": "local"}, "import_rules": [{"dataset_name": %q, "expect_every": "1h", "import_methods": {"replace_method": {}}}]}`
	stored := jobs{"fed": fmt.Appendf(nil, feed, true, "d"), "new": fmt.Appendf(nil, feed, true, "awaited"), "off": fmt.Appendf(nil, feed, false, "resting"), "bad": []byte("{")}
	b.check(errors.Join(b.runner.Ledger.JobChanged(t.Context(), "new"), b.runner.Ledger.JobChanged(t.Context(), "off")))
	b.check(b.runner.Ledger.AssignID(t.Context(), &ledger.Run{Summary: ledger.Summary{Dataset: "never committed"}}))
	b.load("a.csv", "id,v\n1,a\n")
	b.load("b.csv", "id,v\n")
	for later, want := range map[time.Duration][]string{
		0:             {"d: 1 rows, 1 refused, overdue false"},
		2 * time.Hour: {"awaited: 0 rows, 0 refused, overdue true", "d: 1 rows, 1 refused, overdue true"},
	} {
		statuses, err := b.reader().Statuses(t.Context(), stored, time.Now().Add(later))
		b.check(err)
		var got []string
		for _, s := range statuses {
			got = append(got, fmt.Sprintf("%s: %d rows, %d refused, overdue %v", s.Dataset, s.Rows, len(s.Refusals), s.Overdue))
		}
		diff := cmp.Diff(want, got)
		if diff != "" {
			t.Errorf("after %v: %s", later, diff)
		}
	}
}

func TestDatasetWithoutRecords(t *testing.T) {
	b := newFixture(t)
	b.load("a.csv", "id,v\n")
	if _, err := b.export(job.JSONL); err == nil || !strings.Contains(err.Error(), "no file has been accepted") {
		t.Errorf("after only a refusal: %v", err)
	}
	b.load("a.csv", "id,v\n1,a\n")
	_, err := b.runner.Rollback(t.Context(), "d", run.Options{})
	b.check(err)
	for _, format := range dataset.ExportFormats {
		text, err := b.export(format)
		if err != nil || text != "" && format != job.XLSX {
			t.Errorf("%s after a rollback to nothing: %q, %v", format, text, err)
		}
	}
}

func TestChangesExpire(t *testing.T) {
	b := newFixture(t)
	run, err := b.reader().Run(t.Context(), b.load("a.csv", "id,v\n1,a\n").ID)
	b.check(err)
	memstore.ExpireRetired(b.runner.Store)
	for _, err = range b.reader().Changes(t.Context(), run) {
	}
	if !errors.Is(err, dataset.ErrExpired) {
		t.Errorf("got %v", err)
	}
}
