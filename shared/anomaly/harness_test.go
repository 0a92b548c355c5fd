package anomaly_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice/shared/anomaly"
	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
)

// sheet is a file's rows, of which the first is the header.
type sheet [][]string

// generate makes a sheet of the key id and one more column, named v.
func generate(rows int, value func(row int) string) sheet {
	s := sheet{{"id"}}
	for i := range rows {
		s = append(s, []string{fmt.Sprintf("K%05d", i)})
	}
	return s.with("v", value)
}

func (s sheet) with(column string, value func(row int) string) sheet {
	next := sheet{append(slices.Clone(s[0]), column)}
	for i, row := range s[1:] {
		next = append(next, append(slices.Clone(row), value(i)))
	}
	return next
}

func (s sheet) column(name string) []string {
	var values []string
	for _, row := range s[1:] {
		values = append(values, row[slices.Index(s[0], name)])
	}
	return values
}

func (s sheet) rewrite(column string, value func(row int, old string) string) sheet {
	at := slices.Index(s[0], column)
	next := sheet{s[0]}
	for i, row := range s[1:] {
		row = slices.Clone(row)
		row[at] = value(i, row[at])
		next = append(next, row)
	}
	return next
}

func (s sheet) set(column string, values []string) sheet {
	return s.rewrite(column, func(row int, _ string) string { return values[row] })
}

func (s sheet) keep(test func(row int) bool) sheet {
	next := sheet{s[0]}
	for i, row := range s[1:] {
		if test(i) {
			next = append(next, row)
		}
	}
	return next
}

func (s sheet) between(from, to int) sheet {
	return s.keep(func(row int) bool { return from <= row && row < to })
}

// shift moves a column up by a row, from that row on.
func (s sheet) shift(column string, from int) sheet {
	values := s.column(column)
	return s.set(column, slices.Concat(values[:from], values[from+1:], values[from:from+1]))
}

