package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/internal/memstore"
	"sluice/shared/changeset"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/store"
	"sluice/shared/table"
)

// file is CSV with spaces for line ends, or JSON, keyed by id.
type file struct {
	action job.Action
	text   string
	sets   []string
}

func given(action job.Action, text string, sets ...string) file {
	return file{action: action, text: text, sets: sets}
}

// imported is what a file's plan came to.
type imported struct {
	plan.Result
	stored   plan.Later
	reasons  string
	warnings string
}

// dataset is a table in memory to which plans are applied.
type dataset struct {
	t     *testing.T
	dir   string
	store store.Store
	table store.Table
	plans int
}

func newDataset(t *testing.T) *dataset {
	d := &dataset{t: t, dir: t.TempDir(), store: memstore.New()}
	made, err := d.store.Tables.Create(t.Context(), store.TableName{Name: "d"}, nil)
	d.must(err)
	d.table = made
	return d
}

func (d *dataset) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *dataset) target() plan.Target {
	return plan.Target{Table: d.table, Mode: store.OwnTable, ScanLimit: store.Size{Rows: 1 << 30, Bytes: 1 << 40}}
}

// load imports a file that should have come before the newer ones.
func (d *dataset) load(f file, newer ...imported) imported {
	d.t.Helper()
	ctx := d.t.Context()
	rule, err := job.ParseSet(job.Upsert, append([]string{"id_keys=id"}, f.sets...))
	d.must(err)
	method := *rule.Methods.Update
	method.Action = f.action
	name := "in.csv"
	if strings.HasPrefix(f.text, "[") {
		name = "in.json"
	}
	path := filepath.Join(d.dir, name)
	d.must(os.WriteFile(path, []byte(strings.ReplaceAll(f.text, " ", "\n")+"\n"), 0o600))
	opened, err := table.Open(ctx, table.Input{Path: path, Name: name, Reading: method.Reading, TempDir: d.dir})
	d.must(err)
	defer opened.Close()
	sheet, err := opened.OnlySheet(ctx)
	d.must(err)
	read, err := table.Read(ctx, []table.Sheet{sheet}, table.Options{Shape: method.Shape, KeysOnly: f.action == job.Delete})
	d.must(err)
	defer read.Close()

	in := plan.File{Table: read, Method: method, Precheck: func(*plan.Result) error { return nil }}
	const roomForAFewEntries = 600 // so that some plans are in memory, and some are not
	var used atomic.Int64
	for _, one := range newer {
		later := plan.Later{Plan: one.stored.Plan}
		if err := later.Load(d.t.Context(), &used, roomForAFewEntries); err != nil {
			d.t.Fatal(err)
		}
		in.Newer = append(in.Newer, later)
	}
	made, err := plan.Diff(ctx, d.dir, d.target(), in)
	d.must(err)
	defer made.Close()
	result := d.apply(made)
	result.stored.Snapshot = method.IsSnapshot()
	result.warnings = strings.Join(made.LateWarnings(), "\n")
	return result
}

func (d *dataset) undo(undone imported, later ...imported) imported {
	d.t.Helper()
	rollback := plan.Rollback{Undone: undone.stored.Plan, Keys: []string{"id"}}
	for _, one := range later {
		rollback.Later = append(rollback.Later, one.stored)
	}
	made, err := plan.Undo(d.t.Context(), d.dir, d.target(), rollback)
	d.must(err)
	defer made.Close()
	result := d.apply(made)
	result.warnings = strings.Join(made.RollbackWarnings(), "\n")
	return result
}

func (d *dataset) apply(made *plan.Plan) imported {
	ctx := d.t.Context()
	d.plans++
	ref, err := made.SaveChanges(ctx, d.store.Blobs, fmt.Sprint("plans/", d.plans))
	d.must(err)
	changes, err := changeset.Open(ctx, d.store.Blobs, ref)
	d.must(err)
	for change, err := range changes.All(ctx) {
		d.must(err)
		_, err = d.table.Write(ctx, []store.Change{change})
		d.must(err)
	}
	result := imported{Result: made.Result, stored: plan.Later{Plan: changes}}
	if made.Notes.Empty() {
		return result
	}
	d.must(made.Notes.Save(ctx, d.store.Blobs, "notes"))
	for note, err := range changeset.Notes(ctx, d.store.Blobs, "notes") {
		d.must(err)
		if note.Kind == changeset.PartlySkipped {
			note.Reason = "in part: " + note.Reason
		}
		result.reasons += note.Key + ": " + note.Reason + "\n"
	}
	return result
}

// rows writes each row as its key and its other values, such as `k1 iban=x phone=y`, with semicolons between the rows.
func (d *dataset) rows() string {
	var rows []string
	_, err := d.table.Scan(d.t.Context(), 0, func(row store.Row) error {
		text := row.Item.Get("id").Text
		for name, value := range row.Item.All() {
			if name != "id" {
				text += " " + name + "=" + value.Text
			}
		}
		rows = append(rows, text)
		return nil
	})
	d.must(err)
	slices.Sort(rows)
	return strings.Join(rows, "; ")
}

func (d *dataset) wantRows(want string) {
	d.t.Helper()
	diff := cmp.Diff(want, d.rows())
	if diff != "" {
		d.t.Errorf("rows (-want +got):\n%s", diff)
	}
}

// wantSaid takes an empty want to mean that nothing is said.
func wantSaid(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got %q, want it to say %q", got, want)
	}
}
