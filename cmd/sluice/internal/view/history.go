package view

import (
	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/dataset"
)

func (p Printer) RecordChange(c dataset.RecordChange) {
	what := sourceOf(c.Run)
	if c.Run.Undoes != "" {
		what = "rollback of " + c.Run.Undoes + " (" + what + ")"
	}
	if c.Run.By != "" {
		what += ", by " + c.Run.By
	}
	if c.Run.Reason != "" {
		what += ": " + c.Run.Reason
	}
	p.Out.Line("%s  %s  %s", c.Run.ID, terminal.FormatTime(c.When()), what)
	p.Out.Line("  %s", changeText(c.Change))
	if c.Doubt() != "" {
		p.Out.Line("  This may not have been written: %s.", c.Doubt())
	}
}