func (s sheet) reversed() sheet {
	next := slices.Clone(s)
	slices.Reverse(next[1:])
	return next
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func shuffled(values []string) []string {
	values = slices.Clone(values)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

func day(n int) string { return time.Date(2025, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

// suppliers has the columns id, v (an IBAN), name, country and price.
func suppliers(rows int) sheet {
	random := newRandom()
	return generate(rows, func(int) string { return fmt.Sprintf("DE%020d", random.Uint64()) }).
		with("name", func(row int) string { return fmt.Sprintf("Supplier %c%x Limited", 'A'+row%26, random.Uint32()) }).
		with("country", func(int) string { return []string{"DE", "FR", "GB", "CZ", "NL"}[random.IntN(5)] }).
		with("price", func(int) string { return fmt.Sprintf("%d.%02d", 1+random.IntN(5000), random.IntN(100)) })
}

// memoryTable has only the methods that a comparison calls. It scans in a new order each time.
type memoryTable struct {
	store.Table
	rows map[string]record.Item
}

func (memoryTable) Info() store.TableInfo {
	return store.TableInfo{Key: []store.Attribute{{Name: record.ID, Kind: record.String}}}
}

func (m memoryTable) Scan(ctx context.Context, _ int64, each func(store.Row) error) (float64, error) {
	return m.Get(ctx, slices.Collect(maps.Keys(m.rows)), each)
}

func (m memoryTable) Get(_ context.Context, keys []string, each func(store.Row) error) (float64, error) {
	for _, key := range keys {
		item, found := m.rows[key]
		if !found {
			continue
		}
		if err := each(store.Row{Key: key, Item: item}); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// dataset takes files through the real reader and comparison.
type dataset struct {
	t       *testing.T
	keys    []string
	shared  bool
	rows    map[string]record.Item
	catalog schema.Catalog
	files   int
}

// newDataset imports some snapshots, keyed by id.
func newDataset(t *testing.T, snapshots ...sheet) *dataset {
	t.Helper()
	d := &dataset{t: t, keys: []string{"id"}, rows: map[string]record.Item{}}
	for _, s := range snapshots {
		d.load(snapshot(s))
	}
	return d
}

// file is a sheet with its method. Without a name it gets a new one.
type file struct {
	name   string
	sheet  sheet
	method job.Method
}

func snapshot(s sheet) file { return file{sheet: s, method: job.Method{Action: job.Replace}} }
func delta(s sheet) file    { return file{sheet: s, method: job.Method{Action: job.Upsert}} }

func (f file) named(name string) file {
	f.name = name
	return f
}

func (f file) declaring(column string, declared job.Column) file {
	f.method.Columns = map[string]job.Column{column: declared}
	return f
}

// outcome is a compared file, which has not been imported yet.
type outcome struct {
	anomaly.Report
	// commit imports it, with the findings that were approved.
	commit func(approved []finding.Finding)
}

func (d *dataset) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *dataset) read(f file, content []byte) *table.Table {
	d.t.Helper()
	dir := d.t.TempDir()
	path := filepath.Join(dir, "in.csv")
	d.must(os.WriteFile(path, content, 0o600))
	opened, err := table.Open(d.t.Context(), table.Input{Path: path, Name: "in.csv", Reading: job.Reading{Encoding: "utf-8"}, TempDir: dir})
	d.must(err)
	defer opened.Close()
	only, err := opened.OnlySheet(d.t.Context())
	d.must(err)
	read, err := table.Read(d.t.Context(), []table.Sheet{only}, table.Options{Shape: f.method.Shape, Remembered: d.catalog, Profile: true})
	d.must(err)
	return read
}

func (d *dataset) compare(f file) outcome {
	d.t.Helper()
	d.files++
	if f.name == "" {
		f.name = fmt.Sprintf("file%d.csv", d.files)
	}
	f.method.IDKeys = d.keys
	var content bytes.Buffer
	d.must(csv.NewWriter(&content).WriteAll(f.sheet))
	read := d.read(f, content.Bytes())
	defer read.Close()

	detector := anomaly.NewDetector(anomaly.Input{Method: f.method, Table: read, Remembered: d.catalog, Shared: d.shared})
	target := plan.Target{Table: memoryTable{rows: d.rows}, Size: store.Size{Rows: len(d.rows)}, ScanLimit: store.Size{Rows: 1 << 30, Bytes: 1 << 40}}
	made, err := plan.Diff(d.t.Context(), d.t.TempDir(), target, plan.File{
		Table:      read,
		Method:     f.method,
		Remembered: d.catalog,
		Precheck:   func(*plan.Result) error { return nil },
		Observer:   detector,
	})
	d.t.Cleanup(made.Close)
	d.must(err)
	if made.Rejected > 0 {
		d.t.Fatalf("rejected: %s", made.Rejects.Join("; "))
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))
	report := detector.Report(&made.Result, anomaly.File{Name: f.name, SHA256: sum, Bytes: int64(content.Len())})
	return outcome{Report: report, commit: func(approved []finding.Finding) {
		d.catalog = d.catalog.With(read.Description(), f.method.IsSnapshot())
		d.catalog.FileRows = made.Rows
		d.catalog.Padding = made.Padding
		d.catalog.Usual = detector.Usual(approved)
		for change, err := range made.Changes.All(d.t.Context()) {
			d.must(err)
			d.rows[strings.Clone(change.Key)] = record.Item(strings.Clone(string(change.After)))
			if change.Op == store.Delete {
				delete(d.rows, change.Key)
			}
		}
	}}
}

// want compares a file, whose unusual findings must be just these, each as "kind" or "kind column".
func (d *dataset) want(f file, findings ...string) outcome {
	d.t.Helper()
	got := d.compare(f)
	var names []string
	for _, found := range got.Unusual {
		names = append(names, strings.TrimSpace(string(found.Kind)+" "+found.Column))
		if found.Kind != finding.More && (found.Rows == 0 || len(found.Examples) == 0) {
			d.t.Errorf("a finding lacks its rows or examples: %+v", found)
		}
	}
	if !slices.Equal(names, findings) {
		d.t.Errorf("file %d: found %q, want %q\n  %s", d.files, names, findings, finding.Describe(got.Unusual))
	}
	return got
}

// load imports a file that must be ordinary.
func (d *dataset) load(f file) {
	d.t.Helper()
	d.want(f).commit(nil)
}

// approve imports a file that must have those findings.
func (d *dataset) approve(f file, findings ...string) {
	d.t.Helper()
	held := d.want(f, findings...)
	held.commit(held.Unusual)
}

// change is a file that follows some ordinary snapshots. It is innocent unless it has findings to want.
type change struct {
	name   string
	before []sheet
	after  file
	want   []string
}

func checkChanges(t *testing.T, changes []change) {
	t.Helper()
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) { newDataset(t, c.before...).want(c.after, c.want...) })
	}
}
