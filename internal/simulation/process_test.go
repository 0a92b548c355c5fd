package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/store"
)

var (
	errDead   = errors.New("the process is dead")
	errDenied = errors.New("access denied")

	// noDeadline is the context of an effect, which no longer depends on its caller.
	noDeadline = context.Background()
)

// process is one call of a function, or one command. All that it does to the world goes through call.
type process struct {
	world   *world
	name    string
	started time.Time
	cancel  context.CancelFunc

	dead, ended bool
	frozenUntil time.Time
	// calls counts its calls by step and subject.
	calls map[string]int
	// jobs holds the version of each job that it last read, and listings what it last saw in each folder.
	jobs     map[string]*jobFile
	listings map[string][]*file
	// markedJobs are those whose state it has written, from when on its trigger must not be forgotten.
	markedJobs []string
	// given is the file of an import by hand, and forced means --force.
	given  *file
	forced bool
	// decision is that of approve or reject.
	decision decision
	// worker marks a call that writes for an execution, and abandons the command of that name.
	worker, abandons bool
}

// work is what a process is started for.
type work func(context.Context, *process, app) error

func (w *world) newProcess(name string, cancel context.CancelFunc) *process {
	return &process{
		world:    w,
		name:     name,
		started:  time.Now(),
		cancel:   cancel,
		calls:    map[string]int{},
		jobs:     map[string]*jobFile{},
		listings: map[string][]*file{},
	}
}

// runFunction does the work as Lambda would, which kills it at its deadline.
func (w *world) runFunction(name string, do work) (*process, error) {
	var timeout time.Duration
	w.locked(func() { timeout = pick(w.random(name), w.faults.timeouts...) })
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	p := w.newProcess(name, cancel)
	// It dies just before its context ends, since timers of one instant fire in any order.
	killer := time.AfterFunc(timeout-time.Nanosecond, func() {
		w.locked(func() {
			if !p.dead {
				p.dead = true
				p.record("killed at its deadline")
			}
		})
	})
	defer killer.Stop()
	return p, p.run(ctx, newApp(p, false), do)
}

// runCommand does the work as the command line would, where a person may press Ctrl-C.
func (w *world) runCommand(name string, interruptAfter time.Duration, do work) {
	ctx, cancel := context.WithCancel(context.Background())
	p := w.newProcess(name, cancel)
	if interruptAfter > 0 {
		interrupt := time.AfterFunc(interruptAfter, func() {
			w.locked(func() { p.record("interrupted") })
			cancel()
		})
		defer interrupt.Stop()
	}
	_ = p.run(ctx, newApp(p, true), do) // the checks judge what it did, not what it said
}

func (p *process) run(ctx context.Context, a app, do work) error {
	defer p.cancel()
	err := do(ctx, p, a)
	p.world.locked(func() {
		p.ended = true
		if p.dead {
			err = errDead
		} else if err != nil {
			p.world.log("%s ended: %v", p.name, err)
		}
	})
	return err
}

// record logs an event, and counts it as reached.
func (p *process) record(event string) {
	p.world.reach(event)
	p.world.log("%s: %s", p.name, event)
}

// query is call for an effect that has an answer, and that no fault alters.
func query[T any](ctx context.Context, p *process, s step, subject string, effect func() (T, error)) (T, error) {
	var answer, zero T
	err := p.call(ctx, s, subject, func(fault, *rand.Rand) (err error) {
		answer, err = effect()
		return err
	})
	if err != nil {
		return zero, err
	}
	return answer, nil
}

