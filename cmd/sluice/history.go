package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/dataset"
	"sluice/shared/ledger"
)

func (a *app) historyCommands() []*cobra.Command {
	return []*cobra.Command{a.runsCommand(), a.showCommand(), a.historyCommand(), a.reportCommand()}
}

// historyLine is a change of a record as --json prints it.
type historyLine struct {
	Run    string        `json:"run"`
	When   time.Time     `json:"when"`
	File   string        `json:"file"`
	Sheet  string        `json:"sheet,omitempty"`
	Action ledger.Action `json:"action"`
	Undoes string        `json:"undoes,omitempty"`
	By     string        `json:"by"`
	Reason string        `json:"reason,omitempty"`
	dataset.Change
	// Doubt says why the change may not have been written.
	Doubt string `json:"doubt,omitempty"`
}

func (a *app) historyCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "history DATASET KEY...",
		Short: "List the changes of one record, the newest first",
		Example: `  sluice history suppliers 1001
  sluice history lines PO-7731 20 --json | jq 'select(.before.price != .after.price)'`,
	}, func(ctx context.Context, args []string) error {
		backend, opened, err := a.openDataset(ctx, args[0])
		if err != nil {
			return err
		}
		history, err := backend.Datasets().History(ctx, opened, args[1:])
		if err != nil {
			return err
		}
		for _, change := range history.Changes {
			if a.json {
				_ = a.out.JSON(historyLineOf(change))
			} else {
				a.view.RecordChange(change)
			}
		}
		_ = a.out.Flush()
		a.sayHowFarBack(history)
		return nil
	})
}

func historyLineOf(c dataset.RecordChange) historyLine {
	return historyLine{
		Run:    c.Run.ID,
		When:   c.When(),
		File:   c.Run.File,
		Sheet:  c.Run.Sheet,
		Action: c.Run.Action,
		Undoes: c.Run.Undoes,
		By:     c.Run.By,
		Reason: c.Run.Reason,
		Change: dataset.ChangeOf(c.Change),
		Doubt:  c.Doubt(),
	}
}

func (a *app) sayHowFarBack(history dataset.History) {
	if len(history.Changes) == 0 {
		a.console.Say("No change of the key %q was found.", history.Key)
	}
	switch {
	case history.Expired != nil:
		a.console.Say("This goes back to %s: the changes of run %s and those before it are no longer kept, as they have expired or were purged.",
			terminal.FormatTime(history.Expired.Ended), history.Expired.ID)
	case history.Oldest != nil:
		a.console.Say("This goes back to the dataset's first import, run %s of %s.", history.Oldest.ID, terminal.FormatTime(history.Oldest.Started))
	}
}
