package plan

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/store"
)

// newerFiles holds what newer plans say beyond single keys. What they say of those goes through the spill, as claims.
type newerFiles struct {
	// indexes number the attributes that the plans name.
	indexes map[string]int
	// replaced are the groups that the files have replaced, one set for each choice of columns.
	replaced  []groups
	snapshots int
}

func newNewerFiles() *newerFiles { return &newerFiles{indexes: map[string]int{}} }

// claim is what newer files have done with one key. A nil claim is that of a key which none has named.
type claim struct {
	// columns are the attributes set, or with allBut those not set.
	columns columnSet
	flags   claimFlags
	// snapshots counts the snapshots that have not set the whole row.
	snapshots int
	// indexes are those of newerFiles.
	indexes map[string]int
}

type claimFlags uint8

const (
	allBut        claimFlags = 1 << iota
	hasValues                // a file has set something
	inserted                 // a file made the row
	skippedInsert            // a file would have made the row, had it not been there
	skippedUpdate            // a file would have changed the row, had it been there
	groupMember              // a file that replaces groups has named the key
)

// stage comes after the staging of a file's own rows. It marks the keys that newer files have named, and takes in their groups.
func (n *newerFiles) stage(ctx context.Context, files []Later, scope *scope, rows *spill) error {
	// A file that replaces nothing can touch no keys but its own. Those of identical rows are not yet numbered.
	var own keyFilter
	if len(files) > 0 && !scope.wholeTable && len(scope.groups.columns) == 0 && !rows.keyless {
		var err error
		own, err = filterOf(rows)
		if err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := n.stageFile(ctx, file, own, rows); err != nil {
			return err
		}
	}
	return nil
}

func (n *newerFiles) stageFile(ctx context.Context, file Later, own keyFilter, rows *spill) error {
	header := file.Plan.Header()
	indexes := n.indexesOf(header.Columns)
	columns := columnSetOf(indexes)
	if file.Snapshot {
		n.snapshots++
	}
	for planned, err := range file.entries(ctx) {
		if err != nil {
			return err
		}
		if planned.Op == changeset.ClaimGroup {
			n.addGroup(header.GroupColumns, planned.Key)
			continue
		}
		goesWithoutSaying := file.Snapshot && planned.Effect == changeset.SetRow && len(planned.Except) == 0
		if goesWithoutSaying || !own.mayHave(planned.Key) {
			continue
		}
		made := n.claimOf(planned, columns, indexes)
		if file.Snapshot {
			made.snapshots = 1
		}
		if len(header.GroupColumns) > 0 && made.is(hasValues) {
			made.flags |= groupMember
		}
		if err := rows.add(&entry{key: planned.Key, op: markClaimed, claim: &made}); err != nil {
			return err
		}
	}
	return nil
}

// claimOf takes an entry of a plan whose columns are those, and have those indexes here.
func (n *newerFiles) claimOf(planned changeset.Entry, columns columnSet, indexes []int) claim {
	var made claim
	unset := n.indexesOf(planned.Except)
	switch planned.Effect {
	case changeset.SetRow:
		made = claim{columns: columnSetOf(unset), flags: hasValues | allBut}
	case changeset.SetColumns:
		for i := range min(len(indexes), 8*len(planned.Unmentioned)) {
			if columnSet(planned.Unmentioned).has(i) {
				unset = append(unset, indexes[i])
			}
		}
		made = claim{columns: columns.without(columnSetOf(unset)), flags: hasValues}
	case changeset.SkippedInsert:
		made.flags = skippedInsert
	case changeset.SkippedUpdate:
		made.flags = skippedUpdate
	}
	if planned.Op == store.Insert {
		made.flags |= inserted
	}
	return made
}

// indexesOf numbers the attributes that are new.
func (n *newerFiles) indexesOf(names []string) []int {
	var indexes []int
	for _, name := range names {
		index, known := n.indexes[name]
		if !known {
			index = len(n.indexes)
			n.indexes[strings.Clone(name)] = index
		}
		indexes = append(indexes, index)
	}
	return indexes
}

func (n *newerFiles) addGroup(columns []string, group string) {
	at := slices.IndexFunc(n.replaced, func(g groups) bool { return slices.Equal(g.columns, columns) })
	if at < 0 {
		at = len(n.replaced)
		n.replaced = append(n.replaced, groups{columns: columns, members: map[string]bool{}})
	}
	n.replaced[at].members[strings.Clone(group)] = true
}

// claimOn completes what the files have said of a key with what they have said of the whole table,
// and of the groups in which its row is wanted and stored. It returns nil if that is nothing.
func (n *newerFiles) claimOn(named *claim, wanted, stored record.Item) *claim {
	if named == nil && n.snapshots == 0 && len(n.replaced) == 0 {
		return nil
	}
	var whole claim
	if named != nil {
		whole = *named
	}
	inReplacedGroup := slices.ContainsFunc(n.replaced, func(g groups) bool { return g.contain(wanted) || g.contain(stored) })
	if whole.snapshots < n.snapshots || inReplacedGroup && !whole.is(groupMember) {
		whole.add(&claim{flags: hasValues | allBut})
	}
	if whole.flags == 0 {
		return nil
	}
	whole.indexes = n.indexes
	return new(whole)
}

func (c *claim) is(flags claimFlags) bool { return c != nil && c.flags&flags != 0 }

// hasSet reports whether a newer file has set the attribute, be it to nothing.
func (c *claim) hasSet(name string) bool {
	if c == nil {
		return false
	}
	index, known := c.indexes[name]
	listed := known && c.columns.has(index)
	return listed != c.is(allBut)
}

// created reports whether all of a stored row comes from newer files, so that it was not there before them.
func (c *claim) created(stored record.Item) bool {
	if !c.is(inserted) {
		return false
	}
	for name := range stored.All() {
		if !c.hasSet(name) {
			return false
		}
	}
	return true
}

// add takes in what another file has done with the key.
func (c *claim) add(other *claim) {
	switch {
	case c.is(allBut) && other.is(allBut):
		c.columns = c.columns.intersect(other.columns)
	case c.is(allBut):
		c.columns = c.columns.without(other.columns)
	case other.is(allBut):
		c.columns = other.columns.without(c.columns)
	default:
		c.columns = c.columns.union(other.columns)
	}
	c.flags |= other.flags
	c.snapshots += other.snapshots
}

func (c *claim) append(block []byte) []byte {
	block = record.AppendText(block, string(c.columns))
	block = append(block, byte(c.flags))
	return binary.AppendUvarint(block, uint64(c.snapshots))
}

func cutClaim(block string) (*claim, string) {
	c := &claim{}
	c.columns, block = cutText[columnSet](block)
	c.flags = claimFlags(block[0])
	c.snapshots, block = record.CutUvarint(block[1:])
	return c, block
}
