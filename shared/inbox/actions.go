package inbox

import (
	"context"
	"fmt"
	"time"

	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/run"
)

// actionRound tries each file's result action at most once in a round. One that fails is tried again by the next pass.
type actionRound struct {
	pass  *pass
	tried map[*file]bool
}

func (a *actionRound) doDue(ctx context.Context, files []*file) {
	p := a.pass
	for _, f := range files {
		if a.tried[f] || p.failedActions[f.remote.Path] || !f.hasDueAction() {
			continue
		}
		a.tried[f] = true
		p.removedFiles = true
		err := doResultAction(ctx, p.session, p.records, f)
		p.failedActions[f.remote.Path] = p.stops(ctx, f.remote.Path, err)
	}
}

func doResultAction(ctx context.Context, session *run.Session, records recordKeeper, f *file) error {
	err := session.ConfirmLease(ctx)
	if err != nil {
		return err
	}
	action := f.dueAction()
	if action.Type == job.MoveFile {
		err = records.source.Move(ctx, f.remote, action.Path)
	} else {
		err = records.source.Delete(ctx, f.remote)
	}
	if err != nil {
		return fmt.Errorf("the file has its outcome, but the result action %s failed: %w", action.Type, err)
	}
	session.Runner.Log.Info("result action done", "job", records.job, "file", f.remote.Path, "action", action.Type)
	now := time.Now().UTC()
	return run.WithoutCancel(ctx, func(ctx context.Context) error {
		return records.update(ctx, f, func(record *ledger.File) {
			record.ActionDone = true
			record.Gone = now
		})
	})
}
