package ledger

import (
	"context"

	"sluice/shared/document"
)

// SetWriteCap changes the cap of a run if it is still active. It needs no lock, since the cap changes no outcome.
func (l *Ledger) SetWriteCap(ctx context.Context, run *Run, units int) error {
	_, err := l.tableDocument(run.Table).Update(ctx, func(state *TableState) error {
		if state.Run == nil || state.Run.ID != run.ID {
			return document.ErrUnchanged
		}
		state.Run.MaxWriteUnits = units
		return nil
	})
	return err
}
