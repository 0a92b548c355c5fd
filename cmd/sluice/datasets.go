package main

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/cmd/sluice/internal/view"
	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/report"
	"sluice/shared/text"
)

func (a *app) datasetCommands() []*cobra.Command {
	return []*cobra.Command{
		a.datasetsCommand(), a.describeCommand(), a.getCommand(), a.findCommand(), a.matchCommand(), a.exportCommand(),
		a.catalogCommand(),
	}
}

func (a *app) datasetsCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "datasets",
		Short: "List the datasets, with what is overdue, held, refused, failing or unfinished",
		Example: `  sluice datasets
  sluice --stack prod datasets --json | jq 'select(.overdue)'`,
	}, func(ctx context.Context, _ []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		statuses, err := backend.Datasets().Statuses(ctx, backend.Jobs, time.Now())
		switch {
		case err != nil:
			return err
		case a.json:
			return terminal.JSONLines(a.out, statuses)
		case len(statuses) == 0:
			a.console.Say("There are no datasets in %s.", a.storeName())
			a.suggest(advice.New("make one", "import", "FILE", "--dataset", "NAME"))
			a.mentionStack()
		default:
			a.printStatuses(statuses)
		}
		return nil
	})
}

func (a *app) printStatuses(statuses []dataset.Status) {
	var rows [][]string
	var steps []advice.Step
	for _, s := range statuses {
		var notes []string
		if s.Catalogued {
			notes = append(notes, "only catalogued")
		}
		if s.TableMissing {
			notes = append(notes, "table missing")
			steps = append(steps, advice.ForMissingTable(s.Dataset)...)
		}
		if s.Unfinished != nil {
			notes = append(notes, "unfinished: "+text.Count(s.Unfinished.Remaining, "change")+" left")
			steps = append(steps, advice.On("finish "+s.Unfinished.Run, "resume", s.Dataset))
		}
		if s.FailingJob != "" && s.Unfinished == nil {
			notes = append(notes, "job failing: "+s.FailingJob)
			steps = append(steps, advice.New("see why "+s.FailingJob+" is failing", "job", "list"))
		}
		if s.Overdue {
			notes = append(notes, "overdue since "+terminal.FormatTime(s.Due))
			steps = append(steps, advice.New("see why "+s.Dataset+" has had no file", "job", "check", s.Job))
		}
		for _, wait := range s.Waiting {
			notes = append(notes, "waiting: "+wait.File+", for "+wait.For)
		}
		for _, held := range s.Held {
			notes = append(notes, "held: "+held.File)
			steps = append(steps, advice.On("see why "+held.File+" is held", "show", held.Run))
		}
		n := len(s.Refusals)
		if n > 0 {
			latest := s.Refusals[n-1]
			notes = append(notes, "refused: "+latest.File+view.CountIfAny(n-1, "earlier"))
			steps = append(steps, advice.On("see why "+latest.File+" was refused", "show", latest.Run))
		}
		imported := terminal.FormatTime(s.Imported)
		rows = append(rows, []string{s.Dataset, text.Grouped(s.Rows), imported, s.LastRun, string(s.LastStatus), strings.Join(notes, "; ")})
	}
	a.out.Table([]terminal.Column{
		{Title: "DATASET"}, {Title: "ROWS", Right: true}, {Title: "IMPORTED"},
		{Title: "LAST RUN"}, {Title: "STATUS", Colors: view.StatusColors}, {Title: "NOTES"},
	}, rows)
	_ = a.out.Flush()
	a.suggest(steps...)
}

func (a *app) describeCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "describe DATASET",
		Short: "Show a dataset's source, key, columns, profile and properties",
		Example: `  sluice describe suppliers
  sluice describe suppliers --json | jq '.columns[].name'`,
	}, func(ctx context.Context, args []string) error {
		_, opened, err := a.openDataset(ctx, args[0])
		if err != nil {
			return err
		}
		d, err := opened.Describe(ctx)
		if err != nil {
			return err
		}
		if a.json {
			return a.out.JSON(d)
		}
		a.out.Fact("Dataset", d.Dataset)
		a.out.Fact("Rows", text.Grouped(d.Rows))
		a.out.Fact("Table", cmp.Or(d.Table, "none"))
		a.out.Fact("Key", cmp.Or(strings.Join(d.Key, ", "), "none"))
		for _, index := range d.TableIndexes {
			a.out.Fact("Index", indexLine(index))
		}
		if d.Source != "" {
			a.out.Fact("Source", d.Source+" ("+text.Count(d.FileRows, "row")+")")
		}
		a.out.Fact("Sheet", d.Sheet)
		a.out.Fact("Range", d.Range)
		a.view.Columns(d.Columns)
		if d.FileRows != d.Rows && len(d.Columns) > 0 {
			a.out.Line("Each column's figures are of the last file that had it, not of the whole dataset.")
		}
		a.view.Properties(d.Properties)
		return nil
	})
}

func indexLine(index dataset.Index) string {
	columns := strings.Join(index.Columns, ", sorted by ")
	line := index.Name + " on " + columns
	switch {
	case index.Status == dataset.IndexWaiting:
		return "on " + columns + " (not made yet)"
	case index.Status == dataset.IndexChanging:
		return line + " (not ready)"
	case index.Omitted != nil && *index.Omitted > 0:
		return line + " (lacks " + text.Count(*index.Omitted, "record") + " with nothing to sort by)"
	default:
		return line
	}
}

func (a *app) reportCommand() *cobra.Command {
	var path string
	var values bool
	command := a.command(&cobra.Command{
		Use:     "report",
		Short:   "Write a status page of all datasets, as one HTML file",
		Example: `  sluice --stack prod report -o status.html`,
	}, func(ctx context.Context, _ []string) error {
		if isStdout(path) && a.out.IsTerminal {
			return fault.Settingsf("the report is a web page; name a file for it, as in -o status.html")
		}
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		sources := report.Sources{Datasets: backend.Datasets(), Jobs: backend.Jobs, StateMachine: backend.Runner.StateMachine, Values: values}
		err = a.writeTo(path, func(out io.Writer) error { return report.Write(ctx, out, sources, time.Now(), a.storeFlags()...) })
		if err != nil || isStdout(path) {
			return err
		}
		return a.done(struct {
			File string `json:"file"`
		}{File: path}, "Wrote the report to %s.", path)
	})
	command.Flags().StringVarP(&path, "output", "o", "", "write to this `file` (default: stdout)")
	command.Flags().BoolVar(&values, "values", false, "include values from the files: samples, rejected rows and examples")
	return command
}
