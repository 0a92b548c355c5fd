package inbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/run"
	"sluice/shared/source"
)

// actionRound tries each file's result action at most once in a round. One that fails is tried again by the next pass.
type actionRound struct {
	pass     *pass
	settling settling
	tried    map[*file]bool
	// sidecarUsers counts the files that still need each sidecar, since a.csv and a.xml may share a.done.
	sidecarUsers map[string]int
}

func newActionRound(p *pass, settling settling, files []*file) *actionRound {
	a := &actionRound{pass: p, settling: settling, tried: map[*file]bool{}, sidecarUsers: map[string]int{}}
	for _, f := range files {
		for _, sidecar := range f.sidecars {
			a.sidecarUsers[sidecar.Path]++
		}
	}
	return a
}

func (a *actionRound) doDue(ctx context.Context, files []*file) {
	p := a.pass
	for _, f := range files {
		if a.tried[f] || p.failedActions[f.remote.Path] || !f.hasDueAction() {
			continue
		}
		a.tried[f] = true
		removableAt := a.settling.removableAt(f)
		if !removableAt.IsZero() {
			p.session.Runner.Log.Warn(fmt.Sprintf("%s stays until a pass after %s, in case its upload has only paused",
				f.remote.Path, removableAt.Local().Format(time.TimeOnly)), "job", p.job.Name)
			p.wakeAt = sooner(p.wakeAt, removableAt)
			continue
		}
		p.removedFiles = true
		p.failedActions[f.remote.Path] = p.stops(ctx, f.remote.Path, a.do(ctx, f))
	}
}

func (a *actionRound) do(ctx context.Context, f *file) error {
	action := f.dueAction()
	// Sidecars go first: once the file is gone, nothing would bring a later pass back to them.
	for _, suffix := range slices.Sorted(maps.Keys(f.sidecars)) {
		sidecar := f.sidecars[suffix]
		a.sidecarUsers[sidecar.Path]--
		if a.sidecarUsers[sidecar.Path] > 0 {
			continue
		}
		if err := a.remove(ctx, sidecar, action); err != nil {
			return err
		}
	}
	if err := a.remove(ctx, f.remote, action); err != nil {
		return err
	}
	now := time.Now().UTC()
	return run.WithoutCancel(ctx, func(ctx context.Context) error {
		return a.pass.records.update(ctx, f, func(record *ledger.File) {
			record.ActionDone = true
			record.Gone = now
		})
	})
}

func (a *actionRound) remove(ctx context.Context, remote source.File, action job.ResultAction) error {
	p := a.pass
	err := p.session.ConfirmLease(ctx)
	if err != nil {
		return err
	}
	if action.Type == job.MoveFile {
		err = p.source.Move(ctx, remote, action.Path)
	} else {
		err = p.source.Delete(ctx, remote)
	}
	if err != nil {
		return fmt.Errorf("the file has been handled, but the result action %s failed: %w", action.Type, err)
	}
	p.session.Runner.Log.Info("result action done", "job", p.job.Name, "file", remote.Path, "action", action.Type)
	return nil
}
