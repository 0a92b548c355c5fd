package anomaly_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/finding"
	"sluice/shared/job"
)

func parseWhere(t *testing.T, condition string) job.Condition {
	t.Helper()
	var where job.Condition
	if err := json.Unmarshal([]byte(condition), &where); err != nil {
		t.Fatal(err)
	}
	return where
}

func TestFindingShowsWhatChanges(t *testing.T) {
	list := generate(3, func(row int) string { return fmt.Sprint("Müller ", row) })
	garbled := list.set("v", []string{"Müller 0", "M?ller 1", "Müller 2"})
	got := newDataset(t, list).compare(snapshot(garbled)).Unusual
	want := []finding.Finding{{
		Kind:     finding.GarbledText,
		Column:   "v",
		Message:  `column "v" has garbled characters in 1 row: the file may have been saved in another encoding`,
		Rows:     1,
		Examples: []finding.Example{{Key: "K00001", Before: "Müller 1", After: "M?ller 1"}},
	}}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Error(diff)
	}
}

func TestOrderOfScanHasNoEffect(t *testing.T) {
	list := suppliers(4000)
	bad := snapshot(scaled(list.shift("v", 3000), "price", 100).between(0, 3800)).named("bad.csv")
	var reports [2][]finding.Finding
	var usuals [2]string
	for i := range reports {
		d := newDataset(t, list)
		held := d.want(bad, "cut_short", "many_deletions", "moved_values v", "rescaled_numbers price")
		held.commit(held.Unusual)
		reports[i] = held.Unusual
		usuals[i] = string(d.catalog.Usual)
	}
	diff := cmp.Diff(reports[0], reports[1]) + cmp.Diff(usuals[0], usuals[1])
	if diff != "" {
		t.Error(diff)
	}
}

func TestUsualIsSmallAndHasNoValues(t *testing.T) {
	list := suppliers(60)
	d := newDataset(t)
	for i := range 120 {
		d.load(snapshot(scaled(list, "price", 1+float64(i)/1000)))
	}
	d.load(delta(list.between(0, 50)))
	usual := string(d.catalog.Usual)
	if len(usual) > 10_000 {
		t.Errorf("it takes %d bytes", len(usual))
	}
	for _, private := range []string{"K000", "DE0", "Supplier", ".csv"} {
		if strings.Contains(usual, private) {
			t.Errorf("%q is in %s", private, usual)
		}
	}
}

func TestUsualThatCannotBeRead(t *testing.T) {
	list := suppliers(200)
	for _, usual := range []string{"", `{"version": 99, "tail": "other"}`} {
		d := newDataset(t, list)
		d.catalog.Usual = json.RawMessage(usual)
		d.want(snapshot(list.shift("v", 0).between(0, 180)), "many_deletions", "moved_values v")
		d.load(snapshot(list))
		d.want(snapshot(list.between(0, 197)), "cut_short")
	}
}

func TestFeedThatAlwaysDoesItIsHeldOnce(t *testing.T) {
	list := suppliers(200)
	d := newDataset(t, list)
	list = list.shift("v", 0)
	d.want(snapshot(list), "moved_values v").commit(nil) // forced
	list = list.shift("v", 0)
	d.approve(snapshot(list), "moved_values v")
	for range 6 {
		list = list.shift("v", 0)
		d.load(snapshot(list))
	}
	d.want(snapshot(list.shift("name", 0)), "moved_values name")
}

func TestOneApprovalLapses(t *testing.T) {
	list := suppliers(1000)
	d := newDataset(t, list)
	list = withoutEvery(list, 20)
	d.approve(snapshot(list), "many_deletions")
	d.want(snapshot(withoutEvery(list, 20)))
	d.want(snapshot(withoutEvery(list, 5)), "many_deletions")
	for range 2 {
		list = scaled(list, "price", 1.01)
		d.load(snapshot(list))
	}
	d.want(snapshot(withoutEvery(list, 20)), "many_deletions")
}

func TestSecondApprovalTeachesTheInterval(t *testing.T) {
	list := suppliers(200)
	d := newDataset(t, list)
	for week := range 4 {
		for range 5 {
			list = scaled(list, "price", 1.01)
			d.load(snapshot(list))
		}
		list = list.shift("v", 0)
		if week < 2 {
			d.approve(snapshot(list), "moved_values v")
		} else {
			d.load(snapshot(list))
		}
	}
}

func TestManyFindingsAreShortenedAndAllApproved(t *testing.T) {
	list := suppliers(40)
	var want []string
	for i := range 14 {
		list = list.with(fmt.Sprintf("c%02d", i), func(row int) string { return fmt.Sprintf("text %d of %d", row, i) })
		want = append(want, fmt.Sprintf("moved_values c%02d", i))
	}
	shiftAll := func() file {
		for _, column := range list[0][5:] {
			list = list.shift(column, 0)
		}
		return snapshot(list)
	}
	d := newDataset(t, list)
	d.approve(shiftAll(), append(want[:10], "more")...)
	d.load(shiftAll())
}

func TestOnChange(t *testing.T) {
	list := generate(4, func(row int) string { return []string{"11", "22", "33", ""}[row] })
	changed := list.set("v", []string{"11", "99", "", "44"})
	d := newDataset(t, list)
	hold := job.Column{OnChange: job.HoldOnChange}

	held := d.want(snapshot(changed).declaring("V", hold))
	if len(held.Watched) != 1 || held.Watched[0].Rows != 3 || held.Watched[0].Column != "v" || len(held.Alerts) > 0 {
		t.Errorf("hold: got %+v", held.Report)
	}
	alerted := d.want(delta(changed.between(1, 2)).declaring("v", job.Column{OnChange: job.AlertOnChange}))
	want := []finding.Example{{Key: "K00001", Before: "22", After: "99"}}
	if len(alerted.Alerts) != 1 || !cmp.Equal(alerted.Alerts[0].Examples, want) || len(alerted.Watched) > 0 {
		t.Errorf("alert: got %+v", alerted.Report)
	}
	for name, f := range map[string]file{
		"inserted and deleted": snapshot(generate(6, func(int) string { return "33" }).keep(func(row int) bool { return row == 2 || row > 3 })).declaring("v", hold),
		"retyped":              snapshot(list).declaring("v", job.Column{OnChange: job.HoldOnChange, Type: "string"}),
		"padded":               snapshot(list).declaring("v", job.Column{OnChange: job.HoldOnChange, Pad: 6}),
	} {
		got := d.want(f).Watched
		if len(got) > 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}

	held.commit(held.Watched)
	if len(d.want(snapshot(list).declaring("v", hold)).Watched) != 1 {
		t.Error("an approval has switched on_change off")
	}
}
