package simulation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/zeebo/xxh3"

	"sluice/shared/backoff"
	"sluice/shared/importer"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

var (
	errDead   = errors.New("the process is dead")
	errDenied = errors.New("access denied")
)

// process is one call of a function, or one command. All that it does to the world goes through call.
type process struct {
	*world
	name   string
	cancel context.CancelFunc

	dead bool
	// thaw is when a frozen process goes on.
	thaw  time.Time
	calls map[string]int
	// listing is what it last saw on the server.
	listing []*file
	// markedJob means that it has written to the job's state, from when on its trigger must not be forgotten.
	markedJob bool
	// given and forced describe the command's file.
	given  *file
	forced bool
	// worker marks a call that writes for an execution, and abandons that command.
	worker, abandons bool
}

// work is what a process is started for.
type work func(context.Context, *process, *importer.Importer) error

// function does the work as Lambda would, which kills it at its deadline.
func (w *world) function(name string, do work) (*process, error) {
	var timeout time.Duration
	w.locked(func() { timeout = pick(w.luck(name), w.weather.timeouts...) })
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	p := &process{world: w, name: name, cancel: cancel}
	killer := time.AfterFunc(timeout, func() {
		w.locked(func() {
			if !p.dead {
				p.dead = true
				p.tell("killed at its deadline")
			}
		})
	})
	defer killer.Stop()
	return p, p.run(ctx, false, do)
}

// command does the work as the command line would, where a person may press Ctrl-C.
func (w *world) command(name string, interruptAfter time.Duration, do work) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{world: w, name: name, cancel: cancel}
	if interruptAfter > 0 {
		defer time.AfterFunc(interruptAfter, func() { w.locked(func() { p.tell("interrupted") }); cancel() }).Stop()
	}
	_ = p.run(ctx, true, do) // the checks judge what it did, not what it said
}

func (p *process) run(ctx context.Context, patient bool, do work) error {
	defer p.cancel()
	p.calls = map[string]int{}
	kept := store.Store{Entries: entries{p}, Blobs: blobs{p}, Tables: tables{p}}
	im := &importer.Importer{
		Store: kept, Ledger: ledger.New(kept.Entries), Jobs: jobs{p}, Connect: p.connect, Distributor: machine{p}, Observer: observer{p},
		Limits: importer.FunctionLimits, Log: slog.New(slog.DiscardHandler), TempDir: p.dir, Patient: patient,
	}
	im.Ledger.Jitter = func(longest time.Duration) time.Duration { return longest / 2 }
	err := do(ctx, p, im)
	p.locked(func() {
		if p.dead {
			err = errDead
		} else if err != nil {
			p.log("%s ended: %v", p.name, err)
		}
	})
	return err
}

func (p *process) tell(event string) {
	p.reach(event)
	p.log("%s: %s", p.name, event)
}

// luck depends on what is asked and not on who asks first, so that a seed repeats however goroutines are scheduled.
func (w *world) luck(about string) *rand.Rand {
	return rand.New(rand.NewPCG(w.seed, xxh3.HashString(about)))
}

// call takes some time and has its effect, unless a fault comes between. The effect holds the world's lock.
func (p *process) call(ctx context.Context, s step, subject string, effect func(fault, *rand.Rand) error) error {
	var r *rand.Rand
	var f fault
	p.locked(func() {
		about := string(s) + " " + subject
		p.calls[about]++
		r = p.luck(fmt.Sprint(p.name, about, p.calls[about]))
		f = p.weather.draw(r, s)
	})
	latency := upTo(r, 30*time.Millisecond)
	if f == slow {
		latency = upTo(r, 12*time.Second)
	}
	if err := p.pause(ctx, latency); err != nil {
		return err
	}
	if f != none {
		p.locked(func() {
			if p.tell(fmt.Sprint(f, " at ", s)); f == p.weather.ambushes[s] {
				delete(p.weather.ambushes, s)
			}
		})
	}
	land := func() (err error) {
		p.locked(func() {
			if err = effect(f, r); p.verbose {
				p.log("%s: %s %s: %v", p.name, s, subject, err)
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
		if deadline, _ := ctx.Deadline(); s.writesRows() {
			delay = upTo(r, time.Until(deadline)+p.ledger.Timing.Margin)
		}
		p.spawn(func() { time.Sleep(delay); _ = land() })
		return store.ErrUnanswered
	case resent:
		_ = land()
		if err := p.pause(ctx, upTo(r, 3*time.Second)); err != nil {
			return err
		}
	}
	err := land()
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

// pause lets time pass, and more while the process is frozen. It fails if the call may no longer take effect.
func (p *process) pause(ctx context.Context, duration time.Duration) error {
	_ = backoff.Sleep(ctx, duration)
	for {
		var dead bool
		var frozen time.Duration
		p.locked(func() { dead, frozen = p.dead, time.Until(p.thaw) })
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
	p.locked(func() { p.dead = true })
	p.cancel()
	return errDead
}

// freeze stops all of the process. If it is writing, a rival may come at once to wait for its table.
func (p *process) freeze(ctx context.Context, r *rand.Rand) error {
	p.locked(func() {
		p.thaw = time.Now().Add(upTo(r, pick(r, 8*time.Second, 30*time.Second, 150*time.Second)))
		for _, name := range []string{"main", "side"} {
			if d := p.datasets[name]; d.active != nil && d.holder == p && r.IntN(2) == 0 {
				rival := fmt.Sprintf("command (resume %s) %d", name, r.Uint32())
				p.spawn(func() { p.command(rival, 0, resume(name)) })
			}
		}
	})
	return p.pause(ctx, 0)
}
