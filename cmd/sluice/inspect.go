package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/inspect"
	"sluice/shared/progress"
	"sluice/shared/text"
)

func (a *app) inspectCommand() *cobra.Command {
	var flags fileFlags
	command := a.command(&cobra.Command{
		Use:   "inspect FILE",
		Short: "Show a file's tables, columns, types and a sample, and suggest a key",
		Example: `  sluice inspect suppliers.xlsx
  sluice inspect prices.csv --set header_row=3 --key sku`,
	}, func(ctx context.Context, args []string) error {
		file, err := flags.file(args[0], "")
		if err != nil {
			return err
		}
		a.console.show(progress.Event{Phase: progress.Reading, Subject: file.Path})
		tables, err := inspect.File(ctx, file)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(tables, func(t inspect.Table) bool { return len(t.Columns) > 0 }) {
			for _, t := range tables {
				err = errors.Join(err, errors.New(t.Error))
			}
			return err
		}
		if a.json {
			return jsonLines(a.out, tables)
		}
		for i, t := range tables {
			if i > 0 {
				a.out.blank()
			}
			a.printTable(t)
		}
		return nil
	})
	addFileFlags(command, &flags)
	return command
}

func (a *app) printTable(t inspect.Table) {
	a.out.fact("File", t.File)
	if t.Hidden {
		t.Sheet += " (hidden)"
	}
	a.out.fact("Sheet", t.Sheet)
	if len(t.Columns) == 0 {
		a.out.fact("Not read", t.Error)
		return
	}
	a.out.fact("Range", t.Range)
	a.out.fact("Rows", text.Grouped(t.Rows)+ifAny(t.Rejected, "of them rejected")+ifAny(t.LeftOut, "more left out")+
		ifAny(t.Filtered, "more filtered"))
	switch {
	case len(t.Key) > 0:
		a.out.fact("Key", strings.Join(t.Key, ", "))
	case len(t.SuggestedKey) > 0:
		a.out.fact("Key", strings.Join(t.SuggestedKey, ", ")+" (suggested: unique and never empty)")
	default:
		a.out.fact("Key", "none found")
	}
	a.printColumns(t.Columns)
	a.printProperties(t.Properties)
	if len(t.Notes) > 0 {
		a.out.heading("Rows not stored")
	}
	for _, note := range t.Notes {
		a.printNote(note, false)
	}
	more := t.Rejected + t.LeftOut - len(t.Notes)
	if more > 0 {
		a.out.line("  and %s", text.Count(more, "more row"))
	}
	if len(t.Sample) > 0 {
		a.out.heading("Sample")
	}
	for _, sample := range t.Sample {
		text, _ := sample.MarshalJSON()
		a.out.line("  %s", truncateLine(string(text)))
	}
	_ = a.out.Flush()
	for _, warning := range t.Warnings {
		if !slices.Contains(t.LeftOutWarnings, warning) { // those rows are listed above
			a.console.warn("%s", warning)
		}
	}
	if t.Error != "" {
		a.console.warnLines("an import would be refused: " + t.Error)
	}
}

func (a *app) printNote(note changeset.Note, inFull bool) {
	a.out.line("  %s: %s", note.Kind, note)
	cells := strings.Join(note.Cells, " | ")
	if !inFull {
		cells = truncateLine(strings.TrimRight(cells, " |"))
	}
	if cells != "" {
		a.out.line("    %s", cells)
	}
}

// printColumns marks an estimate with ~.
func (a *app) printColumns(columns []dataset.Column) {
	if len(columns) == 0 {
		return
	}
	const widest = 24
	titles := []column{
		{title: "COLUMN"}, {title: "TYPE"}, {title: "EMPTY", right: true}, {title: "DISTINCT", right: true},
		{title: "MIN", widest: widest}, {title: "MAX", widest: widest},
		{title: "MEAN", right: true}, {title: "MEDIAN", right: true}, {title: "STDDEV", right: true},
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
	a.out.blank()
	a.out.table(titles, rows)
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

func (a *app) printProperties(properties map[string]json.RawMessage) {
	if len(properties) > 0 {
		a.out.heading("Properties")
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		a.out.line("  %s: %s", name, properties[name])
	}
}
