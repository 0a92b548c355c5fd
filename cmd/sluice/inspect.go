package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/inspect"
	"sluice/shared/progress"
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
		a.console.Show(progress.Event{Phase: progress.Reading, Subject: file.Path})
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
			return terminal.JSONLines(a.out, tables)
		}
		for i, t := range tables {
			if i > 0 {
				a.out.Blank()
			}
			a.view.Sheet(t)
		}
		return nil
	})
	addFileFlags(command, &flags)
	return command
}
