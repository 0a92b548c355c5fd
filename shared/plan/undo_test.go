package plan_test

import (
	"math/rand/v2"
	"testing"

	"sluice/shared/job"
)

func TestUndoWithLaterFiles(t *testing.T) {
	bad := given(job.Replace, "id,iban,phone k1,bad,bad k3,bad,bad")
	for name, c := range map[string]struct {
		later      file
		want       string
		note, warn string
	}{
		"other keys": {
			later: given(job.Upsert, "id,iban k4,new"),
			want:  untouched + "; k4 iban=new",
		},
		"a column of each key": {
			later: given(job.Upsert, "id,phone k1,new k2,new k3,new"),
			want:  "k1 iban=i1 phone=new; k2 iban=i2 phone=new; k3 phone=new",
			note:  `k1: in part: a later file has set "phone"`,
			warn:  `what later files have set stays as it is, for 3 keys`,
		},
		"a file that changed nothing": {
			later: given(job.Update, "id,iban k1,bad"),
			want:  "k1 iban=bad phone=p1" + second,
			note:  `"iban"`,
			warn:  `1 key: "k1"`,
		},
		"deletions": {
			later: given(job.Delete, "id k1 k2"),
			note:  "k2: a later file has deleted this key",
			warn:  "2 keys",
		},
		"a skipped update": {
			later: given(job.Update, "id,iban k2,new"),
			want:  untouched,
		},
		"a skipped insert": {
			later: given(job.Insert, "id,iban k3,new"),
			want:  untouched + "; k3 iban=bad phone=bad",
			note:  "k3: a later file inserts this key too",
			warn:  `"k3"`,
		},
		"a replaced group": {
			later: given(job.Upsert, "id,phone k4,p2", "replace_within=phone"),
			want:  "k1 iban=i1 phone=p1; k4 phone=p2",
			note:  "k2: a later file has deleted this key, or replaced the rows without it",
			warn:  `"k2"`,
		},
		"the same snapshot": {
			later: bad,
			want:  "k1 iban=bad phone=bad; k3 iban=bad phone=bad",
			note:  `k1: a later file has set "iban", "phone"`,
			warn:  "3 keys",
		},
		"a snapshot with a rejected row": {
			later: given(job.Replace, "id,iban,phone k1,,new k3,new,new", "columns.iban.required=true"),
			want:  "k1 iban=i1 phone=p1; k3 iban=new phone=new",
			note:  "k2: a later file has deleted",
			warn:  "2 keys",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDataset(t)
			d.load(twoSuppliers)
			undone := d.load(bad)
			result := d.undo(undone, d.load(c.later))
			d.wantRows(c.want)
			wantSaid(t, result.reasons, c.note)
			wantSaid(t, result.warnings, c.warn)
		})
	}
}

func TestALateFileHasNotSetWhatItGaveWayTo(t *testing.T) {
	for _, action := range []job.Action{job.Upsert, job.Replace} {
		d := newDataset(t)
		d.load(twoSuppliers)
		bad := d.load(given(job.Upsert, "id,phone k1,bad"))
		late := d.load(given(action, "id,iban,phone k1,late,late k2,i2,p2"), bad)
		d.undo(bad, late)
		d.wantRows("k1 iban=late phone=p1" + second)
	}
}

func TestUndoIsAsIfTheFileHadNeverCome(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 2))
		base := randomFile(r, job.Replace)
		bad := randomFile(r, []job.Action{job.Upsert, job.Delete, job.Replace}[r.IntN(3)])
		files := []file{randomDelta(r), randomDelta(r)}
		with := newDataset(t)
		without := newDataset(t)
		with.load(base)
		without.load(base)
		undone := with.load(bad)
		var later []imported
		for _, f := range files {
			later = append(later, with.load(f))
			without.load(f)
		}
		with.undo(undone, later...)
		if with.rows() != without.rows() {
			t.Fatalf("seed %d: %v, %v undone, %v:\ngot  %s\nwant %s", seed, base, bad, files, with.rows(), without.rows())
		}
	}
}
