package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice/shared/erase"
	"sluice/shared/fault"
	"sluice/shared/text"
)

func (a *app) purgeCommand() *cobra.Command {
	var yes bool
	command := a.command(&cobra.Command{
		Use:   "purge DATASET",
		Short: "Remove a dataset's kept files, old values and samples; its table and run counts stay",
		Example: `  sluice import leavers.csv --dataset staff --action delete
  sluice purge staff --yes`,
	}, func(ctx context.Context, args []string) error {
		eraser, scope, err := a.eraser(ctx, args[0])
		if err != nil {
			return err
		}
		a.console.Say("This removes %s, and the plans, rejected rows, samples and messages of %s. Those runs can then no longer be undone.",
			text.Count(scope.Files, "kept file"), text.Count(scope.Runs, "run"))
		if len(scope.SharedWith) > 0 {
			a.console.Say("Some of the files also fed %s, whose copies go too. Their tables and plans stay.", text.List(scope.SharedWith))
		}
		if scope.LargeFiles > 0 {
			a.console.Say("Its listings have stored %s. Any that no record points to goes too.", text.Count(scope.LargeFiles, "large file"))
		}
		a.console.Say("The table stays. So do its point-in-time recovery, backups, logs, alerts already sent and the files at the source.")
		a.sayOldContentStays(scope)
		if err := a.confirm(ctx, yes, scope.Dataset); err != nil {
			return err
		}
		scope, err = eraser.Purge(ctx, scope.Dataset)
		if err != nil {
			return err
		}
		return a.done(scope, "Purged the dataset %q.", scope.Dataset)
	})
	command.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return command
}

func (a *app) dropCommand() *cobra.Command {
	var yes bool
	command := a.command(&cobra.Command{
		Use:     "drop DATASET",
		Short:   "Remove a dataset, its history and the table that Sluice made for it",
		Example: `  sluice drop trial --yes`,
	}, func(ctx context.Context, args []string) error {
		eraser, scope, err := a.eraser(ctx, args[0])
		if err != nil {
			return err
		}
		if err := eraser.CheckNotFed(ctx, scope); err != nil {
			return err
		}
		table := fmt.Sprintf("Its table goes too, with %s.", text.Count(scope.Rows, "row"))
		if scope.UserTable != "" {
			table = fmt.Sprintf("Your own table %s stays as it is.", scope.UserTable)
		}
		a.console.Say("This removes the dataset with its %s and %s. %s", text.Count(scope.Runs, "run"), text.Count(scope.Files, "kept file"), table)
		if len(scope.SharedWith) > 0 {
			a.console.Say("The files that also fed %s stay.", text.List(scope.SharedWith))
		}
		if scope.LargeFiles > 0 {
			a.console.Say("It also removes the %s that its listings have stored.", text.Count(scope.LargeFiles, "large file"))
		}
		a.sayOldContentStays(scope)
		if err := a.confirm(ctx, yes, scope.Dataset); err != nil {
			return err
		}
		scope, err = eraser.Drop(ctx, scope.Dataset)
		if err != nil {
			return err
		}
		return a.done(scope, "Dropped the dataset %q.", scope.Dataset)
	})
	command.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return command
}

func (a *app) sayOldContentStays(scope erase.Scope) {
	if scope.OldLargeFiles > 0 {
		a.console.Say("This leaves %s that the first release stored directly under content/, which any listing may share. "+
			"If you must delete this dataset's by hand, note its content_url values first, with history or export.",
			text.Count(scope.OldLargeFiles, "large file"))
	}
}

func (a *app) eraser(ctx context.Context, dataset string) (erase.Eraser, erase.Scope, error) {
	backend, err := a.backend(ctx, false)
	if err != nil {
		return erase.Eraser{}, erase.Scope{}, err
	}
	eraser := erase.Eraser{Runner: backend.Runner, Jobs: backend.Jobs}
	scope, err := eraser.Scope(ctx, dataset)
	return eraser, scope, err
}

// confirm returns nil if --yes was given, or the person at the terminal agrees.
func (a *app) confirm(ctx context.Context, yes bool, dataset string) error {
	if yes {
		return nil
	}
	if !a.console.IsTerminal || !term.IsTerminal(int(os.Stdin.Fd())) {
		return fault.Settingsf("nothing was removed, as there is no terminal to ask for confirmation; add --yes")
	}
	a.console.Say("This cannot be undone. Continue with %q in %s? [y/N]", dataset, a.storeName())
	answers := make(chan string, 1)
	go func() { // so that Ctrl-C ends the wait
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was removed")
		}
		return nil
	}
}
