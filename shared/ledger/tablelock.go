package ledger

import (
	"context"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/document"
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

// TableLock is the right to write to one table. One goroutine uses it at a time.
type TableLock struct {
	Lease *lease.Lease
	// Run is the active run, if there is one, as the lock last read or wrote it.
	Run *Run

	document *document.Document[TableState]
	isHeld   func(TableState) bool
}

func (l *Ledger) tableDocument(table store.TableName) *document.Document[TableState] {
	if table.External {
		return documentAt[TableState](l, tablePartition, "external#"+table.Name)
	}
	return documentAt[TableState](l, tablePartition, table.Name)
}

// LockOptions say how to go about a lock that others have.
type LockOptions struct {
	// IsRunning reports whether an execution is to be left to its work.
	IsRunning func(ctx context.Context, execution string) (bool, error)
	// OnWait is called before a wait.
	OnWait func()
}

// LockTable takes the table, if need be from a dead writer, or returns lease.ErrBusy.
func (l *Ledger) LockTable(ctx context.Context, holder *lease.Holder, table store.TableName, options LockOptions) (*TableLock, error) {
	lock := &TableLock{
		Lease:    holder.Lease,
		document: l.tableDocument(table),
		isHeld:   func(state TableState) bool { return state.Holder == holder.ID },
	}
	state, err := lock.document.Update(ctx, func(state *TableState) error {
		if state.Holder != holder.ID {
			if err := l.Holders().WaitForExpiry(ctx, state.Holder, options.OnWait); err != nil {
				return err
			}
		}
		state.Holder = holder.ID
		return takeFromExecution(ctx, state, options)
	})
	if err != nil {
		return nil, err
	}
	lock.Run = state.Run
	if !state.Draining {
		return lock, nil
	}
	options.OnWait()
	if err := backoff.Sleep(ctx, l.Timing.Takeover()); err != nil {
		return nil, err
	}
	return lock, lock.edit(ctx, func(state *TableState) { state.Draining = false })
}

func takeFromExecution(ctx context.Context, state *TableState, options LockOptions) error {
	if state.Execution == "" {
		return nil
	}
	running, err := options.IsRunning(ctx, state.Execution)
	if err != nil {
		return err
	}
	if running {
		return lease.ErrBusy
	}
	state.Execution = ""
	state.Draining = true
	return nil
}

// JoinExecution gives a worker its execution's lock, or returns lease.ErrLost. The worker must stop the lease.
func (l *Ledger) JoinExecution(ctx context.Context, table store.TableName, execution string) (*TableLock, error) {
	lock := &TableLock{
		document: l.tableDocument(table),
		isHeld:   func(state TableState) bool { return execution != "" && state.Execution == execution },
	}
	load := func(ctx context.Context) (TableState, error) {
		state, err := l.tableDocument(table).Load(ctx)
		if err == nil && !lock.isHeld(state) {
			err = lease.ErrLost
		}
		return state, err
	}
	confirmed := time.Now()
	state, err := load(ctx)
	if err != nil {
		return nil, err
	}
	lock.Run = state.Run
	lock.Lease = lease.Start(ctx, l.Timing, confirmed, func(ctx context.Context) (time.Time, error) {
		asked := time.Now()
		_, err := load(ctx)
		return asked, err
	})
	return lock, nil
}

// edit changes the state only while the lock is still held, which fences a writer that has been replaced.
func (l *TableLock) edit(ctx context.Context, edit func(*TableState)) error {
	state, err := l.document.Update(ctx, func(state *TableState) error {
		if !l.isHeld(*state) {
			return lease.ErrLost
		}
		edit(state)
		if state.Holder == "" && state.Run == nil {
			return document.ErrRemove
		}
		return nil
	})
	if err == nil {
		l.Run = state.Run
	}
	return err
}

// Commit makes the run the table's active run. From here on it is finished by whoever comes next.
func (l *TableLock) Commit(ctx context.Context, run Run) error {
	return l.edit(ctx, func(state *TableState) { state.Run = &run })
}

// UpdateRun changes the active run. The edit may be applied twice.
func (l *TableLock) UpdateRun(ctx context.Context, edit func(*Run)) error {
	return l.edit(ctx, func(state *TableState) { edit(state.Run) })
}

// HandOver gives the active run to an execution, its remaining work cut into at most that many spans of each kind.
func (l *TableLock) HandOver(ctx context.Context, execution string, workers int) error {
	return l.edit(ctx, func(state *TableState) {
		state.Execution = execution
		state.Run.splitSpans(workers)
	})
}

// ClearRun drops the active run, which has been recorded, and keeps the lock.
func (l *TableLock) ClearRun(ctx context.Context) error {
	return l.edit(ctx, func(state *TableState) { state.Run = nil })
}

// Release gives the table up. An active run stays for the next holder.
func (l *TableLock) Release(ctx context.Context) error {
	return l.edit(ctx, func(state *TableState) { state.Holder = "" })
}

// ActiveTables returns the state of each table that has an active run.
func (l *Ledger) ActiveTables(ctx context.Context) ([]TableState, error) {
	tables, err := document.All[TableState](ctx, l.Entries, tablePartition)
	var active []TableState
	for _, state := range tables {
		if state.Run != nil {
			active = append(active, state)
		}
	}
	return active, err
}

// Executions are those of the state machine.
type Executions interface {
	// Running reports false for an execution that has ended or was never begun.
	Running(ctx context.Context, name string) (bool, error)
}

// SeemsAttended reports whether a process or an execution is working on the table's run. It is only a hint.
func (l *Ledger) SeemsAttended(ctx context.Context, state TableState, executions Executions) (bool, error) {
	alive, err := l.Holders().SeemsAlive(ctx, state.Holder)
	if err != nil || alive || state.Execution == "" || executions == nil {
		return alive, err
	}
	return executions.Running(ctx, state.Execution)
}
