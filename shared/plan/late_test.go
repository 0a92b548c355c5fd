package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sluice/shared/changeset"
	"sluice/shared/job"
)

var (
	twoSuppliers = given(job.Replace, "id,iban,phone k1,i1,p1 k2,i2,p2")
	deleteWhen   = []string{"delete_when.column=op", "delete_when.values=D"}
)

const (
	second    = "; k2 iban=i2 phone=p2"
	untouched = "k1 iban=i1 phone=p1" + second
)

func TestLateFile(t *testing.T) {
	for name, c := range map[string]struct {
		newer      []file
		late       file
		want       string
		note, warn string
	}{
		"another column": {
			newer: []file{given(job.Upsert, "id,phone k1,new")},
			late:  given(job.Upsert, "id,iban k1,late"),
			want:  "k1 iban=late phone=new" + second,
		},
		"one of two columns": {
			newer: []file{given(job.Update, "id,phone k1,new")},
			late:  given(job.Upsert, "id,iban,phone k1,late,late"),
			want:  "k1 iban=late phone=new" + second,
			note:  `k1: in part: a newer file has set "phone"`,
			warn:  `stays as it is, for 1 key: "k1"`,
		},
		"a value that was there already": {
			newer: []file{given(job.Upsert, "id,iban k1,i1")},
			late:  given(job.Upsert, "id,iban k1,late"),
			want:  untouched,
			note:  `k1: a newer file has set "iban"`,
			warn:  `"k1"`,
		},
		"an emptied value": {
			newer: []file{given(job.Upsert, "id,iban,phone k1,,p1")},
			late:  given(job.Upsert, "id,iban k1,late"),
			want:  "k1 phone=p1" + second,
			note:  `"iban"`,
			warn:  `"k1"`,
		},
		"JSON sets what it mentions": {
			newer: []file{given(job.Upsert, `[{"id":"k1","phone":"new"},{"id":"k2","iban":null}]`)},
			late:  given(job.Upsert, "id,iban,phone k1,late,late k2,late,late"),
			want:  "k1 iban=late phone=new; k2 phone=late",
			note:  `k2: in part: a newer file has set "iban"`,
			warn:  `2 keys: "k1", "k2"`,
		},
		"a rejected row sets nothing": {
			newer: []file{given(job.Upsert, "id,iban,phone k1,,new k2,i2,p2", "columns.iban.required=true")},
			late:  given(job.Upsert, "id,phone k1,late"),
			want:  "k1 iban=i1 phone=late" + second,
		},
		"an insert after a skipped update": {
			newer: []file{given(job.Update, "id,phone k3,new")},
			late:  given(job.Insert, "id,iban k3,late"),
			want:  untouched + "; k3 iban=late",
			warn:  `update was skipped; import that file again to apply its values: "k3"`,
		},
		"an update after a skipped insert": {
			newer: []file{given(job.Insert, "id,iban k1,new")},
			late:  given(job.Update, "id,iban k1,late"),
			want:  "k1 iban=late phone=p1" + second,
		},
		"a delete after a skipped insert": {
			newer: []file{given(job.Insert, "id,iban k1,new")},
			late:  given(job.Delete, "id k1"),
			want:  untouched,
			note:  "a newer file inserts this key",
			warn:  `"k1"`,
		},
		"an insert of a row that a newer file made": {
			newer: []file{given(job.Upsert, "id,phone k3,new")},
			late:  given(job.Insert, "id,iban k3,late"),
			want:  untouched + "; k3 iban=late phone=new",
		},
		"an update of a row that a newer file made": {
			newer: []file{given(job.Insert, "id,phone k3,new")},
			late:  given(job.Update, "id,iban k3,late"),
			want:  untouched + "; k3 phone=new",
			note:  "not in the table until a newer file added it",
		},
		"deleted keys, stored or not": {
			newer: []file{given(job.Delete, "id k1"), given(job.Upsert, "id,op k3,D", deleteWhen...)},
			late:  given(job.Upsert, "id,iban k1,late k3,late"),
			want:  second[2:],
			note:  "k3: a newer file has deleted this key",
			warn:  "2 keys",
		},
		"a key deleted and made again": {
			newer: []file{given(job.Delete, "id k1"), given(job.Upsert, "id,phone k1,new")},
			late:  given(job.Upsert, "id,iban k1,late"),
			want:  "k1 phone=new" + second,
			note:  `"iban"`,
			warn:  `"k1"`,
		},
		"a late delete": {
			newer: []file{given(job.Upsert, "id,phone k1,new")},
			late:  given(job.Delete, "id k1 k2"),
			want:  "k1 phone=new",
			note:  "k1: in part",
			warn:  `1 key: "k1"`,
		},
		"a replaced group": {
			newer: []file{given(job.Upsert, "id,phone k1,p1", "replace_within=phone")},
			late:  given(job.Upsert, "id,iban,phone k1,late,p1 k3,late,p1 k4,late,p4"),
			want:  "k1 iban=late phone=p1" + second + "; k4 iban=late phone=p4",
			note:  "k3: a newer file has deleted this key, or replaced its group",
			warn:  `1 key: "k3"`,
		},
		"a late group, into which a row has moved since": {
			newer: []file{given(job.Upsert, "id,phone k2,p1")},
			late:  given(job.Replace, "id,iban,phone k3,late,p1", "replace_within=phone"),
			want:  "k2 iban=i2 phone=p1; k3 iban=late phone=p1",
		},
		"a late snapshot": {
			newer: []file{given(job.Upsert, "id,fax,phone k1,new,new k3,new,new"), given(job.Delete, "id k4")},
			late:  given(job.Replace, "id,iban,phone k1,late,late k4,late,late k5,late,late"),
			want:  "k1 fax=new iban=late phone=new; k3 fax=new phone=new; k5 iban=late phone=late",
			note:  "k4: a newer file has deleted",
			warn:  `3 keys: "k1", "k4", "k3"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDataset(t)
			d.load(twoSuppliers)
			var newer []imported
			for _, f := range c.newer {
				newer = slices.Insert(newer, 0, d.load(f))
			}
			late := d.load(c.late, newer...)
			d.wantRows(c.want)
			wantSaid(t, late.reasons, c.note)
			wantSaid(t, late.warnings, c.warn)
			if len(late.DroppedColumns) > 0 {
				t.Errorf("the columns %v count as dropped", late.DroppedColumns)
			}
		})
	}
}

// randomFile sets some columns of some keys to a value, or deletes the keys.
func randomFile(r *rand.Rand, action job.Action) file {
	columns := []string{"a", "b", "c"}
	if action != job.Replace {
		first := r.IntN(3)
		columns = columns[first : first+1+r.IntN(3-first)]
	}
	text := "id"
	for _, column := range columns {
		text += "," + column
	}
	for _, key := range r.Perm(5)[:3] {
		text += fmt.Sprint(" k", key)
		for range columns {
			text += "," + []string{"", "x", "y"}[r.IntN(3)]
		}
	}
	return given(action, text, "header_row=1", "footer=none")
}

func randomDelta(r *rand.Rand) file {
	return randomFile(r, []job.Action{job.Upsert, job.Upsert, job.Delete}[r.IntN(3)])
}

func TestUpsertsDeletesAndASnapshotGiveTheSameInAnyOrder(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		base := randomFile(r, job.Replace)
		files := []file{randomDelta(r), randomDelta(r), randomDelta(r), randomDelta(r)}
		if seed%2 == 0 {
			files[0] = randomFile(r, job.Replace)
		}
		proper := newDataset(t)
		shuffled := newDataset(t)
		proper.load(base)
		shuffled.load(base)
		for _, f := range files {
			proper.load(f)
		}
		order := r.Perm(len(files))
		done := map[int]imported{}
		for _, place := range order {
			var newer []imported
			for other, one := range done {
				if other > place {
					newer = append(newer, one)
				}
			}
			done[place] = shuffled.load(files[place], newer...)
		}
		if shuffled.rows() != proper.rows() {
			t.Fatalf("seed %d: %v then %v in the order %v:\ngot  %s\nwant %s", seed, base, files, order, shuffled.rows(), proper.rows())
		}
	}
}

func TestCostGrowsInStepWithTheNewerPlans(t *testing.T) {
	d := newDataset(t)
	text := "id,a"
	for i := range 300 {
		text += fmt.Sprintf(" k%d,x", i)
	}
	newer := d.load(given(job.Upsert, text))
	cost := func(plans int) float64 {
		return testing.AllocsPerRun(1, func() { d.load(given(job.Upsert, text), slices.Repeat([]imported{newer}, plans)...) })
	}
	few := cost(20)
	many := cost(200)
	if many > 11*few {
		t.Errorf("20 plans take %v allocations, and 200 take %v", few, many)
	}
}

func TestFilteredRowsAreAsIfAbsent(t *testing.T) {
	d := newDataset(t)
	d.load(twoSuppliers)
	result := d.load(given(job.Replace, "id,iban,phone k1,i1,p1 k2,i2,p2", "where.iban=i1"))
	d.wantRows("k1 iban=i1 phone=p1")
	wantSaid(t, result.reasons, "")
	want := changeset.Counts{Rows: 1, Unchanged: 1, Deleted: 1, Filtered: 1}
	if result.Counts != want {
		t.Errorf("got %+v, want %+v", result.Counts, want)
	}
}
