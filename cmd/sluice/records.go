package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/shared/fault"
	"sluice/shared/query"
	"sluice/shared/record"
)

// records opens a dataset in order to read its records.
func (a *app) records(ctx context.Context, name string) (*query.Dataset, error) {
	_, dataset, err := a.dataset(ctx, name)
	if err == nil && dataset.Active != nil && dataset.Active.Remaining() > 0 {
		a.console.warn("run %s is unfinished, so some records may be from before it and others from after", dataset.Active.ID)
	}
	return dataset, err
}

func (a *app) getCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "get DATASET KEY...",
		Short: "Print the record with a key, given as one value for each key column",
		Example: `  sluice get suppliers 1001
  sluice get lines PO-7731 20`,
	}, func(ctx context.Context, args []string) error {
		dataset, err := a.records(ctx, args[0])
		if err != nil {
			return err
		}
		item, err := dataset.Get(ctx, args[1:])
		if err != nil {
			return err
		}
		return dataset.Lines(a.out).Item(item)
	})
}

func (a *app) findCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "find DATASET COLUMN=VALUE...",
		Short: "Print the records that have all of some values",
		Example: `  sluice find suppliers country=CZ blocked=false
  sluice find suppliers iban=      # those without one`,
	}, func(ctx context.Context, args []string) error {
		var conditions []query.Condition
		for _, arg := range args[1:] {
			column, value, found := strings.Cut(arg, "=")
			if !found {
				return fault.Settingsf("%q has no value; write COLUMN=VALUE", arg)
			}
			conditions = append(conditions, query.Condition{Column: column, Value: value})
		}
		dataset, err := a.records(ctx, args[0])
		if err != nil {
			return err
		}
		lines, found := dataset.Lines(a.out), false
		err = dataset.Find(ctx, conditions, func() { a.sayScanning(dataset, conditions) }, func(item record.Item) error {
			found = true
			return lines.Item(item)
		})
		if err == nil && !found {
			a.console.say("No record matches.")
		}
		return err
	})
}

func (a *app) sayScanning(dataset *query.Dataset, conditions []query.Condition) {
	indexed := slices.ContainsFunc(conditions, func(c query.Condition) bool { return c.Value != "" && dataset.Catalog.Indexed(c.Column) })
	if indexed && a.stack == "" {
		return // the embedded store has no use for indexes, and a stack would use this one
	}
	a.console.say("Scanning all of %s, since neither its key nor an index (the rule's `indexes`) finds these records.", dataset.Name)
}
