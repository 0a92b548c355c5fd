package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sluice/shared/backoff"
	"sluice/shared/importer"
	"sluice/shared/job"
	"sluice/shared/ledger"
)

// unfold plays the history: events under faults, then calm until nothing is left to do.
func (w *world) unfold() {
	r := w.luck("events")
	ticking, stopTicking := context.WithCancel(context.Background())
	w.everyone.Go(func() { w.schedule(ticking) })
	for event := range 4 + r.IntN(9) {
		time.Sleep(upTo(r, pick(r, 100*time.Millisecond, 5*time.Second, 30*time.Second, 90*time.Second)))
		w.locked(func() {
			if r.IntN(3) > 0 {
				w.arrive(r)
			} else {
				w.intervene(r, event)
			}
		})
	}
	time.Sleep(upTo(r, 2*time.Minute))
	w.locked(func() { w.weather = calm; w.log("the faults stop") })
	w.drain()
	stopTicking()
	w.everyone.Wait()

	// A pass that takes nothing on trust finds nothing to import again.
	_ = w.ledger.AskForPass(anyTime, jobName)
	w.command("last run", 0, pass)
	w.everyone.Wait()
	for _, d := range w.datasets {
		w.checkAtRest(d)
	}
}

// drain leaves the work to the schedule. A person steps in only for a stalled file that `sluice datasets` shows.
func (w *world) drain() {
	const patience = 150 // minutes: a failing job waits up to an hour
	for minute, over := 0, false; !over; minute++ {
		time.Sleep(time.Minute)
		w.locked(func() {
			left := w.leftToDo()
			if minute == patience {
				w.violate("forgotten: long after the faults stopped, %s, with %d processes at work", left, w.busy.Load())
			}
			if over = w.violation != "" || left == "" && w.busy.Load() == 0; !over && w.showsStalledFile() {
				w.spawn(func() { w.command(fmt.Sprint("run for a stalled file ", minute), 0, pass) })
			}
		})
	}
}

func (w *world) showsStalledFile() bool {
	for _, d := range w.datasets {
		state, _ := w.ledger.Dataset(anyTime, d.name)
		for _, refusal := range state.Refusals {
			if run, _ := w.ledger.EndedRun(anyTime, refusal.Run); run.Status == ledger.Stalled {
				return true
			}
		}
	}
	return false
}

func pass(ctx context.Context, _ *process, im *importer.Importer) error {
	_, err := im.Pass(ctx, jobName)
	return err
}

// schedule ticks each minute, though now and then it misses a tick or doubles one.
func (w *world) schedule(ctx context.Context) {
	r := w.luck("schedule")
	for minute := 1; backoff.Sleep(ctx, time.Minute) == nil; minute++ {
		at := time.Now()
		for tick := range pick(r, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2) {
			w.spawn(func() { _, _ = w.function(fmt.Sprintf("tick %d.%d", minute, tick), w.tick(at)) })
		}
	}
}

func (w *world) tick(at time.Time) work {
	return func(ctx context.Context, p *process, im *importer.Importer) error {
		return im.Tick(ctx, at, func(ctx context.Context, call importer.Call) error {
			return p.call(ctx, functionCall, call.Resume, func(fault, *rand.Rand) error {
				if call.Resume == "" {
					w.trigger(p.name+" poll", pass)
				} else {
					w.trigger(p.name+" resume "+call.Resume, resume(call.Resume))
				}
				return nil
			})
		})
	}
}

func resume(dataset string) work {
	return func(ctx context.Context, _ *process, im *importer.Importer) error {
		_, err := im.Resume(ctx, dataset)
		return err
	}
}

func abandon(d *dataset) work {
	return func(ctx context.Context, p *process, im *importer.Importer) error {
		p.locked(func() { p.abandons, d.abandoning = true, true })
		_, _, err := im.Abandon(ctx, d.name)
		return err
	}
}

func (w *world) notify(name string, f *file) {
	w.trigger(name, func(ctx context.Context, p *process, im *importer.Importer) error {
		_, err := im.Uploaded(ctx, []importer.Object{{Bucket: bucket, Key: f.Path}})
		w.locked(func() {
			f.delivered = f.delivered || err == nil && !p.dead
			w.checkRemembered()
		})
		return err
	})
}

// trigger invokes a function, and again after an error as Lambda does. Its retries may run out at any time
// once the job has been marked, so that it is the ledger that must remember the work.
func (w *world) trigger(name string, do work) {
	r := w.luck(name)
	w.spawn(func() {
		time.Sleep(upTo(r, pick(r, 50*time.Millisecond, 3*time.Second)))
		for attempt, marked := 0, false; ; attempt++ {
			p, err := w.function(fmt.Sprint(name, " try ", attempt), do)
			w.locked(func() { marked = marked || p.markedJob || w.violation != "" })
			if err == nil || (marked || w.sftp) && r.IntN(3) > 0 {
				return
			}
			time.Sleep(time.Minute)
		}
	})
}

// intervene has a person run a command.
func (w *world) intervene(r *rand.Rand, event int) {
	d := w.datasets[pick(r, "main", "main", "side")]
	name, do := pick(r, "run", "import", "import", "resume", "rollback", "abandon"), work(pass)
	if stuck := d.active != nil || w.showsStalledFile(); stuck && r.IntN(3) == 0 {
		name = "abandon"
	}
	at := slices.IndexFunc(d.runs, func(r *run) bool {
		return r.Job != "" && (r.Status == ledger.Failed || r.Status == ledger.Abandoned)
	})
	if at >= 0 && r.IntN(3) == 0 {
		name = "retry"
	}
	options := importer.Options{Force: r.IntN(3) == 0}
	switch name {
	case "import":
		do = w.importing(r, d, event, options)
	case "resume":
		do = resume(d.name)
	case "rollback":
		do = func(ctx context.Context, _ *process, im *importer.Importer) error {
			_, err := im.Rollback(ctx, d.name, importer.Options{})
			return err
		}
	case "abandon":
		do = abandon(d)
	case "retry":
		id := d.runs[at].ID
		do = func(ctx context.Context, p *process, im *importer.Importer) error {
			p.forced = options.Force
			_, err := im.Retry(ctx, id, options)
			return err
		}
	}
	name = fmt.Sprintf("command %d (%s %s)", event, name, d.name)
	interruptAfter := pick(r, 0, 0, 0, upTo(r, 5*time.Second))
	w.log("%s starts", name)
	w.spawn(func() { w.command(name, interruptAfter, do) })
}

func (w *world) importing(r *rand.Rand, d *dataset, event int, options importer.Options) work {
	action := pick(r, d.actions...)
	f := w.newFile(r, filepath.Join(w.dir, fmt.Sprintf("%s-%d.csv", action, event)), action)
	return func(ctx context.Context, p *process, im *importer.Importer) error {
		p.given, p.forced = f, options.Force
		j, err := job.Parse(jobName, w.jobText)
		if err == nil {
			err = os.WriteFile(f.Path, []byte(f.text), 0o600)
		}
		if err != nil {
			w.locked(func() { w.violate("%v", err) })
			return err
		}
		at := slices.IndexFunc(j.Rules, func(rule job.Rule) bool { return rule.Dataset == d.name && rule.Methods.All()[0].Action == action })
		_, err = im.Import(ctx, importer.LocalFile{Path: f.Path, Rule: j.Rules[at]}, options)
		return err
	}
}
