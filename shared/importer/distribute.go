package importer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"sluice/shared/lease"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// workers is how many spans of a plan are written at once. The state machine's MaxConcurrency must not be lower,
// or a capped run would use only part of its cap.
const workers = 8

// Distributor runs the state machine that finishes what does not fit in one call.
type Distributor interface {
	// Start begins the execution of that name, unless it has been begun.
	Start(ctx context.Context, name string, input Execution) error
	// Running reports false for an execution that has ended or was never begun.
	Running(ctx context.Context, name string) (bool, error)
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
	// Span says which changes to write, and Writers how many tasks write at once. The task that finishes has no Writers.
	Span    int  `json:"span"`
	Writers int  `json:"writers"`
	Done    bool `json:"done"`
}

func (s *session) distribute(ctx context.Context, lock *ledger.Lock) error {
	if s.Distributor == nil || lock.Run.Reindex || lock.Run.Remaining() == 0 {
		return nil
	}
	const longestID = 60 // an execution's name has at most 80 characters
	id := lock.Run.ID[max(len(lock.Run.ID)-longestID, 0):]
	finish := Task{Execution: id + "-" + rand.Text()[:12], Table: lock.Run.Table}
	if err := lock.HandOver(ctx, finish.Execution, workers); err != nil {
		return err
	}
	tasks := func(spans []int) []Task {
		tasks := []Task{}
		for _, span := range spans {
			tasks = append(tasks, Task{Execution: finish.Execution, Table: finish.Table, Span: span, Writers: len(spans)})
		}
		return tasks
	}
	s.Log.Info("run handed to the state machine", "job", lock.Run.Job, "dataset", lock.Run.Dataset, "run", lock.Run.ID, "execution", finish.Execution)
	return s.Distributor.Start(ctx, finish.Execution, Execution{tasks(lock.Run.Spans(false)), tasks(lock.Run.Spans(true)), finish})
}

// Apply does as much of a task as fits in the call. A task whose execution has lost its run is done.
func (im *Importer) Apply(ctx context.Context, task Task) (Task, error) {
	_, err := im.within(ctx, func(ctx context.Context, s *session) error {
		do := s.writeTask
		if task.Writers == 0 {
			do = s.finishTask
		}
		err := do(ctx, task)
		if err != nil && !postponed(ctx, err) {
			return err
		}
		task.Done = err == nil || !outOfTime(ctx) || task.Writers == 0
		return nil
	})
	return task, err
}

func (s *session) writeTask(ctx context.Context, task Task) error {
	lock, err := s.Ledger.JoinExecution(ctx, task.Table, task.Execution)
	if err != nil {
		return err
	}
	defer lock.Stop()
	if task.Span < 0 || task.Span >= len(lock.Run.Todo) {
		return fmt.Errorf("run %s has no span %d", lock.Run.ID, task.Span)
	}
	if span := lock.Run.Todo[task.Span]; span.From == span.To {
		return nil
	}
	w, err := s.load(ctx, lock.Run)
	if err == nil {
		err = s.write(ctx, lock, w, task.Span, task.Writers)
	}
	switch {
	case errors.Is(err, errVoid): // the task that finishes records that
		return nil
	case err != nil && ctx.Err() == nil && !errors.Is(err, lease.ErrLost):
		s.stall(ctx, lock, err)
	}
	return err
}

// finishTask takes the run back from its execution, which waits out any worker that the machine gave up on.
func (s *session) finishTask(ctx context.Context, task Task) error {
	return s.holding(ctx, task.Table, func(execution string) bool { return execution == task.Execution }, func(lock *ledger.Lock) error {
		return s.finish(ctx, lock, nil)
	})
}
