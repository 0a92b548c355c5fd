package view

import (
	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/ledger"
	"sluice/shared/text"
)

// What is shown unless all is asked for: runs in all, and a run's changes and rows of each kind.
const (
	RunsListed   = 20
	shownOfAKind = 10
)

func (p Printer) Runs(runs []ledger.Summary) {
	columns := []terminal.Column{{Title: "RUN"}, {Title: "STARTED"}, {Title: "STATUS", Colors: StatusColors}, {Title: "ACTION"}}
	for _, title := range []string{"ROWS", "INSERTED", "UPDATED", "DELETED", "REJECTED"} {
		columns = append(columns, terminal.Column{Title: title, Right: true})
	}
	var rows [][]string
	for _, run := range runs {
		rows = append(rows, []string{
			run.ID, terminal.FormatTime(run.Started), string(run.Status), string(run.Action),
			text.Grouped(run.Rows), text.Grouped(run.Inserted), text.Grouped(run.Updated),
			text.Grouped(run.Deleted), text.Grouped(run.Rejected), sourceOf(run),
		})
	}
	p.Out.Table(append(columns, terminal.Column{Title: "FILE"}), rows)
}
