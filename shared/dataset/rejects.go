package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/record"
	"sluice/shared/scratch"
	"sluice/shared/store"
	"sluice/shared/text"
)

// The columns that come before a rejected row's own.
const (
	placeColumn  = "Rejected row"
	reasonColumn = "Reason for rejection"
)

// WriteRejects writes a run's rejected rows as CSV or a workbook, for the file's sender. It returns how many there are.
func (r Reader) WriteRejects(ctx context.Context, out io.Writer, run ledger.Run, format job.Format) (rows int, err error) {
	folder, err := scratch.New("")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()
	shape := shapeOf(run)
	spooled := &spool{layout: newLayout([]string{placeColumn, reasonColumn}), dir: folder.Path}
	err = spooled.fill(func(each func(record.Item) error) error {
		for note, err := range r.Notes(ctx, run) {
			if err != nil {
				return err
			}
			if note.Kind != changeset.Rejected {
				continue
			}
			rows++
			note.Reason = withFileNames(note, shape)
			if err := each(itemOfReject(note)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	if format == job.XLSX {
		return rows, new(Dataset).writeWorkbook(ctx, out, spooled)
	}
	_, err = writeCSV(ctx, out, spooled)
	return rows, err
}

// shapeOf returns the settings for columns that a run was made with, or none if it has not kept them.
func shapeOf(run ledger.Run) job.Shape {
	var rule job.Rule
	if err := json.Unmarshal(run.Origin.RuleJSON, &rule); err != nil {
		return job.Shape{}
	}
	return rule.Methods.All()[0].Shape
}

// withFileNames returns a note's reason with a renamed column under the name that the sender knows.
func withFileNames(note changeset.Note, shape job.Shape) string {
	for stored, column := range shape.Columns {
		rest, found := strings.CutPrefix(note.Reason, "column "+text.Quote(stored))
		if !found {
			continue
		}
		for _, name := range note.Columns {
			if slices.ContainsFunc(column.From, func(from string) bool { return record.SameName(from, name) }) {
				return "column " + text.Quote(name) + rest
			}
		}
	}
	return note.Reason
}

// itemOfReject has the cells as text, in the file's order.
func itemOfReject(note changeset.Note) record.Item {
	item := record.AppendField(nil, placeColumn, record.StringOf(note.Place))
	item = record.AppendField(item, reasonColumn, record.StringOf(forSender(note.Reason)))
	for i, cell := range note.Cells {
		name := fmt.Sprintf("column_%d", i+1)
		if i < len(note.Columns) {
			name = note.Columns[i]
		}
		if name == placeColumn || name == reasonColumn { // a corrected file of rejected rows was sent back
			name += " (as sent)"
		}
		item = record.AppendField(item, name, record.StringOf(cell))
	}
	return record.Item(item)
}

var (
	// clause matches up to a semicolon that is not in quotes.
	clause = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^;])+`)
	// setting matches the mention of one of a job's settings.
	setting = regexp.MustCompile("`|columns\\.")
)

// forSender drops the remedies that only the job's owner can apply.
func forSender(reason string) string {
	clauses := clause.FindAllString(reason, -1)
	if len(clauses) == 0 {
		return reason
	}
	kept := []string{clauses[0]}
	for _, remedy := range clauses[1:] {
		choices := strings.Split(remedy, ",")
		first := slices.IndexFunc(choices, setting.MatchString)
		if first >= 0 {
			choices = choices[:first]
		}
		if len(choices) > 0 {
			kept = append(kept, strings.Join(choices, ","))
		}
	}
	return strings.NewReplacer("`required`", "required", "DynamoDB's limit", "the limit").Replace(strings.Join(kept, ";"))
}

// WriteOriginal writes the copy that a run kept of its file. Part chooses among several files, by path or by name.
func (r Reader) WriteOriginal(ctx context.Context, out io.Writer, run ledger.Run, part string) error {
	file, err := chooseFile(run, part)
	if err != nil {
		return err
	}
	return expired(store.CopyKeptFile(ctx, out, r.Store.Blobs, file.Blob), "files", run)
}

func chooseFile(run ledger.Run, part string) (ledger.KeptFile, error) {
	var paths []string
	var chosen []ledger.KeptFile
	for _, file := range run.Origin.Files {
		if file.Blob == "" {
			continue
		}
		paths = append(paths, file.Path)
		if part == "" || strings.HasSuffix("/"+file.Path, "/"+part) || file.Path == part {
			chosen = append(chosen, file)
		}
	}
	switch {
	case len(paths) == 0:
		return ledger.KeptFile{}, fmt.Errorf("run %s kept no copy of a file", run.ID)
	case len(chosen) != 1:
		return ledger.KeptFile{}, fault.Settingsf("run %s kept %s; choose one with --part", run.ID, strings.Join(paths, ", "))
	default:
		return chosen[0], nil
	}
}
