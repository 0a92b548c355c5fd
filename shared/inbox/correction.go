package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice/shared/filename"
	"sluice/shared/finding"
	"sluice/shared/ledger"
)

// Under ready_file, a part that is written over in place is loaded again with the parts that it was loaded with before.

// findEarlierSets fills in loadedWith where a ready file is waiting. It asks the runs, since the record of a part
// that has been written over may never have had its outcome, or may be another job's.
func findEarlierSets(ctx context.Context, l *ledger.Ledger, files []*file) error {
	_, sets := groupFiles(files)
	for _, all := range sets {
		runs := map[string]ledger.Run{}
		for _, part := range possibleSiblings(all) {
			id := runIDOf(part, all.method)
			if runs[id].ID != "" {
				continue
			}
			earlier, err := l.Run(ctx, id)
			if err != nil && !errors.Is(err, ledger.ErrNoRun) {
				return err
			}
			runs[id] = earlier
		}
		for _, f := range all.files {
			f.loadedWith = append(f.loadedWith, runs[runIDOf(f, all.method)].Origin.Files...)
		}
	}
	return nil
}

// runIDOf names a run that the method has made of the file, or is empty.
func runIDOf(f *file, m *ruleMethod) string {
	outcomes := f.outcomesOf(m)
	if len(outcomes) == 0 {
		return ""
	}
	return ledger.RunID(outcomes[0].Dataset, outcomes[0].Number)
}

// possibleSiblings returns the parts that have had a run and, by their names, are of one set with a part that has not.
// So a folder that keeps all its days does not cost a call for each.
func possibleSiblings(all pendingImport) []*file {
	m := all.method
	isOpen := func(f *file) bool { return f.isOpen(m) }
	isReadyFile := func(f *file) bool { return m.method.IsReadyFile(f.remote.Path) }
	if !slices.ContainsFunc(all.files, func(f *file) bool { return isReadyFile(f) && isOpen(f) }) {
		return nil
	}
	var siblings []*file
	for _, group := range groupByName(m, slices.DeleteFunc(slices.Clone(all.files), isReadyFile)) {
		if slices.ContainsFunc(group, isOpen) {
			siblings = append(siblings, slices.DeleteFunc(group, isOpen)...)
		}
	}
	return siblings
}

// unchangedParts returns the imported parts that were loaded together with an earlier version of one of the new parts.
func unchangedParts(parts, imported []*file) []*file {
	isNew := map[string]bool{}
	for _, part := range parts {
		isNew[part.remote.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(imported), func(f *file) bool {
		return !slices.ContainsFunc(f.loadedWith, func(kept ledger.KeptFile) bool { return isNew[kept.Path] })
	})
}

// correctionFindings doubts that the unchanged parts belong with the new ones, which may be all of the next snapshot,
// or the start of it. Both are in order of time.
func correctionFindings(m *ruleMethod, unchanged, parts []*file) []finding.Finding {
	if len(unchanged) == 0 {
		return nil
	}
	all := slices.Concat(unchanged, parts)
	if len(groupByName(m, all)) > 1 {
		return mixedParts(all, "a corrected part was loaded before with parts whose names are of several snapshots")
	}
	oldest := unchanged[0]
	age := parts[len(parts)-1].time().Sub(oldest.time())
	if age < mixedGap || filename.Date(oldest.remote.Path, m.order.NameDate) != "" {
		return nil
	}
	findings := mixedParts(all, fmt.Sprintf("%s has not been sent again, and is dated %s before the newest part",
		oldest.remote.Path, age.Round(time.Minute)))
	findings[0].Kind = finding.SlowParts // some senders write only the parts that have changed, and one approval teaches that
	return findings
}
