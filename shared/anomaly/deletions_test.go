package anomaly_test

import (
	"fmt"
	"testing"

	"sluice/shared/job"
)

func withoutEvery(s sheet, nth int) sheet { return s.keep(func(row int) bool { return row%nth != 1 }) }

func TestCutShort(t *testing.T) {
	list := suppliers(1000)
	newestFirst := func(from, to int) sheet { return list.between(from, to).reversed() }
	checkChanges(t, []change{
		{name: "the last three rows", before: []sheet{list}, after: snapshot(list.between(0, 997)), want: []string{"cut_short"}},
		{name: "a fifth", before: []sheet{list}, after: snapshot(list.between(0, 800)), want: []string{"cut_short", "many_deletions"}},
		{name: "the last two rows", before: []sheet{list}, after: snapshot(list.between(0, 998))},
		{name: "three rows elsewhere", before: []sheet{list}, after: snapshot(list.between(3, 1000))},
		{name: "three of a small list", before: []sheet{list.between(0, 12)}, after: snapshot(list.between(0, 9))},
		{name: "a rolling window", before: []sheet{newestFirst(0, 500)}, after: snapshot(newestFirst(30, 530))},
		{name: "its quiet day", before: []sheet{newestFirst(0, 500), newestFirst(30, 530)}, after: snapshot(newestFirst(60, 532))},
		{name: "a delta", before: []sheet{list}, after: delta(list.between(0, 800))},
	})
}

func TestManyDeletions(t *testing.T) {
	list := suppliers(2000)
	held := []string{"many_deletions"}
	var churning, calm []sheet
	for i := range 5 {
		churning = append(churning, list.between(50*i, 1000+50*i))
		calm = append(calm, list.between(i, 1000+i))
	}
	allowed := snapshot(withoutEvery(list, 3))
	allowed.method.MaxDeletePercent = new(50.0)
	emptied := snapshot(list.between(0, 0))
	emptied.method.AllowEmpty = true
	filtered := snapshot(list)
	filtered.method.Where = parseWhere(t, `{"country": "DE"}`)
	checkChanges(t, []change{
		{name: "3% with no history", before: []sheet{list}, after: snapshot(withoutEvery(list, 33)), want: held},
		{name: "1% with no history", before: []sheet{list}, after: snapshot(withoutEvery(list, 100))},
		{name: "as many as usual", before: churning, after: snapshot(list.between(260, 1200))},
		{name: "far more than usual", before: churning, after: snapshot(list.between(400, 1250)), want: held},
		{name: "replaced, in a calm feed", before: calm, after: snapshot(list.between(100, 1100)), want: held},
		{name: "most of a small list", before: []sheet{list.between(0, 6)}, after: snapshot(list.between(4, 6)), want: held},
		{name: "half of a small list", before: []sheet{list.between(0, 6)}, after: snapshot(list.between(3, 6))},
		{name: "two of three", before: []sheet{list.between(0, 3)}, after: snapshot(list.between(2, 3))},
		{name: "max_delete_percent is raised", before: []sheet{list}, after: allowed},
		{name: "allow_empty", before: []sheet{list}, after: emptied},
		{name: "a new filter", before: []sheet{list}, after: filtered},
	})
}

func TestDeletionsWithinGroups(t *testing.T) {
	lines := generate(5000, func(row int) string { return fmt.Sprint("order ", row/50) })
	within := func(s sheet) file {
		f := snapshot(s)
		f.method.ReplaceWithin = []string{"v"}
		return f
	}
	d := newDataset(t, lines)
	d.want(within(lines.between(0, 60)), "many_deletions")
	d.want(within(lines.between(0, 97)))
}

func TestMarkedDeletionsAreMeant(t *testing.T) {
	list := suppliers(500)
	f := delta(list.between(400, 500).with("gone", func(int) string { return "X" }))
	f.method.DeleteWhen = job.DeleteWhen{Column: "gone", Values: []string{"X"}}
	newDataset(t, list).want(f)
}

func TestDeclaredKeysAreNoLoss(t *testing.T) {
	list := suppliers(500).rewrite("id", func(row int, _ string) string { return fmt.Sprint(row + 1) })
	d := newDataset(t, list, list.between(1, 500), list.between(2, 500), list.between(3, 500))
	d.want(snapshot(list.between(3, 500)).declaring("id", job.Column{Pad: 8}))
	d.keys = []string{"v"}
	d.want(snapshot(list.between(3, 500)))
}

func TestListingIsNeverUnusual(t *testing.T) {
	list := suppliers(100)
	f := snapshot(list.between(0, 20))
	f.method.Format = job.Listing
	newDataset(t, list).want(f)
}

func TestWithoutKey(t *testing.T) {
	list := suppliers(400)
	d := newDataset(t)
	d.keys = nil
	d.load(snapshot(list))
	d.want(snapshot(scaled(list, "price", 1.03)))
	d.want(snapshot(list.between(0, 395)), "cut_short")
	d.want(snapshot(withoutEvery(list, 10)), "many_deletions")
	d.want(snapshot(constant(list, "v", "")), "emptied_column v")
	d.want(snapshot(constant(list, "name", "Acme")), "filled_down name")
	d.want(snapshot(scaled(list, "price", 100)), "rescaled_numbers price")
	d.want(snapshot(scaled(list, "price", -1)), "changed_sign price")
}
