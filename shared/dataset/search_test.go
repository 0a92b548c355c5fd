package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/ledger"
	"sluice/shared/record"
)

// lookup gathers the "id" of each record that a lookup yields, and whether it scanned.
type lookup struct{ said []string }

func (l *lookup) scanning(dataset.ScanReason) { l.said = append(l.said, "scan") }

func (l *lookup) each(item record.Item) error {
	l.said = append(l.said, item.Get("id").Text)
	return nil
}

func (l *lookup) String() string { return strings.Join(l.said, " ") }

func (b fixture) wantOrder(d *dataset.Dataset, want string) {
	b.Helper()
	found := &lookup{}
	b.check(d.Find(b.Context(), []dataset.Condition{{Column: "order", Value: "A"}}, found.scanning, found.each))
	if found.String() != want {
		b.Errorf("got %q, want %q", found, want)
	}
}

func TestFindIsSortedAndMissesNoRecord(t *testing.T) {
	b := newFixture(t)
	b.load("1.csv", "id,order,n\na,A,10\nb,A,9\nc,A,-2.5\nd,B,1\ne,,\n", "id_keys=id", "indexes=[[order,n]]")
	b.wantOrder(b.open(), "c b a")

	summary := b.load("2.csv", "id,order,n\nf,A,\n")
	if !strings.Contains(fmt.Sprint(summary.Warnings), "sluice.order.n lacks 1 record") {
		t.Errorf("warnings: %q", summary.Warnings)
	}
	b.wantOrder(b.open(), "scan c b a f")

	b.load("3.csv", "id,order,n\ng,A,0\n", "indexes=[order,n],order")
	b.wantOrder(b.open(), "c g b a f")

	b.load("4.csv", "id,order,n\nf,A,9.5\n", "indexes=[[order,n]]")
	b.wantOrder(b.open(), "c g b f a")

	abandoned := b.open()
	abandoned.Stored.Recount = true
	b.wantOrder(abandoned, "scan c g b f a")

	writing := b.open()
	writing.Active = &ledger.Run{After: ledger.State{Omitted: map[string]int{"sluice.order.n": 1}}}
	b.wantOrder(writing, "scan c g b f a")
}

// The table is large enough that a delta of one row only looks its key up.
func TestSmallDeltasKeepCountOfWhatAnIndexOmits(t *testing.T) {
	b := newFixture(t)
	var others strings.Builder
	for i := range 500 {
		fmt.Fprintf(&others, "other%d,B,x\n", i)
	}
	b.load("1.csv", "id,order,note\na,A,z\nb,A,\nc,A,"+strings.Repeat("y", 1025)+"\n"+others.String(), "id_keys=id")
	b.load("2.csv", "id,order,note\nd,A,x\n", "indexes=[[order,note]]")
	b.wantOrder(b.open(), "scan d c a b")
	b.load("3.csv", "id\nb\n", "action=delete")
	b.wantOrder(b.open(), "scan d c a")
	b.load("4.csv", "id,order,note\nc,A,w\n")
	b.wantOrder(b.open(), "c d a")
	b.load("5.json", `[{"id": "a", "order": "A", "note": ""}]`)
	b.wantOrder(b.open(), "scan c d a")
}

func TestGetByPrefix(t *testing.T) {
	const lines = "id,order,line,part\na,A,10,x\nb,A,9,y\nc,A,9,z\nd,B,1,x\ne,A,,x\n"
	for _, c := range []struct{ indexes, prefix, want string }{
		{indexes: "[[order,line]]", prefix: "A", want: "scan b c a e"},
		{indexes: "[[order,line]]", prefix: "A 9.0", want: "b c"},
		{indexes: "[order,id],[order,line]", prefix: "A", want: "b c a e"},
		{indexes: "[[order,id]]", prefix: "A", want: "a b c e"},
		{indexes: "order", prefix: "B", want: "d"},
	} {
		b := newFixture(t)
		b.load("a.csv", lines, "id_keys=order,line,part", "columns.line.type=number", "columns.line.required=false", "indexes="+c.indexes)
		found := &lookup{}
		err := b.open().GetByPrefix(t.Context(), strings.Fields(c.prefix), found.scanning, found.each)
		if err != nil || found.String() != c.want {
			t.Errorf("%s by %s: got %q, %v; want %q", c.prefix, c.indexes, found, err, c.want)
		}
	}
}

func TestGetByPrefixNamesTheIndexToAdd(t *testing.T) {
	b := newFixture(t)
	b.load("a.csv", "order,line\nA,1\n", "id_keys=order,line", "indexes=[[line,order]]")
	err := b.open().GetByPrefix(t.Context(), []string{"A"}, nil, nil)
	if !fault.IsSettings(err) || !strings.Contains(err.Error(), `add the pair ["order", "line"]`) {
		t.Errorf("got %v", err)
	}
}
