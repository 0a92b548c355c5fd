package plan

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"sluice/shared/changeset"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/text"
)

// A late file does what it would have done in its proper place, less what newer files would then have written over.

// handleLateRecord plans a record whose key a newer file has named. Before is empty if the row is not stored.
func (c *comparison) handleLateRecord(e entry, before record.Item, newer *claim) error {
	switch {
	case before == "" && newer.is(hasValues):
		return c.skipForNewer(e, before, "a newer file has deleted this key, or replaced its group")
	case before == "":
		if newer.is(skippedUpdate) {
			c.plan.MissedUpdates.addKey(e)
		}
		return c.insert(e)
	case e.op == opDelete && newer.is(skippedInsert):
		return c.skipForNewer(e, before, "a newer file inserts this key")
	case e.op == opDelete && !newer.is(hasValues):
		return c.delete(e.key, before)
	}
	var wanted record.Item
	if e.op != opDelete {
		merged, err := c.merge(e, before, newer)
		if err != nil {
			return err
		}
		wanted = merged
	}
	after, kept, err := c.keepNewerValues(e.key, before, wanted, newer)
	switch {
	case err != nil:
		return err
	case after == before && len(kept) == 0:
		return c.unchanged(e, before)
	case after == before:
		c.plan.Late.addKey(e)
		if err := c.skip(e, "a newer file has set "+text.List(kept)); err != nil {
			return err
		}
		claim := e.planned(store.Change{Op: changeset.ClaimKey, Key: e.key})
		claim.Except = kept
		return c.addClaim(claim)
	case len(kept) > 0:
		if err := c.notePartlySkipped(e, "a newer file has set "+text.List(kept)); err != nil {
			return err
		}
	}
	c.noteCutValue(e, before)
	change := e.planned(store.Change{Op: store.Update, Key: e.key, Before: before, After: after})
	change.Except = kept
	return c.put(e, change)
}

// handleLateAbsence plans a stored row that the file replaces with nothing, and whose key a newer file has named.
func (c *comparison) handleLateAbsence(key string, before record.Item, newer *claim) error {
	if !newer.is(hasValues | skippedInsert) {
		return c.delete(key, before)
	}
	c.plan.Late.addKey(entry{key: key, part: math.MaxInt32}) // after the keys that the file has
	if newer.is(skippedInsert) {
		return c.keep(key, before, changeset.SetNothing)
	}
	after, kept, err := c.keepNewerValues(key, before, "", newer)
	if err != nil {
		return err
	}
	if after == before {
		claim := store.Change{Op: changeset.ClaimKey, Key: key}
		return c.addClaim(changeset.Entry{Change: claim, Effect: changeset.SetRow, Except: kept})
	}
	c.rules.observer.Compared(key, before, after)
	change := store.Change{Op: store.Update, Key: key, Before: before, After: after}
	return c.addChange(changeset.Entry{Change: change, Effect: changeset.SetRow, Except: kept})
}

// keepNewerValues returns the wanted row with the stored values that newer files have set, and the names of those that differ.
func (c *comparison) keepNewerValues(key string, stored, wanted record.Item, newer *claim) (record.Item, []string, error) {
	fields := slices.DeleteFunc(wanted.Fields(), func(f record.Field) bool { return newer.hasSet(f.Name) })
	for name, value := range stored.All() {
		if !newer.hasSet(name) {
			continue
		}
		value, err := c.rules.retyper.convert(key, name, value)
		if err != nil {
			return "", nil, err
		}
		fields = append(fields, record.Field{Name: name, Value: value})
	}
	after := record.NewItem(fields)
	var kept []string
	for _, difference := range record.Diff(wanted, after) {
		kept = append(kept, difference.Name)
	}
	return after, kept, nil
}

func (c *comparison) skipForNewer(e entry, before record.Item, reason string) error {
	c.plan.Late.addKey(e)
	return c.skipAndKeep(e, before, reason, changeset.SetNothing)
}

// notePartlySkipped accounts for a row that counts as updated, though some of its values give way.
func (c *comparison) notePartlySkipped(e entry, reason string) error {
	c.plan.Late.addKey(e)
	return c.note(changeset.PartlySkipped, e, reason)
}

func (e *Examples) addKey(of entry) {
	e.add(of.part, of.number, func() string { return strconv.Quote(of.key) })
}

// LateWarnings says what came of a file's being late.
func (r *Result) LateWarnings() []string {
	var warnings []string
	if r.Late.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("the file came late, so what newer files have set stays as it is, for %s: %s",
			text.Count(r.Late.Count, "key"), r.Late.Join(", ")))
	}
	if r.MissedUpdates.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("the file came late and adds %s for which a newer file's update was skipped; "+
			"import that file again to apply its values: %s", text.Count(r.MissedUpdates.Count, "key"), r.MissedUpdates.Join(", ")))
	}
	return warnings
}
