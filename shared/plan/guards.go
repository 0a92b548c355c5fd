package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/store"
)

// smallDataset is the size up to which any share of a dataset may be deleted.
const smallDataset = 10

// findings are what staging and comparing notice, for the guards to judge.
type findings struct {
	rejects, duplicates, late examples
	// unidentified is the place of a rejected row whose key cannot be trusted,
	// and spared counts the stored rows that stay because any might be that one.
	unidentified string
	spared       int
	lostColumns  map[string]bool
	// cut describes a last value that is only the start of the stored one.
	cut        string
	scanned    bool
	rowsBefore int
}

// examples counts the rows with one kind of fault, and describes the first few in the file.
type examples struct {
	count int
	first []example
}

type example struct {
	part, number int
	text         string
}

func (e *examples) add(part, number int, describe func() string) {
	const kept = 5
	e.count++
	at, _ := slices.BinarySearchFunc(e.first, example{part, number + 1, ""}, func(a, b example) int {
		return cmp.Or(a.part-b.part, a.number-b.number)
	})
	if at < kept {
		e.first = slices.Insert(e.first, at, example{part, number, describe()})
		e.first = e.first[:min(len(e.first), kept)]
	}
}

func (e *examples) join(separator string) string {
	var texts []string
	for _, example := range e.first {
		texts = append(texts, example.text)
	}
	if more := e.count - len(texts); more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, separator)
}

func rows(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", n)
}

func (p *Plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// judgeFile applies the guards that need no comparison.
func (p *Plan) judgeFile() error {
	if err := p.judgeRejects(); err != nil {
		return err
	}
	if p.scope.wholeTable && p.Rows == p.Rejected && !p.file.Method.AllowEmpty && !p.file.Force {
		return fault.Refusalf("the file has no records, and a replace would leave the dataset empty; if that is meant, set allow_empty or use --force")
	}
	for i, known := range p.file.Padding[:min(len(p.file.Padding), len(p.Padding))] {
		name, found := p.file.Table.Keys[i], p.Padding[i]
		declared := p.file.declared(name).Pad > 0
		switch {
		case p.file.Force:
		case known.StrippedIn(found):
			return fault.Refusalf("the keys in column %q have lost the leading zeros that pad the dataset's to %d digits, so they would not match; "+
				"set columns.%[1]s.pad to %[2]d, or use --force if they are other keys", name, known.Longest)
		case found.StrippedIn(known) && (!declared || !p.scope.wholeTable):
			return fault.Refusalf("the keys in column %q are padded with leading zeros to %d digits and the dataset's are not, so they would not match; "+
				"send them as before, or set columns.%[1]s.pad and replace the dataset, or use --force", name, found.Longest)
		}
		switch action := p.file.Method.Action; {
		case action == job.Update || action == job.Delete:
			p.Padding[i] = known
		case !p.scope.wholeTable:
			p.Padding[i] = known.Merge(found)
		}
	}
	return nil
}

func (f File) declared(name string) job.Column {
	for declared, column := range f.Method.Columns {
		if record.SameName(declared, name) {
			return column
		}
	}
	return job.Column{}
}

func (p *Plan) judgeRejects() error {
	if p.Rejected <= p.file.Method.MaxRejects {
		return nil
	}
	return fault.Refusalf("%s rejected, and max_rejects is %d:\n  %s", rows(p.Rejected), p.file.Method.MaxRejects, p.findings.rejects.join("\n  "))
}

func (p *Plan) warnOfRejects() {
	for _, reject := range p.findings.rejects.first {
		p.warnf("rejected %s", reject.text)
	}
	if more := p.Rejected - len(p.findings.rejects.first); more > 0 {
		p.warnf("rejected %d more", more)
	}
}

func (p *Plan) judgeDuplicates() error {
	found := &p.findings.duplicates
	switch {
	case found.count == 0 || p.file.Method.Duplicates == job.KeepFirst || p.file.Method.Duplicates == job.KeepLast:
	case p.lastByDefault():
		p.warnf("%s with a duplicate key; the last of each counts, which the setting duplicates can change: %s", rows(found.count), found.first[0].text)
	default:
		return fault.Refusalf("%s with a duplicate key; correct the file or id_keys, or set duplicates to first or last:\n  %s", rows(found.count), found.join("\n  "))
	}
	return nil
}

// noticeLostColumns looks for values that a replace would drop because the file has no such column.
func (p *Plan) noticeLostColumns(stored record.Item) {
	if p.file.Method.Action != job.Replace || p.Rows == 0 {
		return
	}
	for name := range stored.All() {
		if !p.columns[name] && !p.findings.lostColumns[name] {
			if p.findings.lostColumns == nil {
				p.findings.lostColumns = map[string]bool{}
			}
			p.findings.lostColumns[strings.Clone(name)] = true
		}
	}
}

// judgeChanges applies the guards that need the comparison.
func (p *Plan) judgeChanges(ctx context.Context) error {
	for _, guard := range []func() error{p.judgeRejects, p.judgeEnd, p.judgeDuplicates, p.judgeColumns} {
		if err := guard(); err != nil {
			return err
		}
	}
	if err := p.judgeDeletions(ctx); err != nil {
		return err
	}
	p.warnOfRejects()
	if p.findings.spared > 0 {
		p.warnf("nothing was deleted for being absent from the file (%s stayed), because the rejected row at %s has no key that can be trusted",
			rows(p.findings.spared), p.findings.unidentified)
	}
	if late := &p.findings.late; late.count > 0 {
		p.warnf("the file came late: skipped %s whose keys newer files have spoken for: %s", rows(late.count), late.join(", "))
	}
	return nil
}

func (p *Plan) judgeColumns() error {
	lost := slices.Sorted(maps.Keys(p.findings.lostColumns))
	if !p.target.External {
		// What no file ever brought is a hand edit, which a replace heals.
		known := map[string]bool{}
		for _, column := range p.file.Known {
			known[column.Name] = true
		}
		lost = slices.DeleteFunc(lost, func(name string) bool { return !known[name] })
	}
	if len(lost) == 0 || p.file.Method.AllowMissingColumns || p.file.Force {
		return nil
	}
	return fault.Refusalf("the file lacks columns in which the dataset has values: %q; a replace would drop those values. "+
		"If a column was renamed, set columns.NAME.from; if it is meant to go, set allow_missing_columns or use --force", lost[:min(len(lost), 20)])
}

func (p *Plan) judgeDeletions(ctx context.Context) error {
	before, deleted := p.findings.rowsBefore, p.Deleted
	if p.rows.keyless {
		deleted -= p.Inserted // without a key, a changed row is a deletion and an insertion
	}
	limit := p.file.Method.DeleteLimit()
	tooMany := func() bool { return float64(deleted)*100 > limit*float64(before) }
	if p.file.Force || p.Rows == 0 && p.file.Method.AllowEmpty || !tooMany() {
		return nil
	}
	if !p.findings.scanned && p.target.External {
		// DynamoDB's own count can be hours old.
		before = 0
		units, err := p.target.Table.Scan(ctx, p.target.Size.Bytes, func(store.Row) error { before++; return nil })
		if p.ReadUnits += units; err != nil {
			return err
		}
	}
	if before <= smallDataset || !tooMany() {
		return nil
	}
	return fault.Refusalf("the file would take away %d of the dataset's %d rows (%.1f%%), and max_delete_percent is %v; if the file is whole, raise that or use --force",
		deleted, before, 100*float64(deleted)/float64(before), limit)
}
