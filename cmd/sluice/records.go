package main

import (
	"context"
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
		a.console.Warn("run %s is unfinished, so some records may be from before it and others from after", opened.Active.ID)
	}
	return opened, err
}

func (a *app) getCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "get DATASET KEY...",
		Short: "Print the record with a key, or all records that share the first parts of a key",
		Example: `  sluice get suppliers 1001
  sluice get lines PO-7731 20
  sluice get lines PO-7731     # all of its lines, given an index on the order`,
	}, func(ctx context.Context, args []string) error {
		opened, err := a.records(ctx, args[0])
		if err != nil {
			return err
		}
		if opened.IsKeyPrefix(args[1:]) {
			return opened.GetByPrefix(ctx, args[1:], a.sayScanning(opened), opened.Lines(a.out).Item)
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
		Short: "Print the records whose columns have the given values",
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
		err = opened.Find(ctx, conditions, a.sayScanning(opened), func(item record.Item) error {
			found = true
			return lines.Item(item)
		})
		if err == nil && !found {
			a.console.Say("No record matches.")
		}
		return err
	})
}

// sayScanning returns what tells the user that a lookup reads the whole dataset.
func (a *app) sayScanning(opened *dataset.Dataset) func(dataset.ScanReason) {
	name := opened.Stored.Name
	return func(reason dataset.ScanReason) {
		switch {
		case reason == dataset.NoIndex:
			a.console.Say("Scanning all of %s, since neither its key nor an index (the rule's `indexes`) finds these records.", name)
		case reason == dataset.IndexIncomplete:
			a.console.Say("Scanning all of %s, since its index may lack records with nothing to sort by; "+
				"an index on the first column alone would hold them.", name)
		case a.stack != "": // the embedded store has no use for indexes, and a stack would use this one
			a.console.Say("Scanning all of %s, since its index is not ready.", name)
		}
	}
}
