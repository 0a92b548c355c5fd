package schema_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
)

var (
	textID   = schema.Column{Name: "id", Type: record.TypeString}
	numberID = schema.Column{Name: "id", Type: record.TypeNumber}
	dateID   = schema.Column{Name: "id", Type: record.TypeDate, Notation: "day first"}
	quantity = schema.Column{Name: "qty", Type: record.TypeNumber}
)

// catalogOf returns the catalog of a dataset with those columns, and a key of names parted by spaces.
func catalogOf(key string, columns ...schema.Column) schema.Catalog {
	return schema.Catalog{}.With(schema.Description{Schema: schema.Schema{Keys: strings.Fields(key), Columns: columns}}, true)
}

// seen takes columns written as "name=value|value".
func seen(columns ...string) schema.Seen {
	var all schema.Seen
	for _, column := range columns {
		name, values, _ := strings.Cut(column, "=")
		evidence := &schema.Evidence{}
		for i, value := range strings.Split(values, "|") {
			evidence.Add(format.Cell{Kind: format.Untyped, Text: value}, schema.RowRef{Number: i + 2})
		}
		all.Columns = append(all.Columns, schema.SeenColumn{Name: name, Evidence: evidence})
	}
	return all
}

func keyed(key string, declared job.Column) job.Shape {
	return job.Shape{IDKeys: []string{key}, Columns: map[string]job.Column{key: declared}}
}

// userTable returns a table that holds one item.
func userTable(key store.Attribute, fields ...record.Field) *schema.UserTable {
	return &schema.UserTable{
		Info: store.TableInfo{Name: "theirs", Key: []store.Attribute{key}},
		Scan: func(_ context.Context, each func(store.Row) error) error {
			return each(store.Row{Item: record.NewItem(fields)})
		},
	}
}

func TestOnlyADeclarationRetypes(t *testing.T) {
	plain := keyed("id", job.Column{})
	numberKeyed := userTable(store.Attribute{Name: "id", Kind: record.Number})
	stringKeyed := userTable(store.Attribute{Name: "id", Kind: record.String})
	textQuantity := schema.Column{Name: "qty", Type: record.TypeString}
	for name, c := range map[string]struct {
		in      schema.Input
		want    schema.Column
		changes []schema.Change
	}{
		"a new key is text": {
			in:   schema.Input{Declared: plain, Seen: seen("id=1|2")},
			want: textID,
		},
		"a number key stays a number": {
			in:   schema.Input{Declared: plain, Remembered: catalogOf("id", numberID), Seen: seen("ID=1")},
			want: numberID,
		},
		"an empty file keeps a number key": {
			in:   schema.Input{Declared: plain, Remembered: catalogOf("id", numberID, quantity)},
			want: numberID,
		},
		"an empty file retypes nothing, whatever is declared": {
			in:   schema.Input{Declared: keyed("id", job.Column{Type: record.TypeNumber}), Remembered: catalogOf("id", textID)},
			want: textID,
		},
		"an empty first file takes the declared type": {
			in:   schema.Input{Declared: keyed("id", job.Column{Type: record.TypeNumber})},
			want: numberID,
		},
		"an empty first file takes the type of the user's key": {
			in:   schema.Input{Declared: plain, UserTable: numberKeyed},
			want: numberID,
		},
		"an empty file keeps the user's number key": {
			in:   schema.Input{Declared: plain, Remembered: catalogOf("id", numberID), UserTable: numberKeyed},
			want: numberID,
		},
		"a delta keeps the user's number key": {
			in:   schema.Input{Declared: plain, Remembered: catalogOf("id", numberID), UserTable: numberKeyed, Seen: seen("id=1")},
			want: numberID,
		},
		"a delta keeps dates in the user's string key": {
			in:   schema.Input{Declared: plain, Remembered: catalogOf("id", dateID), UserTable: stringKeyed, Seen: seen("id=01.02.2024")},
			want: dateID,
		},
		"the user's key outranks a declaration": {
			in:   schema.Input{Declared: keyed("id", job.Column{Type: record.TypeString}), UserTable: numberKeyed, Seen: seen("id=1")},
			want: numberID,
		},
		"a declaration retypes a key": {
			in: schema.Input{
				Declared:   keyed("id", job.Column{Type: record.TypeDate}),
				Remembered: catalogOf("id", textID),
				Seen:       seen("id=25.03.2024"),
			},
			want:    dateID,
			changes: []schema.Change{{Kind: schema.ColumnRetyped, Column: dateID, From: record.TypeString, IsKey: true}},
		},
		"a number that becomes the key is text": {
			in:   schema.Input{Declared: keyed("qty", job.Column{}), Remembered: catalogOf("id", textID, quantity), Seen: seen("qty=1")},
			want: textQuantity,
			changes: []schema.Change{
				{Kind: schema.KeyReplaced},
				{Kind: schema.ColumnRetyped, Column: textQuantity, From: record.TypeNumber, IsKey: true},
			},
		},
		"other values retype nothing": {
			in:   schema.Input{Remembered: catalogOf("", quantity), Seen: seen("qty=many")},
			want: quantity,
		},
		"a column is added": {
			in:      schema.Input{Declared: plain, Remembered: catalogOf("id", textID), Seen: seen("qty=1", "id=1")},
			want:    quantity,
			changes: []schema.Change{{Kind: schema.ColumnAdded, Column: quantity}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := schema.Resolve(t.Context(), c.in)
			if err != nil {
				t.Fatal(err)
			}
			if got.Schema.Columns[0] != c.want {
				t.Errorf("got the column %+v, want %+v", got.Schema.Columns[0], c.want)
			}
			diff := cmp.Diff(c.changes, got.Changes)
			if diff != "" {
				t.Errorf("changes (-want +got):\n%s", diff)
			}
		})
	}
}

