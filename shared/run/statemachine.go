package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"sluice/shared/budget"
	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// StateMachine finishes the runs that do not fit in one call.
type StateMachine interface {
	ledger.Executions
	// Start begins the execution of that name, unless it has been begun.
	Start(ctx context.Context, name string, input Execution) error
}

// Execution is the state machine's input, whose size does not depend on the plan's. The machine gives each task to
// Apply, and the answer back to Apply until it is Done: the puts side by side, then the deletes, then Finish.
type Execution struct {
	Puts    []Task `json:"puts"`
	Deletes []Task `json:"deletes"`
	Finish  Task   `json:"finish"`
}

// Task is one worker's share of an execution.
type Task struct {
	Execution string          `json:"execution"`
	Table     store.TableName `json:"table"`
	// Span says which changes to write, and Writers how many tasks write at once.
	Span    int  `json:"span"`
	Writers int  `json:"writers"`
	Done    bool `json:"done"`
}

// isFinish tells the execution's last task, which writes nothing, from the others.
func (t Task) isFinish() bool { return t.Writers == 0 }

// handOver gives the rest of the active run to a new execution.
func handOver(ctx context.Context, r *Runner, lock *ledger.TableLock) error {
	if r.StateMachine == nil || lock.Run.Reindex || lock.Run.Remaining() == 0 {
		return nil
	}
	const longestID = 60 // an execution's name has at most 80 characters
	name := lock.Run.ID[max(len(lock.Run.ID)-longestID, 0):] + "-" + rand.Text()[:12]
	if err := lock.HandOver(ctx, name, workersFor(lock.Run)); err != nil {
		return err
	}
	run := lock.Run
	tasksFor := func(spans []int) []Task {
		tasks := []Task{}
		for _, span := range spans {
			tasks = append(tasks, Task{Execution: name, Table: run.Table, Span: span, Writers: len(spans)})
		}
		return tasks
	}
	puts, deletes := run.OpenSpans()
	r.Log.Info("run handed to the state machine", "job", run.Job, "dataset", run.Dataset, "run", run.ID, "execution", name)
	return r.StateMachine.Start(ctx, name, Execution{
		Puts:    tasksFor(puts),
		Deletes: tasksFor(deletes),
		Finish:  Task{Execution: name, Table: run.Table},
	})
}

// Apply does as much of a task as fits in the call. A task whose execution has lost its run is done.
func (r *Runner) Apply(ctx context.Context, task Task) (Task, error) {
	_, err := r.Do(ctx, false, func(ctx context.Context, s *Session) error {
		var err error
		if task.isFinish() {
			err = finishExecution(ctx, s, task)
		} else {
			err = writeSpan(ctx, r, task)
		}
		if err != nil && !isPostponed(ctx, err) {
			return err
		}
		task.Done = err == nil || !budget.OutOfTime(ctx) || task.isFinish()
		return nil
	})
	return task, err
}

func writeSpan(ctx context.Context, r *Runner, task Task) error {
	lock, err := r.Ledger.JoinExecution(ctx, task.Table, task.Execution)
	if err != nil {
		return err
	}
	defer lock.Lease.Stop()
	if task.Span < 0 || task.Span >= len(lock.Run.Todo) {
		return fmt.Errorf("run %s has no span %d", lock.Run.ID, task.Span)
	}
	if lock.Run.Todo[task.Span].Len() == 0 {
		return nil
	}
	applier := tableApplier{store: r.Store, ledger: r.Ledger, progress: r.Progress}
	opened, err := applier.open(ctx, lock.Run, nil)
	if err == nil {
		err = applier.write(ctx, lock, opened, task.Span, task.Writers)
	}
	if errors.Is(err, errTableRecreated) {
		return nil // the task that finishes records that
	}
	err = lock.Run.MaskError(err)
	if err != nil && ctx.Err() == nil && !errors.Is(err, lease.ErrLost) {
		stall(ctx, r, lock, err)
	}
	return err
}

// finishExecution takes the run back from its execution, which waits for any worker that the machine gave up on.
func finishExecution(ctx context.Context, s *Session, task Task) error {
	isOwn := func(execution string) bool { return execution == task.Execution }
	return s.withTableLock(ctx, task.Table, isOwn, func(lock *ledger.TableLock) error { return finish(ctx, s, lock, nil) })
}
