package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// stateMachine follows infra/apply.asl.json, and calls the real Apply.
type stateMachine struct{ p *process }

type execution struct {
	world   *world
	name    string
	running bool
}

func (m stateMachine) Start(ctx context.Context, name string, input executionInput) error {
	w := m.p.world
	return m.p.call(ctx, machineStart, "", func(_ fault, r *rand.Rand) error {
		if w.executions[name] != nil {
			return nil
		}
		e := &execution{world: w, name: fmt.Sprint("execution ", len(w.executions)), running: true}
		w.executions[name] = e
		w.log("%s started %s", m.p.name, e.name)
		if len(input.Puts) > 1 {
			w.reach("execution had several writers")
		}
		w.spawn(func() { e.run(input) })
		if oneIn(r, 4) {
			delay := upTo(r, 5*time.Second)
			w.spawn(func() {
				time.Sleep(delay)
				w.runCommand("abandon during "+e.name, 0, abandonOf(w.datasetIn(input.Finish.Table.Name)))
			})
		}
		return nil
	})
}

func (m stateMachine) Running(ctx context.Context, name string) (bool, error) {
	return query(ctx, m.p, machineAsk, "", func() (bool, error) {
		e := m.p.world.executions[name]
		return e != nil && e.running, nil
	})
}

func (e *execution) run(input executionInput) {
	for _, tasks := range [][]task{input.Puts, input.Deletes, {input.Finish}} {
		var branches sync.WaitGroup
		for _, t := range tasks {
			branches.Go(func() { e.runBranch(t) })
		}
		branches.Wait()
	}
	e.end("execution succeeded")
}

// runBranch fails the execution once its retries are spent. The calls of other branches that are under way run on.
func (e *execution) runBranch(t task) {
	retries := pick(e.world.random(e.name), 0, 4) // some executions are stopped at their first error
	failures := 0
	for call := 0; !t.Done && e.isRunning(); call++ {
		var next task
		name := fmt.Sprintf("%s span %d of %d call %d", e.name, t.Span, t.Writers, call)
		_, err := e.world.runFunction(name, func(ctx context.Context, p *process, a app) (err error) {
			p.worker = t.Writers > 0
			next, err = a.apply(ctx, t)
			return err
		})
		switch {
		case err == nil:
			t = next
			failures = 0
		case failures == retries:
			e.end("execution failed")
		default:
			time.Sleep(5 * time.Second << failures)
			failures++
		}
	}
}

func (e *execution) isRunning() (running bool) {
	e.world.locked(func() { running = e.running })
	return running
}

func (e *execution) end(event string) {
	e.world.locked(func() {
		if e.running {
			e.running = false
			e.world.reach(event)
			e.world.log("%s: %s", e.name, event)
		}
	})
}