func TestPaddingIsForgottenWithTheKey(t *testing.T) {
	remembered := catalogOf("id", textID, quantity)
	remembered.Padding = []schema.Padding{schema.PaddingOf(record.StringOf("007"))}
	for key, want := range map[string]int{"id": 1, "qty": 0} {
		got, err := schema.Resolve(t.Context(), schema.Input{Declared: keyed(key, job.Column{}), Remembered: remembered})
		if err != nil || len(got.Schema.Padding) != want {
			t.Errorf("with the key %s: got %+v, %v", key, got.Schema.Padding, err)
		}
	}
}

func TestBadFormatIsASettingsFault(t *testing.T) {
	_, err := schema.Resolve(t.Context(), schema.Input{Declared: keyed("x", job.Column{Format: "QQ"}), Seen: seen("x=1")})
	if !fault.IsSettings(err) || !strings.Contains(err.Error(), "columns.x.format") {
		t.Errorf("got %v", err)
	}
}

func TestNewColumnsFollowTheUsersTable(t *testing.T) {
	user := userTable(store.Attribute{Name: "PK", Kind: record.String}, record.Field{Name: "Qty", Value: record.StringOf("07")})
	user.Info.IndexKeys = []store.Attribute{{Name: "floor", Kind: record.String}}
	in := schema.Input{Declared: keyed("PK", job.Column{}), UserTable: user, Seen: seen("pk=1", "qty=1", "floor=2", "price=3")}
	got, err := schema.Resolve(t.Context(), in)
	want := schema.Schema{
		Columns: []schema.Column{
			{Name: "PK", Type: record.TypeString},
			{Name: "Qty", Type: record.TypeString},
			{Name: "floor", Type: record.TypeString},
			{Name: "price", Type: record.TypeNumber},
		},
		Keys:          []string{"PK"},
		KeyAttributes: []string{"PK"},
	}
	diff := cmp.Diff(want, got.Schema)
	if err != nil || diff != "" {
		t.Fatalf("%v (-want +got):\n%s", err, diff)
	}

	unreachable := errors.New("unreachable")
	user.Scan = func(context.Context, func(store.Row) error) error { return unreachable }
	if _, err := schema.Resolve(t.Context(), in); !errors.Is(err, unreachable) {
		t.Errorf("a failed sample gave %v", err)
	}
	in.Remembered = catalogOf("PK", want.Columns...)
	if _, err := schema.Resolve(t.Context(), in); err != nil {
		t.Errorf("the table was sampled though no column is new: %v", err)
	}
}

func TestResolveKey(t *testing.T) {
	twoPart := userTable(store.Attribute{Name: "PK", Kind: record.String})
	twoPart.Info.Key = append(twoPart.Info.Key, store.Attribute{Name: "SK", Kind: record.Number})
	binary := userTable(store.Attribute{Name: "PK", Kind: record.Binary})
	for name, c := range map[string]struct {
		in                    schema.KeyInput
		declared, want, fails string
	}{
		"new":                       {declared: "a b", want: "a b"},
		"remembered":                {in: schema.KeyInput{Remembered: catalogOf("a b")}, want: "a b"},
		"in the remembered order":   {in: schema.KeyInput{Remembered: catalogOf("a b")}, declared: "B a", want: "a b"},
		"another":                   {in: schema.KeyInput{Remembered: catalogOf("a")}, declared: "b", fails: "has the key"},
		"where there was none":      {in: schema.KeyInput{Remembered: catalogOf("")}, declared: "b", fails: "has no key"},
		"forced":                    {in: schema.KeyInput{Remembered: catalogOf("a"), MayChange: true}, declared: "b", want: "b"},
		"the user's":                {in: schema.KeyInput{UserTable: twoPart}, want: "PK SK"},
		"paired by name":            {in: schema.KeyInput{UserTable: twoPart}, declared: "sk x", want: "x SK"},
		"other columns of the user": {in: schema.KeyInput{UserTable: twoPart, Remembered: catalogOf("a b")}, declared: "x y", want: "x y"},
		"too few":                   {in: schema.KeyInput{UserTable: twoPart}, declared: "x", fails: "one column for each"},
		"binary":                    {in: schema.KeyInput{UserTable: binary}, fails: "binary"},
	} {
		c.in.Declared = strings.Fields(c.declared)
		got, err := schema.ResolveKey(c.in)
		failsAsWanted := fault.IsSettings(err) && c.fails != "" && strings.Contains(err.Error(), c.fails)
		if strings.Join(got, " ") != c.want || err != nil && !failsAsWanted {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestNextCatalog(t *testing.T) {
	before := catalogOf("id", textID, quantity)
	before.Columns[0].Profile = &schema.Profile{Distinct: 3}
	note := schema.Column{Name: "note"}
	file := func(columns ...schema.Column) schema.Description {
		return schema.Description{Schema: schema.Schema{Keys: []string{"id"}, Columns: columns}}
	}
	diff := cmp.Diff([]schema.Column{textID, quantity, note}, before.With(file(note, textID), false).Known())
	if diff != "" {
		t.Errorf("after a delta (-want +got):\n%s", diff)
	}
	diff = cmp.Diff([]schema.Column{note, textID}, before.With(file(note, textID), true).Known())
	if diff != "" {
		t.Errorf("after a snapshot (-want +got):\n%s", diff)
	}
	for _, snapshot := range []bool{false, true} {
		diff := cmp.Diff(before, before.With(file(textID), snapshot))
		if diff != "" {
			t.Errorf("after an empty file (-want +got):\n%s", diff)
		}
	}
}
