package anomaly

import (
	"fmt"
	"slices"

	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/text"
)

// tailLength is how many of a snapshot's final keys are remembered.
const tailLength = 16

// keyRing keeps the hashes of the last keys of a file.
type keyRing struct {
	hashes [tailLength]uint64
	added  int
}

func (r *keyRing) add(hash uint64) {
	r.hashes[r.added%tailLength] = hash
	r.added++
}

func (r *keyRing) lastFirst() []uint64 {
	var hashes []uint64
	for i := range min(r.added, tailLength) {
		hashes = append(hashes, r.hashes[(r.added-1-i)%tailLength])
	}
	return hashes
}

// loss is what a run deletes because the file lacks it. It is stored as JSON.
type loss struct {
	// Of counts the stored rows that the file replaces.
	Of       int `json:"of"`
	Deleted  int `json:"deleted"`
	Inserted int `json:"inserted"`
	// AtEnd says that the previous snapshot's last row is among the deleted.
	AtEnd bool `json:"at_end,omitempty"`
}

func (l loss) net() int { return l.Deleted - l.Inserted }

func (l loss) isReplaced() bool { return 2*l.Inserted > l.Deleted }

// loss returns false where absent rows are not deleted, or where the job says that they should go.
func (e *evidence) loss() (loss, bool) {
	method, result := e.in.Method, e.result
	replaces := method.IsSnapshot() || len(method.ReplaceWithin) > 0
	isDeclared := e.hasNewKey || e.past.Filter != filterHash(method) || e.records == 0 && method.AllowEmpty
	l := loss{Deleted: max(result.Deleted-e.markedDeletions, 0), Inserted: result.Inserted, AtEnd: len(e.lostTail()) > 0}
	l.Of = l.Deleted + e.matched()
	if e.keysMove {
		l.Deleted = max(l.net(), 0)
		l.Inserted = 0
	}
	return l, replaces && !isDeclared && l.Of > 0
}

// lostTail returns the final rows of the previous snapshot that are all deleted, from the last one backwards.
func (e *evidence) lostTail() []finding.Example {
	var lost []finding.Example
	for _, hash := range e.usual.Tail {
		deleted := e.deletedTail[hash]
		if deleted.rows == 0 {
			break
		}
		lost = append(lost, deleted.examples()...)
	}
	return lost
}

// cutShort finds that the deleted keys are the last rows of the previous snapshot.
//
// Deletions that fall anywhere take the last n rows with a chance of their share to the power of n. A rolling window
// that lists its newest rows first does lose its end, but gains about as many rows, and has done so before.
func cutShort(e *evidence) []finding.Finding {
	const (
		minRows   = 3
		maxChance = 0.001
	)
	l, applies := e.loss()
	lost := e.lostTail()
	if !applies || !e.in.Method.IsSnapshot() || e.in.Method.DeleteLimit() == 100 || min(len(lost), l.Deleted) < minRows {
		return nil
	}
	chance := 1.0
	for i := range min(len(lost), l.Deleted) {
		chance *= share(e.result.Deleted-i, l.Of-i)
	}
	hasRolled := slices.ContainsFunc(e.past.Losses, func(past loss) bool {
		return past.AtEnd && past.isReplaced() && past.Deleted >= minRows && l.Deleted <= 2*past.Deleted
	})
	if chance > maxChance || l.isReplaced() || hasRolled {
		return nil
	}
	return []finding.Finding{{
		Kind: finding.CutShort,
		Message: fmt.Sprintf("the file lacks %s of the dataset's %s, among them the last rows of the previous snapshot: "+
			"the export or the upload may have stopped early", text.Grouped(l.Deleted), text.Count(l.Of, "row")),
		Rows:     l.Deleted,
		Examples: lost[:finding.MaxExamples],
	}}
}

// manyDeletions finds far more deletions than the dataset's runs have had.
func manyDeletions(e *evidence) []finding.Finding {
	l, applies := e.loss()
	// Whoever raises max_delete_percent has said how many deletions are in order.
	isAllowed := e.in.Method.DeleteLimit() > job.Guards{}.DeleteLimit()
	if !applies || isAllowed {
		return nil
	}
	var usualShare float64
	for _, past := range e.past.Losses {
		usualShare = max(usualShare, share(past.Deleted, past.Of))
	}
	if !losesMost(l, e.result.Before.Rows, usualShare) && !exceedsHistory(l, len(e.past.Losses), usualShare) {
		return nil
	}
	of := fmt.Sprintf("the dataset's %s", text.Count(l.Of, "row"))
	if !e.in.Method.IsSnapshot() {
		of = fmt.Sprintf("the %s in the groups that it replaces", text.Count(l.Of, "row"))
	}
	history := ""
	if len(e.past.Losses) > 0 {
		history = fmt.Sprintf(", where recent files took away %.1f%% at most", 100*usualShare)
	}
	return []finding.Finding{{
		Kind: finding.ManyDeletions,
		Message: fmt.Sprintf("the file lacks %s of %s (%.1f%%)%s: a part may be missing, or a filter left on",
			text.Grouped(l.Deleted), of, 100*share(l.Deleted, l.Of), history),
		Rows:     l.Deleted,
		Examples: e.deletions.examples(),
	}}
}

// losesMost is the rule for a small dataset, in which a few rows are a large share.
func losesMost(l loss, datasetRows int, usualShare float64) bool {
	return l.net() >= 3 && share(l.net(), datasetRows) > max(0.5, 1.5*usualShare)
}

// exceedsHistory compares a loss with the largest share that so many earlier runs have deleted.
// Master data loses well under 2% between two files. A feed that turns over faster replaces what it loses,
// so deletions that insertions make up for count only against a history.
func exceedsHistory(l loss, runs int, usualShare float64) bool {
	const (
		shortHistory = 3
		longHistory  = 8
	)
	gross := share(l.Deleted, l.Of)
	net := share(l.net(), l.Of)
	minRows := 8
	if l.Of >= 30 && gross > 0.1 {
		minRows = 5
	}
	switch {
	case l.Deleted < minRows:
		return false
	case net > 0.02 && l.net() >= minRows && gross > 2*usualShare:
		return true
	case runs >= shortHistory && gross > max(0.02, 5*usualShare):
		return true
	default:
		return runs >= longHistory && l.net() >= 100 && net > max(0.005, 10*usualShare)
	}
}
