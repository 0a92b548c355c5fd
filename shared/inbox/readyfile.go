package inbox

import (
	"path"
	"slices"
	"strings"

	"sluice/shared/filename"
)

func setsByReadyFile(m *ruleMethod, parts, readyFiles []*file) []partSet {
	closedBy := map[*file][]*file{}
	for _, part := range parts {
		ready := readyFileOf(m, part, readyFiles)
		closedBy[ready] = append(closedBy[ready], part)
	}
	open := closedBy[nil]
	var sets []partSet
	for _, ready := range readyFiles {
		closed := closedBy[ready]
		if len(closed) == 0 {
			continue
		}
		older, own := withoutEarlierDays(m, closed)
		// A part of this set that is newer than the ready file shows that it came too early.
		isEarly := slices.ContainsFunc(groupByName(m, slices.Concat(own, open)), func(group []*file) bool {
			return containsAny(group, own) && containsAny(group, open)
		})
		open = append(open, older...)
		if isEarly {
			open = append(open, own...)
			continue
		}
		set := partSet{parts: own, readyFile: ready, complete: true, findings: gapFindings(m, own)}
		if len(groupByName(m, own)) > 1 {
			set.findings = mixedParts(own, "one ready file covers parts whose names belong to several snapshots")
		}
		sets = append(sets, set)
	}
	slices.SortStableFunc(open, func(a, b *file) int { return a.time().Compare(b.time()) })
	for _, group := range groupByName(m, open) {
		sets = append(sets, partSet{parts: group})
	}
	return sets
}

func containsAny(files, others []*file) bool {
	return slices.ContainsFunc(files, func(f *file) bool { return slices.Contains(others, f) })
}

// readyFileOf returns the first ready file that is not older than the part, of those that are most likely meant for it, or nil.
func readyFileOf(m *ruleMethod, part *file, readyFiles []*file) *file {
	var closer *file
	best := 0
	for _, ready := range readyFiles {
		kinship := kinshipOf(m, part.remote.Path, ready.remote.Path)
		if kinship > best {
			best, closer = kinship, nil
		}
		// Servers tell time in whole seconds.
		if kinship > 0 && kinship == best && closer == nil && ready.remote.Modified.Unix() >= part.remote.Modified.Unix() {
			closer = ready
		}
	}
	return closer
}

// kinshipOf grades how well a ready file's name fits a part's. Zero means that it is another set's.
func kinshipOf(m *ruleMethod, part, ready string) int {
	partDate, readyDate := filename.Date(part, m.order.NameDate), filename.Date(ready, m.order.NameDate)
	if partDate != "" && readyDate != "" && partDate != readyDate {
		return 0
	}
	kinship := 1
	if partDate != "" && partDate == readyDate {
		kinship++
	}
	if path.Dir(part) == path.Dir(ready) {
		kinship++
	}
	rest, named := strings.CutPrefix(part, strings.TrimSuffix(ready, path.Ext(ready)))
	if named && !filename.HasNumber(rest[:min(len(rest), 1)]) { // run1.ready is not for run17-1.csv
		kinship++
	}
	return kinship
}

// withoutEarlierDays sets aside the parts that are of an earlier date than the newest, if the newest date has the same parts again.
func withoutEarlierDays(m *ruleMethod, parts []*file) (older, own []*file) {
	dateOf := func(f *file) string { return filename.Date(f.remote.Path, m.order.NameDate) }
	newest := dateOf(parts[len(parts)-1])
	for _, part := range parts {
		if dateOf(part) == newest {
			own = append(own, part)
		} else {
			older = append(older, part)
		}
	}
	if len(older) == 0 || own[0].time().Sub(older[len(older)-1].time()) < slowGap && !shareUndatedName(older, own) {
		return nil, parts
	}
	return older, own
}

// shareUndatedName reports whether a file of each has the same name but for its date.
func shareUndatedName(a, b []*file) bool {
	return slices.ContainsFunc(a, func(one *file) bool {
		return slices.ContainsFunc(b, func(other *file) bool {
			return filename.WithoutDate(one.remote.Path) == filename.WithoutDate(other.remote.Path)
		})
	})
}
