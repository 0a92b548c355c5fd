package guard_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/guard"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/schema"
	"sluice/shared/store"
	"sluice/shared/table"
)

// ordinary is a snapshot of 100 rows that changes nothing, in a dataset with the key id and the column name.
func ordinary() guard.Input {
	columns := []schema.ProfiledColumn{{Column: schema.Column{Name: "id"}}, {Column: schema.Column{Name: "name"}}}
	return guard.Input{
		Method:     job.Method{Action: job.Replace},
		Table:      &table.Table{Schema: schema.Schema{Keys: []string{"id"}}},
		Remembered: schema.Catalog{Columns: columns, LineEnded: true},
		Result:     &plan.Result{Counts: changeset.Counts{Rows: 100}, Before: store.Size{Rows: 100}},
	}
}

type edit func(*guard.Input)

func edited(edits []edit) guard.Input {
	in := ordinary()
	for _, edit := range edits {
		edit(&in)
	}
	return in
}

func check(in guard.Input) error {
	if err := guard.CheckFile(in); err != nil {
		return err
	}
	return guard.CheckPlan(in)
}

func asDelta(in *guard.Input) { in.Method.Action = job.Upsert }
func empty(in *guard.Input)   { in.Result.Rows = 0 }
func reject(in *guard.Input)  { in.Result.Rejected++ }
func repeat(in *guard.Input)  { in.Result.Duplicates.Count++ }
func cut(in *guard.Input)     { in.Result.CutValue = "line 101 ends early" }

func deleting(deleted, inserted int) edit {
	return func(in *guard.Input) {
		in.Result.Deleted = deleted
		in.Result.Inserted = inserted
	}
}

func dropping(column string) edit {
	return func(in *guard.Input) { in.Result.DroppedColumns = map[string]bool{column: true} }
}

func guarded(guards job.Guards) edit { return func(in *guard.Input) { in.Method.Guards = guards } }

func counting(rows int, err error) edit {
	return func(in *guard.Input) { in.CountRows = func() (int, error) { return rows, err } }
}

var (
	padded   = schema.Padding{Shortest: 6, Longest: 6, Zeros: true}
	unpadded = schema.Padding{Shortest: 1, Longest: 3}
)

func keys(stored, inFile schema.Padding) edit {
	return func(in *guard.Input) {
		in.Table.Padding = []schema.Padding{stored}
		in.Result.Padding = []schema.Padding{inFile}
	}
}

func declarePad(in *guard.Input) { in.Method.Columns = map[string]job.Column{"id": {Pad: 6}} }

