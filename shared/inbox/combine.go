package inbox

import (
	"slices"

	"sluice/shared/fault"
)

// setState says whether the parts of a snapshot can be imported.
type setState uint8

const (
	nothingNew setState = iota
	incomplete
	complete
)

// selectParts narrows all the files of a method with combine to the parts of the waiting snapshot.
func selectParts(set pendingImport) (pendingImport, setState) {
	m := set.method
	files := slices.SortedFunc(slices.Values(set.files), func(a, b *file) int { return m.order.Compare(m.positionOf(a), m.positionOf(b)) })
	var fresh, old, ready []*file
	for _, f := range files {
		isReadyFile := m.method.IsReadyFile(f.remote.Path)
		switch {
		case isReadyFile && f.isPending(m):
			ready = append(ready, f)
		case f.isPending(m):
			fresh = append(fresh, f)
		case !isReadyFile && !f.hasDueAction(): // one that awaits its action is only left over from the last snapshot
			old = append(old, f)
		}
	}
	set.files = fresh
	expected := m.method.Combine.ExpectFiles
	switch {
	case len(fresh) == 0:
		return set, nothingNew
	case len(fresh) < expected:
		return set, incomplete
	case len(fresh) == expected:
		return set, complete
	case expected > 0:
		set.refusal = fault.Refusalf("%d parts are waiting and expect_files is %d, so they are not one snapshot; "+
			"send one set of parts again, or correct expect_files", len(fresh), expected)
		return set, complete
	case len(ready) == 0 || ready[len(ready)-1].remote.Modified.Unix() < set.newest().remote.Modified.Unix():
		return set, incomplete
	}
	// Where parts are written over in place, one that has not changed still belongs to the whole.
	if !slices.ContainsFunc(fresh, func(f *file) bool { return f.record.Rewritten }) {
		old = nil
	}
	set.files = slices.Concat(old, ready, fresh)
	return set, complete
}
