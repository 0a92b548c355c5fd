package view

import (
	"iter"
	"strings"
	"time"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/changeset"
	"sluice/shared/dataset"
	"sluice/shared/finding"
	"sluice/shared/ledger"
	"sluice/shared/store"
	"sluice/shared/text"
)

func (p Printer) RunDetails(run ledger.Run) {
	p.printRun(run.Summary)
	p.Out.Blank()
	p.Out.Fact("Job", run.Job)
	for _, file := range filesOf(run) {
		p.Out.Fact("File", file.String())
		p.Out.Fact("SHA-256", file.SHA256)
	}
	p.Out.Fact("Retries", run.Retries)
	p.Out.Fact("Next run", run.FollowedBy)
	p.Out.Fact("By", run.By)
	p.Out.Fact("Reason", run.Reason)
	if run.Purged {
		p.Out.Fact("Purged", "its file, its changes and its messages are no longer kept")
	}
	p.Out.Fact("Started", terminal.FormatTime(run.Started))
	if run.Ended.IsZero() {
		p.Out.Fact("To write", text.Count(run.Remaining(), "change"))
	} else {
		p.Out.Fact("Took", run.Ended.Sub(run.Started).Round(time.Millisecond).String())
	}
	p.Out.Fact("Used", unitsOf(run.Summary))
	if run.Error != "" && (run.Status != ledger.Held || len(run.Findings) == 0) { // a held run's error repeats its findings
		_, _ = p.Out.WriteString("Error:    " + terminal.SafeLines(run.Error))
	}
	for _, warning := range run.Warnings {
		p.Out.Fact("Warning", warning)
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
		facts = append(facts, "modified "+terminal.FormatTime(f.Modified))
	}
	return strings.Join(facts, ", ")
}

// Findings comes last, so that a long list of changes does not push it off the screen.
func (p Printer) Findings(run ledger.Run) {
	if len(run.Findings) > 0 {
		p.Out.Heading("Findings")
		_, _ = p.Out.WriteString("  " + terminal.SafeLines(finding.Describe(run.Findings)))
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

func (p Printer) RunChanges(run ledger.Run, changes iter.Seq2[store.Change, error], all bool) error {
	if run.Plan.Len() > 0 && !run.Purged {
		p.Out.Heading(changesHeading(run.Status))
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
			p.Out.Line("  %s", changeText(change))
		} else if seen[change.Op] <= shownOfAKind {
			shown = append(shown, change)
			if len(shown) == enough {
				break
			}
		}
	}
	p.printChanges(shown)
	p.printMore(len(shown), run.Plan.Len(), "more change")
	return nil
}

func (p Printer) RunNotes(run ledger.Run, notes iter.Seq2[changeset.Note, error], all bool) error {
	if run.Notes != "" && !run.Purged {
		p.Out.Heading("Rows not stored")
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
			p.printNote(note, all)
			shown++
		}
	}
	p.printMore(shown, total, "more row")
	return nil
}

func (p Printer) printMore(shown, total int, noun string) {
	if 0 < shown && shown < total {
		p.Out.Line("  and %s, which --all shows", text.Count(total-shown, noun))
	}
}

// RunAsJSON prints one object, in pieces, since a run may have millions of changes.
func (p Printer) RunAsJSON(run ledger.Run, changes iter.Seq2[store.Change, error], notes iter.Seq2[changeset.Note, error]) error {
	summary, err := terminal.Marshal(struct {
		RunLine
		Files []shownFile `json:"files"`
	}{RunLine: RunLineOf(run.Summary, nil), Files: filesOf(run)})
	if err != nil {
		return err
	}
	_, _ = p.Out.WriteString(strings.TrimSuffix(summary, "}"))
	if err := jsonArray(p.Out, "changes", changes, dataset.ChangeOf); err != nil {
		return err
	}
	if err := jsonArray(p.Out, "notes", notes, func(note changeset.Note) changeset.Note { return note }); err != nil {
		return err
	}
	_, err = p.Out.WriteString("}\n")
	return err
}

// jsonArray adds a field to the object being printed.
func jsonArray[T, Shown any](out *terminal.Output, name string, members iter.Seq2[T, error], show func(T) Shown) error {
	_, _ = out.WriteString(`,"` + name + `":[`)
	comma := ""
	for member, err := range members {
		var text string
		if err == nil {
			text, err = terminal.Marshal(show(member))
		}
		if err != nil {
			return err
		}
		_, _ = out.WriteString(comma + text)
		comma = ","
	}
	return out.WriteByte(']')
}