func TestGuards(t *testing.T) {
	retypeKey := func(in *guard.Input) { in.Table.Changes = []schema.Change{{Kind: schema.ColumnRetyped, IsKey: true}} }
	withoutKey := func(in *guard.Input) { in.Table.Keys = nil }
	for _, c := range []struct {
		name  string
		edits []edit
		// want is empty for a file that passes.
		want fault.Code
	}{
		{name: "an ordinary file"},
		{name: "a rejected row", edits: []edit{reject}, want: fault.RejectedRows},
		{name: "within max_rejects", edits: []edit{reject, guarded(job.Guards{MaxRejects: 1})}},
		{name: "over max_rejects", edits: []edit{reject, reject, guarded(job.Guards{MaxRejects: 1})}, want: fault.RejectedRows},

		{name: "an empty snapshot", edits: []edit{empty}, want: fault.EmptySnapshot},
		{name: "an empty delta", edits: []edit{empty, asDelta}},
		{name: "allow_empty", edits: []edit{empty, deleting(100, 0), guarded(job.Guards{AllowEmpty: true})}},

		{name: "a repeated key", edits: []edit{repeat}, want: fault.DuplicateKeys},
		{name: "duplicates: first", edits: []edit{repeat, guarded(job.Guards{Duplicates: job.KeepFirst})}},
		{name: "a log of changes", edits: []edit{repeat, func(in *guard.Input) { in.Result.LastDuplicateWins = true }}},

		{name: "a cut value", edits: []edit{cut}, want: fault.CutValue},
		{name: "files that never end their last line", edits: []edit{cut, func(in *guard.Input) { in.Remembered.LineEnded = false }}},

		{name: "a missing column", edits: []edit{dropping("name")}, want: fault.MissingColumns},
		{name: "allow_missing_columns", edits: []edit{dropping("name"), guarded(job.Guards{AllowMissingColumns: true})}},
		{name: "an attribute added by hand", edits: []edit{dropping("note")}},
		{name: "the same in a user's table", edits: []edit{dropping("note"), func(in *guard.Input) { in.External = true }}, want: fault.MissingColumns},

		{name: "25% deleted", edits: []edit{deleting(25, 0)}},
		{name: "26% deleted", edits: []edit{deleting(26, 26)}, want: fault.ManyDeletions},
		{name: "max_delete_percent", edits: []edit{deleting(1, 0), guarded(job.Guards{MaxDeletePercent: new(0.0)})}, want: fault.ManyDeletions},
		{name: "a small dataset", edits: []edit{deleting(9, 0), func(in *guard.Input) { in.Result.Before.Rows = 10 }}},
		{name: "a table that has grown unseen", edits: []edit{deleting(50, 0), counting(1000, nil)}},
		{name: "changed rows without a key", edits: []edit{deleting(100, 100), withoutKey}},
		{name: "lost rows without a key", edits: []edit{deleting(100, 70), withoutKey}, want: fault.ManyDeletions},
		{name: "a retyped key", edits: []edit{deleting(100, 100), retypeKey}},

		{name: "keys lose their zeros", edits: []edit{keys(padded, unpadded)}, want: fault.ChangedPadding},
		{name: "keys gain zeros", edits: []edit{keys(unpadded, padded)}, want: fault.ChangedPadding},
		{name: "keys gain a declared pad", edits: []edit{keys(unpadded, padded), declarePad, deleting(100, 100)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := edited(c.edits)
			err := check(in)
			if fault.CodeOf(err) != c.want || fault.IsRefusal(err) != (err != nil) || (err != nil) != (c.want != "") {
				t.Fatalf("got %v, want a refusal with the code %q", err, c.want)
			}
			in.Force = true
			isLifted := check(in) == nil
			if err != nil && isLifted != c.want.Forcible() {
				t.Errorf("lifted by force: %v", isLifted)
			}
		})
	}
}

func TestErrorsThatAreNotTheFiles(t *testing.T) {
	for name, edits := range map[string][]edit{
		"a pad that a delta cannot apply": {keys(unpadded, padded), declarePad, asDelta},
		"rows that cannot be counted":     {deleting(50, 0), counting(0, errors.New("throttled"))},
	} {
		err := check(edited(edits))
		if err == nil || fault.IsRefusal(err) {
			t.Errorf("%s: got %v, want an error that is no refusal", name, err)
		}
	}
}

func TestCheckRowsLeavesDeletionsAlone(t *testing.T) {
	in := edited([]edit{deleting(100, 0)})
	if err := guard.CheckRows(in.Method, in.Result); err != nil {
		t.Error(err)
	}
	repeat(&in)
	if fault.CodeOf(guard.CheckRows(in.Method, in.Result)) != fault.DuplicateKeys {
		t.Error("a repeated key has passed")
	}
}

func TestWarnings(t *testing.T) {
	in := ordinary()
	if len(guard.Warnings(in)) > 0 {
		t.Errorf("an ordinary file has the warnings %q", guard.Warnings(in))
	}
	in.Table.Unterminated = []table.UnterminatedValue{{Number: 101, Column: "name"}}
	in.Result.Rejected = 2
	in.Result.UnkeyedReject = "line 7"
	in.Result.Spared = 3
	warnings := guard.Warnings(in)
	for _, want := range []string{"line 101: the line has no line end", "rejected 2", "(3 rows stayed), because the rejected row at line 7"} {
		if !slices.ContainsFunc(warnings, func(warning string) bool { return strings.Contains(warning, want) }) {
			t.Errorf("no %q in %q", want, warnings)
		}
	}
}
