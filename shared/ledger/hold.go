package ledger

import (
	"context"
	"maps"
	"slices"

	"sluice/shared/document"
)

// IsOpenHold reports whether the run is held, and nobody has decided on it.
func (s Summary) IsOpenHold() bool { return s.Status == Held && s.FollowedBy == "" }

// WasRejected reports whether the run was held, and a person has ended it.
func (s Summary) WasRejected() bool { return s.Status == Failed && len(s.Findings) > 0 }

// closesHold reports whether the ended run makes a decision on that held file needless, or is that decision.
func (r *Run) closesHold(held Refusal) bool {
	_, number, _ := parseRunID(held.Run)
	switch {
	case held.Status != Held || r.TableRecreated || r.Status == Stalled:
		return false
	case number >= r.Number:
		return held.Run == r.ID && r.Status == Failed
	default:
		return r.repeats(held) || r.supersedes(held)
	}
}

// repeats reports whether the run is another of the same file.
func (r *Run) repeats(earlier Refusal) bool {
	return earlier.Run == r.Retries || r.Origin.Order.Compare(earlier.Position, r.Origin.Position) == 0
}

func (r *Run) supersedes(earlier Refusal) bool {
	return r.Status == Succeeded && r.Origin.Snapshot && r.Origin.Order.Supersedes(r.Origin.Position, earlier.Position)
}

// actOn does what the ended run means for a file that is waiting for a person. It can be repeated.
func (l *Ledger) actOn(ctx context.Context, entry Refusal, by Run) error {
	switch {
	case by.closesHold(entry):
		return l.closeHold(ctx, entry, by)
	case entry.Status == Stalled && entry.Job != "" && by.supersedes(entry):
		return l.RequestPass(ctx, entry.Job) // for the files that were waiting behind it
	default:
		return nil
	}
}

// closeHold writes into a held run, and into its files' outcomes, what the ended run has made of it. It can be repeated.
func (l *Ledger) closeHold(ctx context.Context, entry Refusal, by Run) error {
	slug, number, _ := parseRunID(entry.Run)
	held, err := l.runDocument(slug, number).Update(ctx, func(held *Run) error {
		switch {
		case !held.IsOpenHold():
			return document.ErrUnchanged
		case by.ID == held.ID:
			*held = by
		case by.repeats(entry):
			held.FollowedBy = by.ID
		default:
			held.SetStatus(Superseded, nil)
			held.FollowedBy = by.ID
			held.Warn("it was held, and a newer snapshot has been loaded: " + by.File)
		}
		return nil
	})
	if err != nil || held.Job == "" {
		return err
	}
	if held.Status != Held {
		if err := l.ReopenFiles(ctx, held, func(f *File) { f.AddOutcome(held.Outcome()) }); err != nil {
			return err
		}
	}
	return l.requestPassOfSuccessors(ctx, held)
}

// requestPassOfSuccessors finds the jobs that have taken a run's file over, as after a renaming, since its result action is now theirs.
func (l *Ledger) requestPassOfSuccessors(ctx context.Context, run Run) error {
	states, err := l.Jobs(ctx)
	if err != nil {
		return err
	}
	kept := run.Origin.Files[0]
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if name == run.Job || !slices.Contains(states[name].Datasets, run.Origin.Rule) {
			continue
		}
		record, err := l.File(ctx, name, kept.Path)
		if err == nil && record.Version == kept.Version {
			err = l.RequestPass(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recordRefusal drops the refusals and holds that the run has dealt with, and adds its own.
func (d *Dataset) recordRefusal(run Run) {
	d.Refusals = slices.DeleteFunc(d.Refusals, func(r Refusal) bool {
		if r.Status == Held {
			return run.closesHold(r)
		}
		sentAgain := run.Status == Succeeded && r.File == run.File
		if r.Status == Stalled { // it holds back its job's later files until it has an outcome
			return sentAgain || run.supersedes(r) || run.repeats(r)
		}
		isOlder := run.Status == Succeeded && run.Origin.Snapshot && run.Origin.Order.IsNewer(run.Origin.Position, r.Position)
		return sentAgain || isOlder || run.repeats(r)
	})
	if run.Action == ActionRollback || run.Status != Failed && run.Status != Stalled && run.Status != Held {
		return
	}
	d.Refusals = append(d.Refusals, Refusal{Run: run.ID, File: run.File, Position: run.Origin.Position, Status: run.Status, Job: run.Job})
	// The entry must stay small. A held file still waits for a decision, so it goes last.
	const refusalsKept, allKept = 20, 100
	if len(d.Refusals) > refusalsKept {
		oldest := slices.IndexFunc(d.Refusals[:len(d.Refusals)-1], func(r Refusal) bool { return r.Status != Held })
		if oldest >= 0 {
			d.Refusals = slices.Delete(d.Refusals, oldest, oldest+1)
		}
	}
	d.Refusals = d.Refusals[max(len(d.Refusals)-allKept, 0):]
}
