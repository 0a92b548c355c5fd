package anomaly

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	if e.rekeyed || undone.rows < minChanges || undone.rows < len(e.usual.LastDelta) {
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

// shapeOfKey hashes the form of a key: its letters in front of a number, its punctuation, and whether its numbers are long.
// V000123 and V17 have one shape, and SKU-123 and 4006381333931 each another.
func shapeOfKey(key string) uint32 {
	const (
		maxPrefix  = 4
		longDigits = 10
	)
	var shape []rune
	prefix := strings.IndexFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	if prefix > 0 && prefix <= maxPrefix && hasDigit(key) {
		shape = []rune(key[:prefix])
	}
	var last rune
	var run int
	for _, r := range key {
		switch {
		case unicode.IsDigit(r):
			r = '9'
		case unicode.IsLetter(r) || unicode.IsSpace(r):
			r = 'a'
		}
		run++
		if r != last {
			run = 1
		}
		if run == 1 || r == '9' && run == longDigits {
			shape = append(shape, r)
		}
		last = r
	}
	return nameHash(string(shape))
}

// foreignKeys finds that a delta is mostly new keys of another shape, and outnumbers the dataset.
// A dataset can double at a stroke, or start a new series of keys, but seldom both.
func foreignKeys(e *evidence) []finding.Finding {
	const minRows = 10
	known := e.knownKeyShapes()
	stored, inserted := e.result.Before.Rows, e.result.Inserted
	// The application's rows in a shared table have keys that no file has shown.
	if e.in.Method.IsSnapshot() || e.in.Shared || e.rekeyed || len(known) == 0 || stored < minRows || inserted <= stored {
		return nil
	}
	rows := e.sample.all()
	foreign := 0
	for _, row := range rows {
		if !slices.Contains(known, row.keyShape) {
			foreign++
		}
	}
	if share(foreign, len(rows)) < 0.8 {
		return nil
	}
	return []finding.Finding{{
		Kind: finding.ForeignKeys,
		Message: fmt.Sprintf("the file adds %s to a dataset of %s, and their keys have another form: it may belong to another feed",
			text.Count(inserted, "row"), text.Grouped(stored)),
		Rows:     inserted,
		Examples: e.insertions.examples(),
	}}
}

// knownKeyShapes returns the shapes of the dataset's keys, or none if they are too many to know.
// Until they have been learned, the samples in the key's profile stand in, provided that they agree.
func (e *evidence) knownKeyShapes() []uint32 {
	remembered := e.in.Remembered
	if e.usual.Version > 0 || len(remembered.Keys) != 1 {
		return e.usual.KeyShapes
	}
	var shapes []uint32
	for _, c := range remembered.Columns {
		if c.Name != remembered.Keys[0] || c.Profile == nil {
			continue
		}
		for _, key := range append([]string{c.Profile.Min, c.Profile.Max}, c.Profile.Samples...) {
			shapes = append(shapes, shapeOfKey(key))
		}
	}
	if len(union(shapes)) != 1 {
		return nil
	}
	return shapes[:1]
}

// nextKeyShapes returns the shapes of the dataset's keys once the file is imported.
func (e *evidence) nextKeyShapes() []uint32 {
	const (
		maxShapes    = 32
		keysPerShape = 5 // with fewer, the next key is likely to have yet another
	)
	rows := e.sample.all()
	var shapes []uint32
	for _, row := range rows {
		shapes = append(shapes, row.keyShape)
	}
	known := e.knownKeyShapes()
	switch {
	case len(e.in.Table.Keys) == 0:
		return nil
	case e.in.Method.IsSnapshot() || e.result.Before.Rows == 0:
		shapes = union(shapes)
	case e.result.Inserted == 0 || len(known) == 0:
		return known
	default:
		shapes = union(shapes, known)
	}
	if len(shapes) > maxShapes || len(shapes) > 1 && len(shapes)*keysPerShape > e.result.After.Rows {
		return nil
	}
	return shapes
}

// excessiveWrites finds that the plan would write over a hundred times the file's unpacked size.
// Names repeated in every item make a table some times larger than its file, but not that much.
func excessiveWrites(e *evidence) []finding.Finding {
	const (
		maxFactor = 100
		minBytes  = 10 << 20 // less costs about a cent
	)
	if e.file.Bytes <= 0 || e.writtenBytes < minBytes || e.writtenBytes <= maxFactor*e.file.Bytes {
		return nil
	}
	rows := e.result.Inserted + e.result.Updated
	return []finding.Finding{{
		Kind: finding.ExcessiveWrites,
		Message: fmt.Sprintf("the file would write %s MB in %s, %s times its own size, at a cost of %s: "+
			"a long name or value may be repeated in every record", text.Grouped(int(e.writtenBytes>>20)), text.Count(rows, "row"),
			text.Grouped(int(e.writtenBytes/e.file.Bytes)), text.Count(e.result.WriteUnits, "write unit")),
		Rows:     rows,
		Examples: e.changes.examples(),
	}}
}
