package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"sluice/shared/backoff"
)

// runSchedule ticks each minute, though now and then it misses a tick or doubles one.
func (w *world) runSchedule(ctx context.Context) {
	r := w.random("schedule")
	for minute := 1; backoff.Sleep(ctx, time.Minute) == nil; minute++ {
		at := time.Now()
		for tick := range pick(r, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2) {
			w.spawn(func() { _, _ = w.runFunction(fmt.Sprintf("tick %d.%d", minute, tick), w.tickAt(at)) })
		}
	}
}

func (w *world) tickAt(at time.Time) work {
	return func(ctx context.Context, p *process, a app) error {
		return a.tick(ctx, at, func(ctx context.Context, jobName, dataset string) error {
			return p.call(ctx, functionCall, jobName+dataset, func(fault, *rand.Rand) error {
				if dataset == "" {
					w.invokePoll(p.name+" poll "+jobName, jobName)
				} else {
					w.invokeAsync(p.name+" resume "+dataset, nil, resumeOf(dataset))
				}
				return nil
			})
		})
	}
}

func (w *world) invokePoll(name, jobName string) {
	w.invokeAsync(name, []string{jobName}, passOf(jobName))
}

func (w *world) invokeUpload(name string, f *file) {
	var watchers []string
	for _, j := range w.jobs {
		if j.takes(f) {
			watchers = append(watchers, j.name)
		}
	}
	w.invokeAsync(name, watchers, func(ctx context.Context, p *process, a app) error {
		err := a.uploaded(ctx, f.Path)
		w.locked(func() {
			if err == nil && !p.dead {
				f.eventTaken = true
			}
			w.checkEventsRemembered()
		})
		return err
	})
}

// invokeAsync invokes a function, and again after an error as Lambda does. Its retries may run out at any time
// once it has marked the jobs that it is for, so that it is the ledger that must remember the work.
func (w *world) invokeAsync(name string, jobNames []string, do work) {
	r := w.random(name)
	w.spawn(func() {
		time.Sleep(upTo(r, pick(r, 50*time.Millisecond, 3*time.Second)))
		unmarked := map[string]bool{}
		for _, jobName := range jobNames {
			unmarked[jobName] = true
		}
		for attempt := 0; ; attempt++ {
			p, err := w.runFunction(fmt.Sprint(name, " try ", attempt), do)
			var mayGiveUp bool
			w.locked(func() {
				for _, jobName := range p.markedJobs {
					delete(unmarked, jobName)
				}
				allMarked := len(jobNames) > 0 && len(unmarked) == 0
				mayGiveUp = allMarked || w.sftp || w.violation != ""
			})
			if err == nil || mayGiveUp && !oneIn(r, 3) {
				return
			}
			time.Sleep(time.Minute)
		}
	})
}
