package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
)

// command is something that a person does to a dataset.
type command struct {
	name string
	// prepare returns nil if the command does not fit the dataset now.
	prepare func(w *world, r *rand.Rand, d *dataset, event int) work
}

// commands are chosen from evenly, so one that is listed twice is twice as likely.
var commands = []command{
	{name: "run", prepare: passCommand},
	{name: "import", prepare: importCommand},
	{name: "import", prepare: importCommand},
	{name: "resume", prepare: resumeCommand},
	{name: "rollback", prepare: rollbackCommand},
	{name: "abandon", prepare: abandonCommand},
	{name: "abandon", prepare: abandonStuckCommand},
	{name: "abandon", prepare: abandonStuckCommand},
	{name: "retry", prepare: retryCommand},
	{name: "retry", prepare: retryCommand},
	{name: "retry", prepare: retryCommand},
	{name: "approve", prepare: approveCommand},
	{name: "approve", prepare: approveCommand},
	{name: "reject", prepare: rejectCommand},
}

// startCommand has a person run a command.
func (w *world) startCommand(r *rand.Rand, event int) {
	var d *dataset
	var chosen command
	var do work
	for do == nil {
		d = pick(r, w.datasets...)
		chosen = pick(r, commands...)
		do = chosen.prepare(w, r, d, event)
	}
	name := fmt.Sprintf("command %d (%s %s)", event, chosen.name, d.name)
	interruptAfter := pick(r, 0, 0, 0, upTo(r, 5*time.Second))
	w.log("%s starts", name)
	w.spawn(func() { w.runCommand(name, interruptAfter, do) })
}

func passCommand(w *world, r *rand.Rand, _ *dataset, _ int) work {
	return passOf(pick(r, w.jobs...).name)
}

func passOf(jobName string) work {
	return func(ctx context.Context, _ *process, a app) error { return a.pass(ctx, jobName) }
}

func resumeCommand(_ *world, _ *rand.Rand, d *dataset, _ int) work { return resumeOf(d.name) }

func resumeOf(dataset string) work {
	return func(ctx context.Context, _ *process, a app) error { return a.resume(ctx, dataset) }
}

// rollbackCommand spares the run that declared a typed key, since the model knows the key by one type only.
func rollbackCommand(_ *world, _ *rand.Rand, d *dataset, _ int) work {
	if d.needsDeclaredKey() && d.lastChange == d.runs[0] {
		return nil
	}
	return func(ctx context.Context, _ *process, a app) error { return a.rollback(ctx, d.name) }
}

func abandonCommand(_ *world, _ *rand.Rand, d *dataset, _ int) work { return abandonOf(d) }

func abandonStuckCommand(w *world, _ *rand.Rand, d *dataset, _ int) work {
	if d.active == nil && !w.showsStalledFile() {
		return nil
	}
	return abandonOf(d)
}

func abandonOf(d *dataset) work {
	return func(ctx context.Context, p *process, a app) error {
		p.world.locked(func() {
			p.abandons = true
			d.abandonAsked = true
		})
		return a.abandon(ctx, d.name)
	}
}

func retryCommand(_ *world, r *rand.Rand, d *dataset, _ int) work {
	retriable := slices.DeleteFunc(slices.Clone(d.runs), func(old *run) bool {
		return old.Job == "" || old.mixesDays() || !slices.Contains([]ledger.Status{ledger.Failed, ledger.Abandoned, ledger.Superseded}, old.Status)
	})
	if len(retriable) == 0 {
		return nil
	}
	id := pick(r, retriable...).ID
	force := oneIn(r, 3)
	return func(ctx context.Context, p *process, a app) error {
		p.forced = force
		return a.retry(ctx, id, force)
	}
}

// handImport holds a person's choices for `sluice import`.
type handImport struct {
	name               string
	force, declaresKey bool
}

func importCommand(w *world, r *rand.Rand, d *dataset, event int) work {
	if d == d.feed.wholeWorkbook {
		return nil
	}
	c := newContent(r, d.feed.key, w.keyCount, pick(r, d.actions...))
	return w.importOf(d, c, handImport{name: fmt.Sprint(c.action, "-", event), force: oneIn(r, 3)})
}

func (w *world) importOf(d *dataset, c content, options handImport) work {
	f := newCSVFile(d.feed, filepath.Join(w.dir, options.name+".csv"), c)
	text := w.jobText([]*rule{{dataset: d, action: c.action, folder: d.feed.name, declaresKey: options.declaresKey}})
	if w.verbose {
		w.logContents(f)
	}
	return func(ctx context.Context, p *process, a app) error {
		p.given = f
		p.forced = options.force
		parsed, err := job.Parse("by-hand", text)
		if err == nil {
			err = os.WriteFile(f.Path, []byte(f.text), 0o600)
		}
		if err != nil {
			w.locked(func() { w.violate("%v", err) })
			return err
		}
		return a.importFile(ctx, f.Path, parsed.Rules[0], options.force)
	}
}
