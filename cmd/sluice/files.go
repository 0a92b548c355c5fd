package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/run"
	"sluice/shared/table"
	"sluice/shared/text"
)

// fileFlags say how to read a file that a person hands over.
type fileFlags struct {
	keys, sets     []string
	sheet, secrets string
}

func addFileFlags(command *cobra.Command, f *fileFlags) {
	flags := command.Flags()
	flags.StringArrayVar(&f.keys, "key", nil, "a `column` of the key; repeat it for a key of several columns")
	flags.StringVar(&f.sheet, "sheet", "", "the worksheet's `name`")
	flags.StringArrayVar(&f.sets, "set", nil, "any method setting, as `name=value`; may be repeated")
	flags.StringVar(&f.secrets, "secrets", "", "a secrets `file` with the key for PGP")
}

func (f *fileFlags) file(path string, action job.Action) (file input.Local, err error) {
	if _, err := os.Stat(path); err != nil {
		return file, unreadable(path, err)
	}
	sets := f.sets
	for _, key := range f.keys {
		sets = append(sets, "id_keys="+listMember(key))
	}
	if f.sheet != "" {
		sets = append(sets, "sheet="+f.sheet)
	}
	file.Path = path
	file.Rule, err = job.ParseSet(action, sets)
	if err == nil && f.secrets != "" {
		file.Secrets, err = readSecrets(f.secrets)
	}
	return file, err
}

// listMember quotes a name, so that a comma or a bracket in it is only that.
func listMember(name string) string {
	if strings.Contains(name, "'") {
		return `"` + name + `"`
	}
	return "'" + name + "'"
}

func unreadable(path string, err error) error {
	cause, ok := errors.AsType[*fs.PathError](err)
	if ok {
		err = cause.Err
	}
	return fault.Settingsf("cannot read %s: %w", path, err)
}

func readSecrets(path string) (job.Secrets, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		// The path is not repeated, since it may be the secrets themselves.
		return job.Secrets{}, unreadable("the file that --secrets names", err)
	}
	return job.ParseSecrets(text)
}

func addDryRun(command *cobra.Command, dryRun *bool) {
	command.Flags().BoolVar(dryRun, "dry-run", false, "show the counts, sample changes and cost, and change nothing")
}

func addImportOptions(command *cobra.Command, options *run.Options) {
	addDryRun(command, &options.DryRun)
	command.Flags().BoolVar(&options.Force, "force", false,
		"import the file even if it would be held, or refused as empty, cut short, or missing rows or columns")
}

func (a *app) importCommand() *cobra.Command {
	var flags fileFlags
	var options run.Options
	var dataset, action, reason string
	command := a.command(&cobra.Command{
		Use:   "import FILE",
		Short: "Import one local file into a dataset",
		Example: `  sluice import suppliers.xlsx --dataset suppliers --key supplier_id --action replace
  sluice import changes.csv --dataset suppliers --dry-run
  sluice import lines.csv --dataset lines --key order --key line --set columns.zip.type=string`,
	}, func(ctx context.Context, args []string) error {
		file, err := flags.file(args[0], job.Action(action))
		if err != nil {
			return err
		}
		file.Rule.Dataset = dataset
		if strings.TrimSpace(dataset) == "" {
			return advise(fault.Settingsf("--dataset is missing; name the dataset that the file feeds"), advice.New("see examples", "import", "--help"))
		}
		backend, err := a.backend(ctx, !options.DryRun)
		if err != nil {
			return err
		}
		a.identify(ctx, backend, reason)
		return a.reportResults(backend.Runner.Import(ctx, file, options))
	})
	addReason(command, &reason)
	command.Flags().StringVar(&dataset, "dataset", "", "the dataset's `name`, which may hold {file}, {folder} or {sheet} (required)")
	command.Flags().StringVar(&action, "action", "",
		"replace, upsert, insert, update, delete or catalog (default: upsert where there is a key, else replace)")
	addFileFlags(command, &flags)
	addImportOptions(command, &options)
	return command
}

func (a *app) readCommand() *cobra.Command {
	var flags fileFlags
	command := a.command(&cobra.Command{
		Use:   "read FILE",
		Short: "Print a file's records as JSON Lines, and store nothing",
		Example: `  sluice read suppliers.xlsx --sheet Suppliers --key supplier_id
  sluice read prices.csv --set encoding=windows-1250 --set decimal=,`,
	}, func(ctx context.Context, args []string) error {
		file, err := flags.file(args[0], "")
		if err != nil {
			return err
		}
		// Garbage is collected each time the heap doubles, and this command's is so small that collection would run nonstop.
		ballast := make([]byte, 24<<20)
		defer runtime.KeepAlive(ballast)
		summary, err := run.Read(ctx, file, a.console.Show, run.Output{Writer: a.out, NewEncoder: newLineEncoder})
		if errors.Is(a.out.Flush(), terminal.ErrClosedPipe) {
			return nil
		}
		for _, warning := range summary.Warnings {
			a.console.Warn("%s", warning)
		}
		if summary.Filtered > 0 {
			a.console.Say("%s filtered by `where`.", text.Count(summary.Filtered, "row"))
		}
		if summary.Rejected > 0 {
			a.status = exitRejected
		}
		return err
	})
	addFileFlags(command, &flags)
	return command
}

func newLineEncoder(t *table.Table) func(*table.Row) []byte {
	var names []string
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	lines := dataset.NewLines(io.Discard, names)
	return func(row *table.Row) []byte { return lines.Encode(row.Values, row.Filled) }
}
