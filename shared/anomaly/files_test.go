package anomaly_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestResentFile(t *testing.T) {
	monday := suppliers(100)
	tuesday := scaled(monday, "price", 1.03)
	d := newDataset(t)
	d.load(snapshot(monday).named("monday.csv"))
	d.load(snapshot(monday).named("copy.csv"))
	d.want(snapshot(monday).named("monday.csv")) // it changes nothing
	d.load(snapshot(tuesday).named("tuesday.csv"))
	d.want(snapshot(monday).named("monday.csv"), "resent_file")
	d.want(snapshot(monday).named("wednesday.csv"))
	d.want(snapshot(scaled(monday, "price", 1.05)).named("monday.csv"))

	d = newDataset(t)
	for _, s := range []sheet{monday, tuesday, monday} {
		d.load(snapshot(s).named("always.csv"))
	}
}

func TestUndoneDelta(t *testing.T) {
	all := suppliers(300)
	old := all.between(0, 299)
	changes := scaled(all.between(200, 300), "price", 1.1)
	d := newDataset(t, old)
	d.load(delta(changes))
	d.want(snapshot(old), "undone_delta")
	d.want(snapshot(slices.Concat(all.between(0, 200), changes[1:])))
	d.load(snapshot(slices.Concat(all.between(0, 250), changes[51:]))) // half is taken back
	d.want(snapshot(old))

	d = newDataset(t, old)
	d.load(delta(changes.between(0, 1)))
	d.want(snapshot(old))
}

func TestRenamedColumn(t *testing.T) {
	list := suppliers(200)
	only := func(name, source string) file {
		s := generate(20, func(row int) string { return list.column(source)[row] })
		s[0][1] = name
		return delta(s)
	}
	d := newDataset(t, list)
	d.want(only("iban", "v"), "renamed_column iban")
	d.want(delta(list.with("iban", func(row int) string { return list[row+1][1] })))
	d.want(delta(only("note", "v").sheet.rewrite("note", func(row int, _ string) string { return fmt.Sprint("note ", row) })))

	d.load(only("price", "price"))
	d.want(only("cost", "price"), "renamed_column cost")
	d.want(only("label", "name")) // deltas have never had the name
}

func TestForeignKeys(t *testing.T) {
	keyed := func(rows int, format string) file {
		return delta(suppliers(rows).rewrite("id", func(row int, _ string) string { return fmt.Sprintf(format, 1000+row) }))
	}
	d := newDataset(t, suppliers(50))
	d.want(keyed(200, "SKU-%d"), "foreign_keys")
	d.want(keyed(200, "K%d"))
	d.want(keyed(40, "SKU-%d"))
	d.catalog.Usual = nil // as an earlier version left it
	d.want(keyed(200, "SKU-%d"), "foreign_keys")
	d.shared = true
	d.want(keyed(200, "SKU-%d"))

	random := newRandom()
	hashes := func(rows int) sheet {
		return suppliers(rows).rewrite("id", func(int, string) string { return fmt.Sprintf("%x", random.Uint64()) })
	}
	newDataset(t, hashes(20)).want(delta(hashes(200)))
}

func TestExcessiveWrites(t *testing.T) {
	wide := generate(60, func(row int) string { return fmt.Sprint(row, strings.Repeat("x", 200_000)) })
	d := newDataset(t, wide)
	flags := generate(60, func(int) string { return "x" })
	flags[0][1] = "flag"
	d.want(delta(flags), "excessive_writes")
	d.want(delta(flags.between(0, 3)))
}
