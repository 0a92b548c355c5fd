package scenario

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/run"
)

func TestDeclarationThatChangesKeysStopsADeltaAndRekeysASnapshot(t *testing.T) {
	w := newWorld(t)
	file := "id,n\n"
	for day := 13; day <= 28; day++ {
		file += fmt.Sprintf("%d.03.2024,1\n", day)
	}
	w.load(file, "id_keys=id")
	before := w.rows("d")
	_, err := w.try(run.Options{}, file, "columns.id.type=date")
	if !fault.IsSettings(err) {
		t.Fatalf("got %v, want a settings fault", err)
	}
	w.wantRows("d", before...)

	w.load(file, "columns.id.type=date", "action=replace")
	rows := w.rows("d")
	if len(rows) != len(before) || rows[0] != `id:"2024-03-13" n:1` {
		t.Errorf("got %q", rows)
	}
}

func TestDeclaringATypeNeverChangesTheNumberOfRecords(t *testing.T) {
	spellings := []string{"%d", "%03d", "%d.0", "%d.03.2024", "2024-03-%d", "K%d"}
	declarations := []string{"columns.id.type=string", "columns.id.type=number", "columns.id.type=date", "columns.id.pad=4", "columns.n.type=string"}
	imported := 0
	for _, spelling := range spellings {
		file := "id,n\n"
		for id := 13; id <= 28; id++ {
			file += fmt.Sprintf(spelling+",%d\n", id, id)
		}
		for _, first := range declarations {
			for _, second := range declarations {
				w := newWorld(t)
				loaded, _ := w.try(run.Options{}, file, "id_keys=id", first)
				if loaded.Status != ledger.Succeeded {
					continue
				}
				for _, action := range []string{"upsert", "insert", "replace"} {
					result, _ := w.try(run.Options{}, file, second, "action="+action)
					if result.Status == ledger.Succeeded {
						imported++
					}
					if len(w.rows("d")) != 16 {
						t.Fatalf("keys like %s, %s and then %s with %s: %q", spelling, first, action, second, w.rows("d"))
					}
				}
			}
		}
	}
	if imported < 100 {
		t.Errorf("only %d of the declarations were taken", imported)
	}
}

func TestEmptyDeltaChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 60 {
		w := newWorld(t)
		keys := pick("id", "id,day", "day")
		declared := pick("columns.id.type=number", "columns.day.type=date", "columns.id.pad=3", "columns.fee.type=string")
		w.load("id,day,fee\n1,25.03.2024,1.5\n2,26.03.2024,\n", "id_keys="+keys, declared)
		before := w.rows("d")
		delta := pick("", "\n", "id,day\n", "id,day,fee\n", "FEE,day,id,note\r\n")
		result := w.load(delta, "action="+pick("upsert", "insert", "update", "delete"))
		if result.WriteUnits > 0 || !slices.Equal(w.rows("d"), before) {
			t.Fatalf("key %s, %s, delta %q: got %q, want %q", keys, declared, delta, w.rows("d"), before)
		}
	}
}

func TestFaultOfTheSettingsRunsNoFailureAction(t *testing.T) {
	w := newWorld(t)
	w.rules(fullAndDelta + tidied)
	w.drop("in/full.csv", "id,size\n1,XL\n")
	w.pass("full.csv succeeded")

	w.drop("in/delta.csv.pgp", "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----\n")
	_, err := w.Pass(t.Context(), "feed")
	wantText(t, err, "pgp_private_key")
	w.wantFiles("in/delta.csv.pgp")
	w.must(os.Remove(filepath.Join(w.root, "in/delta.csv.pgp")))

	w.rules(strings.Replace(fullAndDelta, "id_keys", "columns: {size: {type: number}}, id_keys", 1) + tidied)
	w.drop("in/delta.csv", "id,size\n2,40\n")
	_, err = w.Pass(t.Context(), "feed")
	wantText(t, err, "cannot take that type")
	w.wantFiles("in/delta.csv")
}

func TestUpsertKeepsWhatARecordDoesNotMention(t *testing.T) {
	for name, delta := range map[string]string{
		"a.jsonl": `{"id":"A","name":"x"}` + "\n" + `{"id":"B","iban":"y"}` + "\n" + `{"id":"C","iban":null}` + "\n" + `{"id":"C","name":"z"}`,
		"a.xml":   `<l><r><id>A</id><name>x</name></r><r><id>B</id><iban>y</iban></r><r><id>C</id><name>z</name><iban/></r></l>`,
	} {
		w := newWorld(t)
		w.load("id,name,iban\nA,a,ia\nB,b,ib\nC,c,ic\n", "id_keys=id")
		w.drop(name, delta)
		rule := job.Rule{Dataset: "d", Methods: job.Methods{Update: &job.Method{}}}
		_, err := w.Import(t.Context(), input.Local{Path: filepath.Join(w.root, name), Rule: rule}, run.Options{})
		w.must(err)
		w.wantRows("d", `iban:"ia" id:"A" name:"x"`, `iban:"y" id:"B" name:"b"`, `id:"C" name:"z"`)
	}
}

func TestTableOverTheLimitIsNeverScanned(t *testing.T) {
	w := newWorld(t)
	w.load(numbered(1, 100, "a"), "id_keys=id")
	w.Runtime.Limits.Rows = 50
	for _, setting := range []string{"action=replace", "replace_within=name", "columns.id.type=number"} {
		result, err := w.try(run.Options{}, numbered(1, 2, "a"), setting)
		w.must(err)
		wantText(t, result.Error, "the limit here is 50 rows")
	}
	w.load(numbered(1, 2, "b"))
}
