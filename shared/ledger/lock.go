package ledger

import (
	"context"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/lease"
	"sluice/shared/store"
)

// TableState says who may write to a table, and what must be finished first.
// It exists only while there is something to say.
type TableState struct {
	Holder string `json:"holder,omitempty"`
	// Execution is the state machine execution that has the run.
	Execution string `json:"execution,omitempty"`
	// Draining means that the workers of an earlier execution may still be writing.
	Draining bool `json:"draining,omitempty"`
	// Run is the active run. Setting it is the run's commit point, and it is cleared last.
	Run *Run `json:"run,omitempty"`
}

// Lock is the right to write to one table. One goroutine uses it at a time.
type Lock struct {
	*Lease
	TableState
	cell *cell[TableState]
	owns func(TableState) bool
}

func (l *Ledger) tableCell(table store.TableName) *cell[TableState] {
	if table.External {
		return cellAt[TableState](l, tables, "external#"+table.Name)
	}
	return cellAt[TableState](l, tables, table.Name)
}

// Contest says how to go about a lock that others have.
type Contest struct {
	// Running reports whether an execution is to be left to its work.
	Running func(ctx context.Context, execution string) (bool, error)
	// Waiting is called before a wait.
	Waiting func()
}

// LockTable takes the table, if need be from a dead writer, or returns ErrBusy.
func (h *Holder) LockTable(ctx context.Context, table store.TableName, contest Contest) (*Lock, error) {
	lock := &Lock{Lease: h.Lease, cell: h.ledger.tableCell(table), owns: func(s TableState) bool { return s.Holder == h.id }}
	var err error
	lock.TableState, err = lock.cell.update(ctx, func(state *TableState) error {
		if err := h.outwait(ctx, state.Holder, contest.Waiting); err != nil {
			return err
		}
		if state.Execution != "" {
			if running, err := contest.Running(ctx, state.Execution); err != nil {
				return err
			} else if running {
				return lease.ErrBusy
			}
			state.Execution, state.Draining = "", true
		}
		state.Holder = h.id
		return nil
	})
	if err != nil || !lock.Draining {
		return lock, err
	}
	contest.Waiting()
	if err := backoff.Sleep(ctx, h.ledger.Timing.Takeover()); err != nil {
		return nil, err
	}
	return lock, lock.edit(ctx, func(state *TableState) error { state.Draining = false; return nil })
}

// JoinExecution gives a worker its execution's lock, or returns ErrLost. The worker must stop the lease.
func (l *Ledger) JoinExecution(ctx context.Context, table store.TableName, execution string) (*Lock, error) {
	lock := &Lock{cell: l.tableCell(table), owns: func(s TableState) bool { return execution != "" && s.Execution == execution }}
	confirm := func(ctx context.Context) (time.Time, TableState, error) {
		since := time.Now()
		state, err := l.tableCell(table).load(ctx)
		if err == nil && !lock.owns(state) {
			err = lease.ErrLost
		}
		return since, state, err
	}
	since, state, err := confirm(ctx)
	if err != nil {
		return nil, err
	}
	lock.TableState = state
	lock.Lease = l.keep(ctx, since, func(ctx context.Context) (time.Time, error) {
		since, _, err := confirm(ctx)
		return since, err
	})
	return lock, nil
}

// edit changes the state only while the lock is still held, which fences a writer that has been replaced.
func (l *Lock) edit(ctx context.Context, edit func(*TableState) error) error {
	state, err := l.cell.update(ctx, func(state *TableState) error {
		if !l.owns(*state) {
			return lease.ErrLost
		}
		return edit(state)
	})
	if err == nil {
		l.TableState = state
	}
	return err
}

// Commit makes the run the table's active run. From here on it is finished by whoever comes next.
func (l *Lock) Commit(ctx context.Context, run Run) error {
	return l.edit(ctx, func(state *TableState) error { state.Run = &run; return nil })
}

// UpdateRun changes the active run. The edit may be applied twice.
func (l *Lock) UpdateRun(ctx context.Context, edit func(*Run)) error {
	return l.edit(ctx, func(state *TableState) error { edit(state.Run); return nil })
}

// HandOver gives the active run to an execution, its remaining work cut into at most that many spans of each kind.
func (l *Lock) HandOver(ctx context.Context, execution string, workers int) error {
	return l.edit(ctx, func(state *TableState) error {
		state.Execution = execution
		state.Run.spread(workers)
		return nil
	})
}

// Clear drops the active run, which has been recorded, and keeps the lock.
func (l *Lock) Clear(ctx context.Context) error {
	return l.edit(ctx, func(state *TableState) error { state.Run = nil; return nil })
}

// Release gives the table up. An active run stays for the next holder.
func (l *Lock) Release(ctx context.Context) error {
	return l.edit(ctx, func(state *TableState) error {
		if state.Holder = ""; state.Run == nil {
			return errRemove
		}
		return nil
	})
}

// ActiveTables returns the state of each table that has an active run.
func (l *Ledger) ActiveTables(ctx context.Context) ([]TableState, error) {
	var active []TableState
	for state, err := range list[TableState](ctx, l, tables, false) {
		if err != nil {
			return nil, err
		}
		if state.Run != nil {
			active = append(active, state)
		}
	}
	return active, nil
}
