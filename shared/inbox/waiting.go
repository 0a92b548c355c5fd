package inbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sluice/shared/advice"
	"sluice/shared/internal/parallel"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/run"
	"sluice/shared/text"
)

// tendWaiting supersedes the files that a snapshot has made needless, or alerts once that they have waited too long.
// It returns when to look at them again, or the zero time.
func (im *importer) tendWaiting(ctx context.Context, p pendingImport) (time.Time, error) {
	runner := im.session.Runner
	dataset, err := runner.Ledger.Dataset(ctx, p.dataset)
	if err != nil {
		return time.Time{}, err
	}
	// A person's snapshot does not show that the sender has given up a set, whose other parts would then be loaded without these.
	mayYetBeClosed := p.method.method.Combine.ReadyFile != "" && dataset.Snapshot.Placed
	if p.method.order.Supersedes(dataset.Snapshot, p.position) && p.readyAt.IsZero() && !mayYetBeClosed {
		in := im.inputOf(p)
		in.Preset = run.Superseded(dataset.Snapshot)
		return time.Time{}, im.attempt(ctx, p, in)
	}
	name := p.newest().remote.Path
	runner.Log.Warn(fmt.Sprintf("%s is waiting for %s", name, p.waitsFor), "job", im.job.Name, "dataset", p.dataset)
	var since time.Time
	for _, f := range p.files {
		since = sooner(since, f.record.Listed)
	}
	im.waits = append(im.waits, ledger.Wait{Dataset: p.dataset, File: name, For: p.waitsFor, Since: since.UTC()})
	if slices.ContainsFunc(p.files, func(f *file) bool { return f.record.WaitAlerted }) {
		return time.Time{}, nil
	}
	due := since.Add(ledger.LongestSilentWait)
	if time.Now().Before(due) {
		return due, nil
	}
	alert := notify.Alert{
		Kind:    notify.FileWaiting,
		Job:     im.job.Name,
		Dataset: p.dataset,
		File:    name,
		Cause:   fmt.Sprintf("%s cannot be imported, and has waited for over an hour for %s", text.Count(len(p.files), "file"), p.waitsFor),
		Next:    advice.ForOverdueFile(im.job.Name, p.dataset),
	}
	if runner.Publisher != nil && !runner.Notifier().Alert(ctx, alert) {
		return due, nil
	}
	return time.Time{}, parallel.ForEach(ctx, p.files, func(ctx context.Context, f *file) error {
		return im.records.update(ctx, f, func(record *ledger.File) { record.WaitAlerted = true })
	})
}
