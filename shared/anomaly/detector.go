package anomaly

import (
	"github.com/zeebo/xxh3"

	"sluice/shared/finding"
	"sluice/shared/guard"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

const (
	// The sample has sampledCells cells, within these bounds on its rows.
	sampledCells   = 1 << 15
	minSampledRows = 32
	maxSampledRows = 1024
)

// Detector gathers evidence as the plan.Observer of one comparison.
// A row that is unchanged and not sampled costs it two hashes of the key.
type Detector struct {
	evidence evidence
	watches  []*watch

	// previous is the file's last record so far, and awaitsBelow its place in the sample, if it has one.
	previous       []record.Value
	previousFilled []int
	awaitsBelow    *sampledRow
	// olds and news match evidence.columns, and are reused for each row.
	olds, news []record.Value

	// unusual and habitual are the findings of the last Report, by whether an approval had made them usual.
	unusual, habitual []finding.Finding
}

// evidence is all that the checks look at.
type evidence struct {
	in    Input
	usual usual
	// past is the part of usual about files of this one's scope.
	past scopeHistory
	// hasNewKey says that other columns make the key from now on, so that stored rows and the file's do not correspond.
	hasNewKey bool
	// keysMove says that a record that stays can show as a deletion and an insertion: its content is its key,
	// or a declaration changes how its key is written.
	keysMove bool

	// columns are in order of name, as in an item.
	columns []*column
	sample  bottomK[sampledRow]
	// records counts the file's records, and markedDeletions the rows that delete_when marks.
	records, markedDeletions int
	lastKeys                 keyRing
	changes                  tally
	insertions, deletions    tally
	// deletedTail has the deleted rows among usual.Tail, by their key's hash.
	deletedTail  map[uint64]*tally
	delta        deltaEvidence
	writtenBytes int64

	// These are set once the comparison has ended.
	result *plan.Result
	file   File
}

// sampledRow is a record of the file. Its cells match evidence.columns.
type sampledRow struct {
	keyShape uint32
	cells    []cell
	// isStored says that the table has the key, so that the cells have old values.
	isStored bool
}

// NewDetector returns a Detector for one file.
func NewDetector(in Input) *Detector {
	e := evidence{in: in, usual: decodeUsual(in.Remembered.Usual), deletedTail: map[uint64]*tally{}}
	e.past = e.usual.Scopes[scopeOf(in.Method)]
	e.keysMove = guard.KeysMove(in.Method, in.Table)
	for _, change := range in.Table.Changes {
		e.hasNewKey = e.hasNewKey || change.Kind == schema.KeyReplaced
	}
	for _, key := range in.Table.Keys {
		e.keysMove = e.keysMove || e.past.isRedeclared(in.Method, key)
	}
	e.columns = e.chooseColumns()
	rows := sampledCells / max(len(e.columns), 1)
	e.sample = newBottomK[sampledRow](min(max(rows, minSampledRows), maxSampledRows))
	for _, hash := range e.usual.Tail {
		e.deletedTail[hash] = &tally{}
	}
	e.delta = newDeltaEvidence(in.Method, e.usual.LastDelta)
	return &Detector{
		evidence: e,
		watches:  newWatches(in),
		previous: make([]record.Value, len(in.Table.Columns)),
		olds:     make([]record.Value, len(e.columns)),
		news:     make([]record.Value, len(e.columns)),
	}
}

// FileRecord implements plan.Observer.
func (d *Detector) FileRecord(key string, row *table.Row) {
	e := &d.evidence
	if row.Disposition == table.Deletion {
		e.markedDeletions++
		return
	}
	hash := xxh3.HashString(key)
	e.records++
	e.lastKeys.add(hash)
	if d.awaitsBelow != nil {
		for i, c := range e.columns {
			d.awaitsBelow.cells[i].below = c.valueIn(row.Values)
		}
		d.awaitsBelow = nil
	}
	sampled := e.sample.add(hash)
	if sampled != nil && sampled.cells == nil {
		sampled.keyShape = shapeOfKey(key)
		sampled.cells = make([]cell, len(e.columns))
		clipped := clip(key)
		for i, c := range e.columns {
			sampled.cells[i] = cell{key: clipped, after: c.valueIn(row.Values), above: c.valueIn(d.previous)}
		}
		d.awaitsBelow = sampled
	}
	d.keepAsPrevious(row)
}

func (d *Detector) keepAsPrevious(row *table.Row) {
	for _, column := range d.previousFilled {
		d.previous[column] = record.Value{}
	}
	for _, column := range row.Filled {
		d.previous[column] = row.Values[column]
	}
	d.previousFilled = append(d.previousFilled[:0], row.Filled...)
}

// Compared implements plan.Observer.
func (d *Detector) Compared(key string, before, after record.Item) {
	e := &d.evidence
	row := rowKey{text: key, hash: xxh3.HashString(key)}
	isChanged := before != after
	if isChanged {
		e.countChange(row, before, after)
	}
	if before == "" || after == "" {
		return
	}
	if isChanged {
		for _, w := range d.watches {
			w.compare(row, before, after)
		}
	}
	sampled := e.sample.find(row.hash)
	if e.hasNewKey || !isChanged && sampled == nil {
		return
	}
	decode(before, e.columns, d.olds)
	decode(after, e.columns, d.news)
	for i, c := range e.columns {
		if d.olds[i].Text != d.news[i].Text {
			c.countChange(row, d.olds[i], d.news[i])
		}
	}
	if sampled == nil {
		return
	}
	sampled.isStored = true
	for i := range sampled.cells {
		sampled.cells[i].before = valueOf(d.olds[i])
		sampled.cells[i].after = valueOf(d.news[i])
	}
}

func (e *evidence) countChange(key rowKey, before, after record.Item) {
	e.changes.addRecord(key, before, after)
	e.writtenBytes += int64(len(after))
	e.delta.add(key, before, after)
	if before == "" {
		e.insertions.addRecord(key, before, after)
	}
	if after != "" {
		return
	}
	e.deletions.addRecord(key, before, after)
	last := e.deletedTail[key.hash]
	if last != nil {
		last.addRecord(key, before, after)
	}
}

// decode puts an item's values in the places of their columns.
func decode(item record.Item, columns []*column, into []record.Value) {
	clear(into)
	at := 0
	for name, value := range item.All() {
		for at < len(columns) && columns[at].name < name {
			at++
		}
		if at < len(columns) && columns[at].name == name {
			into[at] = value
			at++
		}
	}
}

// finish hands each column its part of the sample.
func (e *evidence) finish(result *plan.Result, file File) {
	e.result = result
	e.file = file
	rows := e.sample.all()
	for i, c := range e.columns {
		c.inFile = nil
		c.sample = nil
		for _, row := range rows {
			c.inFile = append(c.inFile, &row.cells[i])
			if row.isStored {
				c.sample = append(c.sample, &row.cells[i])
			}
		}
	}
}

// matched counts the rows that are both in the file and in the table.
func (e *evidence) matched() int { return e.result.Updated + e.result.Unchanged }

// estimate returns how many matched rows some of a column's sampled cells stand for.
func (e *evidence) estimate(c *column, some cells) int {
	return len(some) * e.matched() / max(len(c.sample), 1)
}

// isSelection reports whether the file names only a minority of the stored rows. Its sender has chosen them
// because they changed, often for one reason, so it is no surprise if they all change alike.
func (e *evidence) isSelection() bool {
	return !e.in.Method.IsSnapshot() && 2*e.matched() < e.result.Before.Rows
}
