package main

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/shared/advice"
	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/store"
	"sluice/shared/text"
)

func (a *app) showCommand() *cobra.Command {
	var all bool
	var rejects, original, part string
	command := a.command(&cobra.Command{
		Use:   "show RUN",
		Short: "Show what a run changed, with old and new values, and the rows that it did not store",
		Example: `  sluice show suppliers-12
  sluice show suppliers-12 --rejects for-the-sender.xlsx
  sluice show suppliers-12 --json | jq '.notes[] | select(.fate == "rejected")'`,
	}, func(ctx context.Context, args []string) error {
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		run, err := backend.Datasets().Run(ctx, args[0])
		if err != nil {
			return err
		}
		switch {
		case rejects != "":
			return a.writeRejects(ctx, backend.Datasets(), run, rejects)
		case original != "":
			return a.writeOriginal(ctx, backend.Datasets(), run, part, original)
		}
		changes := unexpired(a, backend.Datasets().Changes(ctx, run))
		notes := unexpired(a, backend.Datasets().Notes(ctx, run))
		if a.json {
			return a.showAsJSON(run, changes, notes)
		}
		a.printDetails(run)
		// Whoever decides on a held file must see all that it would do.
		if err := a.showChanges(run, changes, all || run.IsOpenHold()); err != nil {
			return err
		}
		if err := a.showNotes(run, notes, all); err != nil {
			return err
		}
		a.showFindings(run)
		_ = a.out.Flush()
		opened, err := backend.Datasets().Open(ctx, run.Dataset)
		if err == nil {
			a.suggest(nextSteps(run, opened)...)
		}
		return nil
	})
	command.Flags().BoolVar(&all, "all", false, "show every change and row in full, as --json does")
	command.Flags().StringVar(&rejects, "rejects", "", "write the rejected rows to this .csv or .xlsx `file`, for the sender")
	command.Flags().StringVar(&original, "original", "", "write the kept copy of the run's file to this `file`")
	command.Flags().StringVar(&part, "part", "", "with --original, the `name` of one of the run's several files")
	command.MarkFlagsMutuallyExclusive("rejects", "original")
	return command
}

// nextSteps returns what a person can do about a run that is unfinished, or refused and not dealt with.
func nextSteps(run ledger.Run, opened *dataset.Dataset) []advice.Step {
	switch {
	case run.Ended.IsZero():
		return advice.ForUnfinishedRun(run.Summary)
	case slices.ContainsFunc(opened.Stored.Refusals, func(r ledger.Refusal) bool { return r.Run == run.ID }):
		return advice.ForOpenRefusal(run.Summary, opened.Active != nil)
	default:
		return nil
	}
}

// unexpired makes a warning of the expiry of a run's details, since the rest is still worth showing.
func unexpired[T any](a *app, all iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for one, err := range all {
			if errors.Is(err, dataset.ErrExpired) {
				a.console.warn("%v", err)
			} else if !yield(one, cmp.Or(err, a.out.err())) {
				return
			}
		}
	}
}

func (a *app) printDetails(run ledger.Run) {
	a.printRun(run.Summary)
	a.out.blank()
	a.out.fact("Job", run.Job)
	for _, file := range filesOf(run) {
		a.out.fact("File", file.String())
		a.out.fact("SHA-256", file.SHA256)
	}
	a.out.fact("Retries", run.Retries)
	a.out.fact("Then", run.FollowedBy)
	a.out.fact("By", run.By)
	a.out.fact("Reason", run.Reason)
	if run.Purged {
		a.out.fact("Purged", "its file, its changes and its messages are no longer kept")
	}
	a.out.fact("Started", formatTime(run.Started))
	if run.Ended.IsZero() {
		a.out.fact("To write", text.Count(run.Remaining(), "change"))
	} else {
		a.out.fact("Took", run.Ended.Sub(run.Started).Round(time.Millisecond).String())
	}
	a.out.fact("Used", unitsOf(run.Summary))
	if run.Error != "" && (run.Status != ledger.Held || len(run.Findings) == 0) { // a held run's error repeats its findings
		_, _ = a.out.WriteString("Error:    " + safeLines(run.Error))
	}
	for _, warning := range run.Warnings {
		a.out.fact("Warning", warning)
	}
}

