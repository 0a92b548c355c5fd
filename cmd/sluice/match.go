package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/view"
	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/fuzzy"
	"sluice/shared/input"
	"sluice/shared/match"
	"sluice/shared/scratch"
	"sluice/shared/text"
)

// matchFlags are the choices of the match command.
type matchFlags struct {
	path    string
	reading fileFlags
	keep    []string
	limit   int
	explain bool
}

func (a *app) matchCommand() *cobra.Command {
	var flags matchFlags
	command := a.command(&cobra.Command{
		Use:   "match DATASET [COLUMN=VALUE]...",
		Short: "Find a record by exact and fuzzy matching, such as an invoice's supplier",
		Example: `  sluice match suppliers vat_id='DE 811 111 111' name='Mueller GmbH'
  sluice match suppliers name='Mueller GmbH' --explain
  sluice match suppliers --file invoices.csv --keep invoice_no --json`,
	}, func(ctx context.Context, args []string) error {
		if err := flags.check(args[1:]); err != nil {
			return err
		}
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		folder, err := scratch.New("")
		if err != nil {
			return err
		}
		a.closers = append(a.closers, folder.Remove)
		matcher := &match.Matcher{Datasets: backend.Datasets(), Dir: folder.Path, OnScan: func(reason error) {
			a.console.Say("Scanning, since %v.", reason)
		}}
		defer matcher.Close()
		request := match.Request{Dataset: args[0], Limit: flags.limit, Explain: flags.explain}
		if flags.path != "" {
			return a.matchFile(ctx, matcher, request, flags)
		}
		return a.matchArguments(ctx, matcher, request, args[1:])
	})
	set := command.Flags()
	set.StringVar(&flags.path, "file", "", "answer a query for each record of this `file`")
	set.StringArrayVar(&flags.keep, "keep", nil, "a `column` of the file to print with the answer, and not use in the query; may be repeated")
	set.StringVar(&flags.reading.sheet, "sheet", "", "the file's worksheet, by `name`")
	set.StringArrayVar(&flags.reading.sets, "set", nil, "a setting for reading the file, as `name=value`; may be repeated")
	set.StringVar(&flags.reading.secrets, "secrets", "", "a secrets `file` with the key for PGP")
	set.IntVar(&flags.limit, "limit", match.DefaultLimit, "the most records in an answer")
	set.BoolVar(&flags.explain, "explain", false, "show each step tried, the normalised values and each column's score")
	return command
}

func (f *matchFlags) check(values []string) error {
	isForFile := len(f.keep)+len(f.reading.sets) > 0 || f.reading.sheet != "" || f.reading.secrets != ""
	switch {
	case f.limit < 1 || f.limit > match.MaxLimit:
		return fault.Settingsf("--limit %d is out of range; use a whole number from 1 to %d", f.limit, match.MaxLimit)
	case f.path == "" && len(values) == 0:
		return fault.Settingsf("the query is missing; write COLUMN=VALUE, or give --file")
	case f.path != "" && len(values) > 0:
		return fault.Settingsf("--file and %q both give a query; keep one", values[0])
	case f.path == "" && isForFile:
		return fault.Settingsf("--keep, --sheet, --set and --secrets are only for --file; remove them")
	default:
		return nil
	}
}

func (a *app) matchArguments(ctx context.Context, matcher *match.Matcher, request match.Request, args []string) error {
	query := match.Query{}
	for _, arg := range args {
		column, value, found := strings.Cut(arg, "=")
		if !found {
			return fault.Settingsf("%q has no value; write COLUMN=VALUE, in quotes if it has spaces", arg)
		}
		if slices.Contains(matcher.DefaultColumns, column) {
			return fault.Settingsf("the query names the column %q twice; keep one", column)
		}
		query[column] = value
		matcher.DefaultColumns = append(matcher.DefaultColumns, column)
	}
	request.Queries = []match.Query{query}
	response, err := matcher.Match(ctx, request)
	if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(response.Answers[0])
	}
	a.view.Answer("", response.Answers[0])
	return nil
}

// fileAnswer is an answer, and the record that it is for.
type fileAnswer struct {
	match.Answer
	Row  int         `json:"row"`
	Kept match.Query `json:"kept,omitempty"`
}

func (a *app) matchFile(ctx context.Context, matcher *match.Matcher, request match.Request, flags matchFlags) error {
	local, err := flags.reading.file(flags.path, "")
	if err != nil {
		return err
	}
	file, err := match.OpenFile(ctx, input.Workspace{Dir: matcher.Dir, Limits: input.CommandLineLimits}, local, flags.keep)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, warning := range file.Warnings {
		a.console.Warn("%s", warning)
	}
	matcher.DefaultColumns = file.Columns
	counts := map[fuzzy.Result]int{}
	err = file.Answer(ctx, matcher, request, func(query match.FileQuery, answer match.Answer) error {
		counts[answer.Result]++
		if a.json {
			return a.out.JSON(fileAnswer{Answer: answer, Row: query.Row, Kept: query.Kept})
		}
		a.view.Answer(strings.TrimSpace(fmt.Sprintf("row %d %s", query.Row, view.DescribeValues(query.Kept)))+": ", answer)
		return a.out.Err()
	})
	unknown, isUnknown := errors.AsType[*dataset.UnknownError](err)
	if isUnknown && unknown.Kind == "column" {
		return fmt.Errorf("%w\nTo copy it into the answers: --keep %s\n"+
			"To match on it as the dataset's column NAME: --set columns.NAME.from=%[2]s", err, unknown.Name)
	}
	if err != nil {
		return err
	}
	if err := a.out.Flush(); err != nil {
		return err
	}
	a.console.Say("%s one, %s many, %s none.", text.Grouped(counts[fuzzy.One]), text.Grouped(counts[fuzzy.Many]), text.Grouped(counts[fuzzy.None]))
	return nil
}