// call takes some time and has its effect, unless a fault comes between. The effect holds the world's lock.
func (p *process) call(ctx context.Context, s step, subject string, effect func(fault, *rand.Rand) error) error {
	w := p.world
	f, r := p.drawFault(s, subject)
	latency := upTo(r, 30*time.Millisecond)
	if f == slow {
		latency = upTo(r, 12*time.Second)
		p.recordFault(f, s) // it counts even if the caller gives up waiting
	}
	if err := p.sleep(ctx, latency); err != nil {
		return err
	}
	if f != slow {
		p.recordFault(f, s)
	}
	takeEffect := func() (err error) {
		w.locked(func() {
			err = effect(f, r)
			w.mayCheckMatches(r, s)
			w.mayCheckFind(r, s)
			if w.verbose {
				w.log("%s: %s %s: %v", p.name, s, subject, err)
			}
		})
		return err
	}

	switch f {
	case crashBefore:
		return p.crash()
	case freezeBefore:
		if err := p.freeze(ctx, r); err != nil {
			return err
		}
	case serverError:
		return store.ErrUnavailable
	case denied:
		return errDenied
	case landsLate:
		delay := upTo(r, 5*time.Second)
		if s.writesRows() {
			deadline, _ := ctx.Deadline()
			delay = upTo(r, time.Until(deadline)+w.ledger.Timing.Margin)
		}
		w.spawn(func() {
			time.Sleep(delay)
			_ = takeEffect()
		})
		return store.ErrUnanswered
	case resent:
		_ = takeEffect()
		if err := p.sleep(ctx, upTo(r, 3*time.Second)); err != nil {
			return err
		}
	}
	err := takeEffect()
	switch f {
	case crashAfter:
		return p.crash()
	case freezeAfter:
		// The answer was on its way, so the process has it when it wakes, however late.
		return errors.Join(err, p.freeze(context.WithoutCancel(ctx), r))
	case lostAnswer:
		return store.ErrUnanswered
	}
	return err
}

// drawFault counts a call, and returns its fault and its source of randomness.
func (p *process) drawFault(s step, subject string) (f fault, r *rand.Rand) {
	p.world.locked(func() {
		call := string(s) + " " + subject
		p.calls[call]++
		r = p.world.random(fmt.Sprint(p.name, call, p.calls[call]))
		f = p.world.faults.draw(r, s)
	})
	return f, r
}

func (p *process) recordFault(f fault, s step) {
	if f == none {
		return
	}
	p.world.locked(func() {
		p.record(faultAt(f, s))
		if f == p.world.faults.once[s] {
			delete(p.world.faults.once, s)
		}
	})
}

// sleep lets time pass, and more while the process is frozen. It fails if the call may no longer take effect.
func (p *process) sleep(ctx context.Context, duration time.Duration) error {
	_ = backoff.Sleep(ctx, duration)
	for {
		var dead bool
		var frozen time.Duration
		p.world.locked(func() {
			dead = p.dead
			frozen = time.Until(p.frozenUntil)
		})
		switch {
		case dead:
			return errDead
		case frozen <= 0:
			return ctx.Err()
		}
		time.Sleep(frozen + duration) // calls that waited together wake one by one
	}
}

func (p *process) crash() error {
	p.world.locked(func() { p.dead = true })
	p.cancel()
	return errDead
}

// mayKillSoon kills the process within seconds, now and then, for work too seldom done to meet enough other faults.
func (p *process) mayKillSoon() {
	w := p.world
	r := w.random("kill " + p.name)
	if !oneIn(r, 3) {
		return
	}
	w.spawn(func() {
		time.Sleep(upTo(r, 2*time.Second))
		var spared bool
		w.locked(func() { spared = w.draining || p.ended })
		if !spared {
			_ = p.crash()
		}
	})
}

// freeze stops all of the process. If it is writing, another may come at once to wait for its table.
func (p *process) freeze(ctx context.Context, r *rand.Rand) error {
	w := p.world
	w.locked(func() {
		p.frozenUntil = time.Now().Add(upTo(r, pick(r, 8*time.Second, 30*time.Second, 150*time.Second)))
		for _, d := range w.datasets {
			if d.active != nil && d.lockHolder == p && oneIn(r, 2) {
				name := fmt.Sprintf("command (resume %s) %d", d.name, r.Uint32())
				w.spawn(func() { w.runCommand(name, 0, resumeOf(d.name)) })
			}
		}
	})
	return p.sleep(ctx, 0)
}
