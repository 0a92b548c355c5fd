package schema_test

import (
	"strings"
	"testing"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
)

// seenColumn returns a file of one column, whose cells are of one kind and parted by |.
func seenColumn(name string, kind format.Kind, texts string) schema.Seen {
	evidence := &schema.Evidence{}
	for text := range strings.SplitSeq(texts, "|") {
		evidence.Add(format.Cell{Kind: kind, Text: text}, schema.RowRef{})
	}
	return schema.Seen{
		Columns: []schema.SeenColumn{{Name: name, Evidence: evidence}},
		Place:   func(schema.RowRef) string { return "line 2" },
	}
}

func TestTypeOfSeenCells(t *testing.T) {
	for _, c := range []struct {
		name, texts, delimiter string
		kind                   format.Kind
		want                   record.Type
	}{
		{name: "x", kind: format.String, texts: "1|2.5", want: record.TypeString},
		{name: "x", kind: format.String, texts: "true", want: record.TypeString},
		{name: "zip", kind: format.Number, texts: "1234567890123456789|1.1|1.10|2.500", want: record.TypeNumber},
		{name: "x", kind: format.Bool, texts: "true", want: record.TypeBoolean},
		{name: "x", kind: format.Date, texts: "2024-03-05", want: record.TypeDate},
		{name: "x", kind: format.DateTime, texts: "2024-03-05T00:00:00.000000001Z", want: record.TypeDateTime},
		{name: "x", kind: format.Untyped, texts: "1|2|2,2", delimiter: ";", want: record.TypeNumber},
		{name: "size", kind: format.Untyped, texts: "1|2|2,2", delimiter: ",", want: record.TypeString},
	} {
		seen := seenColumn(c.name, c.kind, c.texts)
		seen.Delimiter = c.delimiter
		result, err := schema.Resolve(t.Context(), schema.Input{Seen: seen})
		if err != nil || result.Schema.Columns[0].Type != c.want {
			t.Errorf("%+v: got %+v, %v", c, result.Schema.Columns, err)
		}
	}
}

func TestDeclaredEncodingIsCheckedAgainstTheValues(t *testing.T) {
	for _, c := range []struct {
		encoding, texts string
		refused         bool
	}{
		{encoding: "windows-1250", texts: "MĂĽller|KĂ¶ln", refused: true},
		{encoding: "windows-1251", texts: "РњРѕСЃРєРІР°", refused: true},
		{encoding: "windows-1250", texts: "PÄŤ|Dvořák"},
		{encoding: "windows-1252", texts: "NESTLÉ®"},
		{encoding: "utf-16le", texts: "Müller"},
		{encoding: "utf-8", texts: "MÃ¼ller"},
	} {
		seen := seenColumn("x", format.Untyped, c.texts)
		seen.Encoding = c.encoding
		_, err := schema.Resolve(t.Context(), schema.Input{Seen: seen})
		if fault.IsRefusal(err) != c.refused {
			t.Errorf("%+v: got the error %v", c, err)
		}
	}
}

func TestGuardedKeysHaveTheStoredOnesChecked(t *testing.T) {
	id := schema.Schema{Columns: []schema.Column{{Name: "id", Type: record.TypeString}}, Keys: []string{"id"}}
	seen := seenColumn("id", format.String, "@A1")
	seen.Delimiter = ","
	result, err := schema.Resolve(t.Context(), schema.Input{
		Declared:   job.Shape{IDKeys: id.Keys},
		Remembered: schema.Catalog{}.With(schema.Description{Schema: id}, true),
		Seen:       seen,
	})
	if err != nil || len(result.Changes) != 1 {
		t.Fatalf("got %+v, %v", result.Changes, err)
	}
	converted, err := schema.Convert(record.StringOf("'@A1"), result.Changes[0].Column)
	if err != nil || converted.Text != "@A1" {
		t.Errorf("got %q, %v", converted.Text, err)
	}
}
