package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/record"
)

// records opens a dataset in order to read its records.
func (a *app) records(ctx context.Context, name string) (*dataset.Dataset, error) {
	_, opened, err := a.openDataset(ctx, name)
	if err == nil && opened.Active != nil && opened.Active.Remaining() > 0 {
		a.console.warn("run %s is unfinished, so some records may be from before it and others from after", opened.Active.ID)
	}
	return opened, err
}

func (a *app) getCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "get DATASET KEY...",
		Short: "Print the record with a key, given as one value for each key column",
		Example: `  sluice get suppliers 1001
  sluice get lines PO-7731 20`,
	}, func(ctx context.Context, args []string) error {
		opened, err := a.records(ctx, args[0])
		if err != nil {
			return err
		}
		item, err := opened.Get(ctx, args[1:])
		if err != nil {
			return err
		}
		return opened.Lines(a.out).Item(item)
	})
}

func (a *app) findCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "find DATASET COLUMN=VALUE...",
		Short: "Print the records that have all of some values",
		Example: `  sluice find suppliers country=CZ blocked=false
  sluice find suppliers iban=      # those without one`,
	}, func(ctx context.Context, args []string) error {
		var conditions []dataset.Condition
		for _, arg := range args[1:] {
			column, value, found := strings.Cut(arg, "=")
			if !found {
				return fault.Settingsf("%q has no value; write COLUMN=VALUE", arg)
			}
			conditions = append(conditions, dataset.Condition{Column: column, Value: value})
		}
		opened, err := a.records(ctx, args[0])
		if err != nil {
			return err
		}
		lines, found := opened.Lines(a.out), false
		err = opened.Find(ctx, conditions, func() { a.sayScanning(opened, conditions) }, func(item record.Item) error {
			found = true
			return lines.Item(item)
		})
		if err == nil && !found {
			a.console.say("No record matches.")
		}
		return err
	})
}

func (a *app) sayScanning(opened *dataset.Dataset, conditions []dataset.Condition) {
	indexed := slices.ContainsFunc(conditions, func(c dataset.Condition) bool { return c.Value != "" && opened.Catalog.Indexed(c.Column) })
	if indexed && a.stack == "" {
		return // the embedded store has no use for indexes, and a stack would use this one
	}
	a.console.say("Scanning all of %s, since neither its key nor an index (the rule's `indexes`) finds these records.", opened.Stored.Name)
}
