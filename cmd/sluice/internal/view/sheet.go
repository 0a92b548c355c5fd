package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/inspect"
	"sluice/shared/text"
)

func (p Printer) Sheet(t inspect.Table) {
	p.Out.Fact("File", t.File)
	if t.Hidden {
		t.Sheet += " (hidden)"
	}
	p.Out.Fact("Sheet", t.Sheet)
	if len(t.Columns) == 0 {
		p.Out.Fact("Not read", t.Error)
		return
	}
	p.Out.Fact("Range", t.Range)
	p.Out.Fact("Rows", text.Grouped(t.Rows)+CountIfAny(t.Rejected, "of them rejected")+CountIfAny(t.LeftOut, "more left out")+
		CountIfAny(t.Filtered, "more filtered"))
	switch {
	case len(t.Key) > 0:
		p.Out.Fact("Key", strings.Join(t.Key, ", "))
	case len(t.SuggestedKey) > 0:
		p.Out.Fact("Key", strings.Join(t.SuggestedKey, ", ")+" (suggested: unique and never empty)")
	default:
		p.Out.Fact("Key", "none found")
	}
	p.Columns(t.Columns)
	p.Properties(t.Properties)
	if len(t.Notes) > 0 {
		p.Out.Heading("Rows not stored")
	}
	for _, note := range t.Notes {
		p.printNote(note, false)
	}
	more := t.Rejected + t.LeftOut - len(t.Notes)
	if more > 0 {
		p.Out.Line("  and %s", text.Count(more, "more row"))
	}
	if len(t.Sample) > 0 {
		p.Out.Heading("Sample")
	}
	for _, sample := range t.Sample {
		text, _ := sample.MarshalJSON()
		p.Out.Line("  %s", terminal.TruncateLine(string(text)))
	}
	_ = p.Out.Flush()
	for _, warning := range t.Warnings {
		if !slices.Contains(t.LeftOutWarnings, warning) { // those rows are listed above
			p.Console.Warn("%s", warning)
		}
	}
	if t.Error != "" {
		p.Console.WarnLines("an import would be refused: " + t.Error)
	}
}

func (p Printer) printNote(note changeset.Note, inFull bool) {
	p.Out.Line("  %s: %s", note.Kind, note)
	cells := strings.Join(note.Cells, " | ")
	if !inFull {
		cells = terminal.TruncateLine(strings.TrimRight(cells, " |"))
	}
	if cells != "" {
		p.Out.Line("    %s", cells)
	}
}

// Columns marks an estimate with ~.
func (p Printer) Columns(columns []dataset.Column) {
	if len(columns) == 0 {
		return
	}
	const widest = 24
	titles := []terminal.Column{
		{Title: "COLUMN"}, {Title: "TYPE"}, {Title: "EMPTY", Right: true}, {Title: "DISTINCT", Right: true},
		{Title: "MIN", Widest: widest}, {Title: "MAX", Widest: widest},
		{Title: "MEAN", Right: true}, {Title: "MEDIAN", Right: true}, {Title: "STDDEV", Right: true},
	}
	var rows [][]string
	for _, c := range columns {
		row := []string{c.Name, cmp.Or(string(c.Type), "(empty)")}
		if c.Notation != "" {
			row[1] += " (" + c.Notation + ")"
		}
		p := c.Profile
		if p != nil {
			marked := func(name, figure string) string {
				if slices.Contains(p.Estimated, name) {
					return "~" + figure
				}
				return figure
			}
			row = append(row, text.Grouped(p.Empty), marked("distinct", text.Grouped(p.Distinct)), p.Min, p.Max,
				figure(p.Mean), marked("median", figure(p.Median)), figure(p.StdDev))
		}
		rows = append(rows, row)
	}
	p.Out.Blank()
	p.Out.Table(titles, rows)
}

func figure(number *float64) string {
	switch {
	case number == nil:
		return ""
	case math.Abs(*number) < 1 || math.Abs(*number) > 1e15:
		return strconv.FormatFloat(*number, 'g', 3, 64)
	default:
		return fmt.Sprintf("%.2f", *number)
	}
}

func (p Printer) Properties(properties map[string]json.RawMessage) {
	if len(properties) > 0 {
		p.Out.Heading("Properties")
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		p.Out.Line("  %s: %s", name, properties[name])
	}
}