// shownFile is a file that a run read. Older runs lack its size and time, and one that fetched nothing its digest.
type shownFile struct {
	Path     string    `json:"path"`
	SHA256   string    `json:"sha256,omitempty"`
	Size     *int64    `json:"size,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

func filesOf(run ledger.Run) []shownFile {
	files := []shownFile{}
	for _, kept := range run.Origin.Files {
		file := shownFile{Path: kept.Path, SHA256: kept.SHA256(), Modified: kept.Modified}
		if kept.Size > 0 || !kept.Modified.IsZero() {
			file.Size = new(kept.Size)
		}
		files = append(files, file)
	}
	return files
}

func (f shownFile) String() string {
	facts := []string{f.Path}
	if f.Size != nil {
		facts = append(facts, text.Count(int(*f.Size), "byte"))
	}
	if !f.Modified.IsZero() {
		facts = append(facts, "modified "+formatTime(f.Modified))
	}
	return strings.Join(facts, ", ")
}

// showFindings comes last, so that a long list of changes does not push it off the screen.
func (a *app) showFindings(run ledger.Run) {
	if len(run.Findings) > 0 {
		a.out.heading("Findings")
		_, _ = a.out.WriteString("  " + safeLines(finding.Describe(run.Findings)))
	}
}

func changesHeading(status ledger.Status) string {
	switch status {
	case ledger.Held:
		return "Changes that it would make"
	case ledger.Failed, ledger.Superseded:
		return "Changes that it would have made"
	default:
		return "Changes"
	}
}

func (a *app) showChanges(run ledger.Run, changes iter.Seq2[store.Change, error], all bool) error {
	if run.Plan.Len() > 0 {
		a.out.heading(changesHeading(run.Status))
	}
	var shown []store.Change
	seen := map[store.Op]int{}
	enough := min(run.Inserted, shownOfAKind) + min(run.Updated, shownOfAKind) + min(run.Deleted, shownOfAKind)
	for change, err := range changes {
		if err != nil {
			return err
		}
		seen[change.Op]++
		if all {
			a.out.line("  %s", changeText(change))
		} else if seen[change.Op] <= shownOfAKind {
			shown = append(shown, change)
			if len(shown) == enough {
				break
			}
		}
	}
	a.printChanges(shown)
	a.printMore(len(shown), run.Plan.Len(), "more change")
	return nil
}

func (a *app) showNotes(run ledger.Run, notes iter.Seq2[changeset.Note, error], all bool) error {
	if run.Notes != "" {
		a.out.heading("Rows not stored")
	}
	seen := map[changeset.NoteKind]int{}
	var shown, total int
	for note, err := range notes {
		if err != nil {
			return err
		}
		total++
		seen[note.Kind]++
		if all || seen[note.Kind] <= shownOfAKind {
			a.printNote(note, all)
			shown++
		}
	}
	a.printMore(shown, total, "more row")
	return nil
}

func (a *app) printMore(shown, total int, noun string) {
	if 0 < shown && shown < total {
		a.out.line("  and %s, which --all shows", text.Count(total-shown, noun))
	}
}

// showAsJSON prints one object, in pieces, since a run may have millions of changes.
func (a *app) showAsJSON(run ledger.Run, changes iter.Seq2[store.Change, error], notes iter.Seq2[changeset.Note, error]) error {
	summary, err := marshal(struct {
		runLine
		Files []shownFile `json:"files"`
	}{runLine: lineOf(run.Summary, nil), Files: filesOf(run)})
	if err != nil {
		return err
	}
	_, _ = a.out.WriteString(strings.TrimSuffix(summary, "}"))
	if err := jsonArray(a.out, "changes", changes, dataset.ChangeOf); err != nil {
		return err
	}
	if err := jsonArray(a.out, "notes", notes, func(note changeset.Note) changeset.Note { return note }); err != nil {
		return err
	}
	_, err = a.out.WriteString("}\n")
	return err
}

// jsonArray adds a field to the object being printed.
func jsonArray[T, Shown any](out *output, name string, members iter.Seq2[T, error], show func(T) Shown) error {
	_, _ = out.WriteString(`,"` + name + `":[`)
	comma := ""
	for member, err := range members {
		var text string
		if err == nil {
			text, err = marshal(show(member))
		}
		if err != nil {
			return err
		}
		_, _ = out.WriteString(comma + text)
		comma = ","
	}
	return out.WriteByte(']')
}
