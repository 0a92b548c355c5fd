package anomaly

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/text"
)

// pastFile has the hashes of an imported file's name and bytes. It is stored as JSON.
type pastFile struct {
	Name    uint32 `json:"name"`
	Content uint64 `json:"content"`
}

func pastFileOf(file File) pastFile {
	return pastFile{Name: nameHash(file.Name), Content: xxh3.HashString(file.SHA256)}
}

// resentFile finds the name and bytes of an earlier file, after files of other names.
// A sender who always uses one name may well go back to earlier content, but one who names each file anew does not go back to a name.
func resentFile(e *evidence) []finding.Finding {
	this := pastFileOf(e.file)
	at := slices.Index(e.usual.Files, this)
	if at < 0 || e.file.SHA256 == "" || e.changes.rows == 0 {
		return nil
	}
	since := e.usual.Files[at+1:]
	if !slices.ContainsFunc(since, func(later pastFile) bool { return later.Name != this.Name }) {
		return nil
	}
	return []finding.Finding{{
		Kind: finding.ResentFile,
		Message: fmt.Sprintf("a file with this name and these bytes was imported before, and %s since; it would change %s: "+
			"an old file may have been sent again", text.Count(len(since), "other file"), text.Count(e.changes.rows, "row")),
		Rows:     e.changes.rows,
		Examples: e.changes.examples(),
	}}
}

// deltaSampleSize is how many of a delta's changes are remembered.
const deltaSampleSize = 32

// pastChange has the hashes of a key that a delta changed, and of the record that it had before. It is stored as JSON.
type pastChange struct {
	Key    uint64 `json:"key"`
	Before uint64 `json:"before"`
}

// deltaEvidence samples the changes of a delta, or counts those of the last delta that a snapshot takes back.
type deltaEvidence struct {
	isSnapshot bool
	made       bottomK[pastChange]
	// earlier is pastChange.Before by pastChange.Key.
	earlier map[uint64]uint64
	undone  tally
}

func newDeltaEvidence(method job.Method, last []pastChange) deltaEvidence {
	d := deltaEvidence{isSnapshot: method.IsSnapshot(), made: newBottomK[pastChange](deltaSampleSize), earlier: map[uint64]uint64{}}
	for _, change := range last {
		d.earlier[change.Key] = change.Before
	}
	return d
}

func (d *deltaEvidence) add(key rowKey, before, after record.Item) {
	if d.isSnapshot {
		earlier, found := d.earlier[key.hash]
		if found && earlier == xxh3.HashString(string(after)) {
			d.undone.addRecord(key, before, after)
		}
		return
	}
	made := d.made.add(key.hash)
	if made != nil {
		*made = pastChange{Key: key.hash, Before: xxh3.HashString(string(before))}
	}
}

// undoneDelta finds that a snapshot undoes all of the delta just before it.
// A later snapshot may take back a change or two, but hardly every one of several.
func undoneDelta(e *evidence) []finding.Finding {
	const minChanges = 3
	undone := &e.delta.undone
	mayHaveMoved := e.hasNewKey || e.keysMove && e.result.Inserted >= undone.rows
	if mayHaveMoved || undone.rows < minChanges || undone.rows < len(e.usual.LastDelta) {
		return nil
	}
	return []finding.Finding{{
		Kind: finding.UndoneDelta,
		Message: fmt.Sprintf("the snapshot takes back what the update just before it changed in %s: "+
			"it may be older than that update, and have been slow to arrive", text.Count(e.usual.LastDeltaRows, "row")),
		Rows:     e.usual.LastDeltaRows,
		Examples: undone.examples(),
	}}
}
