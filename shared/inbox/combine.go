package inbox

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"sluice/shared/filename"
	"sluice/shared/finding"
)

const (
	// slowGap between two parts is worth a look, until a person has approved it once. After a mixedGap they are of different days.
	slowGap  = time.Hour
	mixedGap = 12 * time.Hour
)

// splitIntoSets takes all the files of a method with combine, and returns the snapshots whose parts are all there, and the others.
func splitIntoSets(all pendingImport) (complete, incomplete []pendingImport) {
	m := all.method
	files := slices.SortedStableFunc(slices.Values(all.files), func(a, b *file) int { return a.time().Compare(b.time()) })
	var parts, readyFiles, imported []*file
	for _, f := range files {
		isReadyFile := m.method.IsReadyFile(f.remote.Path)
		isOpen := f.isOpen(m)
		switch {
		case isOpen && isReadyFile:
			readyFiles = append(readyFiles, f)
		case isOpen:
			parts = append(parts, f)
		case !isReadyFile && !f.hasDueAction(): // one that awaits its action is only left over from the last snapshot
			imported = append(imported, f)
		}
	}
	var sets []partSet
	if m.method.Combine.ExpectFiles > 0 {
		sets = setsByCount(m, parts)
	} else {
		sets = setsByReadyFile(m, parts, readyFiles)
	}
	for _, set := range sets {
		p := pendingImport{method: m, dataset: all.dataset, files: set.parts, findings: set.findings}
		switch {
		case !slices.ContainsFunc(set.parts, func(f *file) bool { return f.isPending(m) }):
		case !set.complete:
			p.waitsFor = "the rest of the snapshot's parts"
			incomplete = append(incomplete, p)
		case set.readyFile != nil:
			unchanged := unchangedParts(set.parts, imported)
			p.files = slices.Concat(unchanged, []*file{set.readyFile}, set.parts)
			if len(p.findings) == 0 {
				p.findings = correctionFindings(m, unchanged, set.parts)
			}
			complete = append(complete, p)
		default:
			complete = append(complete, p)
		}
	}
	return complete, incomplete
}

// partSet is the parts, in order of time, that seem to make one snapshot.
type partSet struct {
	parts     []*file
	readyFile *file
	complete  bool
	findings  []finding.Finding
}

func setsByCount(m *ruleMethod, parts []*file) []partSet {
	expected := m.method.Combine.ExpectFiles
	var sets []partSet
	for _, named := range groupByName(m, parts) {
		groups := [][]*file{named}
		if len(named) > expected { // the names do not tell the days apart, but the times may
			groups = splitAtGaps(named)
		}
		for _, group := range groups {
			set := partSet{parts: group, complete: len(group) >= expected, findings: gapFindings(m, group)}
			if len(group) > expected {
				set.findings = mixedParts(group, fmt.Sprintf("%d parts are waiting and expect_files is %d", len(group), expected))
			}
			sets = append(sets, set)
		}
	}
	return sets
}

// groupByName tells sets apart as far as names can: by their dates, and numbered parts by all but their last number.
func groupByName(m *ruleMethod, parts []*file) [][]*file {
	var groups [][]*file
	for _, sameDate := range groupBy(parts, func(name string) string { return filename.Date(name, m.order.NameDate) }) {
		numbered := groupBy(sameDate, filename.WithoutLastNumber)
		oneShape := len(groupBy(sameDate, filename.Shape)) == 1
		// Where each name is alone of its kind, as in part1of5, the last number is not the part's.
		if oneShape && len(numbered) < len(sameDate) {
			groups = append(groups, numbered...)
		} else {
			groups = append(groups, sameDate)
		}
	}
	return groups
}

// groupBy keeps the files' order within each group. The key is not given the extension, whose digits number nothing.
func groupBy(files []*file, keyOf func(name string) string) [][]*file {
	byKey := map[string][]*file{}
	for _, f := range files {
		key := keyOf(strings.TrimSuffix(f.remote.Path, path.Ext(f.remote.Path)))
		byKey[key] = append(byKey[key], f)
	}
	var groups [][]*file
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}

func splitAtGaps(parts []*file) [][]*file {
	var groups [][]*file
	start := 0
	for i := 1; i <= len(parts); i++ {
		if i == len(parts) || parts[i].time().Sub(parts[i-1].time()) >= slowGap {
			groups = append(groups, parts[start:i])
			start = i
		}
	}
	return groups
}

// gapFindings doubts parts that came far apart, unless their names give them one date.
func gapFindings(m *ruleMethod, parts []*file) []finding.Finding {
	if filename.Date(parts[0].remote.Path, m.order.NameDate) != "" {
		return nil
	}
	var longest time.Duration
	var after *file
	for i := 1; i < len(parts); i++ {
		gap := parts[i].time().Sub(parts[i-1].time())
		if gap > longest {
			longest, after = gap, parts[i]
		}
	}
	if longest < slowGap {
		return nil
	}
	findings := mixedParts(parts, fmt.Sprintf("%s is dated %s after the part before it", after.remote.Path, longest.Round(time.Minute)))
	if longest < mixedGap {
		findings[0].Kind = finding.SlowParts
	}
	return findings
}

func mixedParts(parts []*file, reason string) []finding.Finding {
	message := reason + ", so the parts may be of more than one snapshot; approving imports them as one"
	return []finding.Finding{{Kind: finding.MixedParts, Message: message, Rows: len(parts)}}
}
