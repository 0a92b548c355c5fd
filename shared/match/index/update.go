package index

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"sluice/shared/changeset"
	"sluice/shared/document"
	"sluice/shared/ledger"
	"sluice/shared/store"
)

// MaxChanges is the most records in a delta or in a pending segment. It bounds the time that making one takes.
const MaxChanges = 200_000

// Update brings a dataset's stored index up to date. Its caller has the table's lock, and may repeat it after any fault.
type Update struct {
	Store store.Store
	// Dir takes the temporary files.
	Dir string
	// ConfirmLock returns nil if no other writer can have taken the table.
	ConfirmLock func(context.Context) error

	// Dataset is as it was before the run.
	Dataset ledger.Dataset
	// Next describes the index to make, apart from its segments.
	Next  Manifest
	Steps Steps
	Table store.Table
	Size  store.Size

	// Plan is what the run has changed. It is nil if that is not known, so that only a scan will do.
	Plan *changeset.Reader
	// PlanIsWhole says that the plan puts every row that the table has.
	PlanIsWhole bool
	// Early is the base of such a plan, if it was started before.
	Early *EarlyBase
	// Rebuild asks for a new base, even if the index is up to date.
	Rebuild bool
	// Scanned is the table's fingerprint before the run, if the run has compared all of it.
	Scanned *uint64

	// ReadUnits counts what Run has used.
	ReadUnits float64
}

// Run stores the new segments beside the current ones, and then switches the manifest over.
func (u *Update) Run(ctx context.Context) error {
	old, err := LoadManifest(ctx, u.Store.Entries, u.Dataset.Name)
	if err != nil {
		return err
	}
	next, err := u.nextManifest(ctx, old)
	if err != nil || next == old {
		return err
	}
	if err := u.switchTo(ctx, old, next); err != nil {
		return err
	}
	for _, replaced := range []Ref{old.Base, old.Delta} {
		if replaced.Blob == next.Base.Blob || replaced.Blob == next.Delta.Blob {
			continue
		}
		if err := u.empty(ctx, replaced); err != nil {
			return err
		}
	}
	return nil
}

// Remove drops the dataset's index, if it has one. It needs only Store, ConfirmLock and Dataset.
func (u *Update) Remove(ctx context.Context) error {
	old, err := LoadManifest(ctx, u.Store.Entries, u.Dataset.Name)
	if err != nil || old == (Manifest{}) {
		return err
	}
	if err := errors.Join(u.empty(ctx, old.Base), u.empty(ctx, old.Delta)); err != nil {
		return err
	}
	return u.switchTo(ctx, old, Manifest{})
}

func (u *Update) nextManifest(ctx context.Context, old Manifest) (Manifest, error) {
	serves := !u.Rebuild && old.Serves(u.Dataset, u.Steps, u.Next.TableID)
	if serves && old.RunNumber == u.Next.RunNumber && old.Catalog == u.Next.Catalog && u.Plan == nil {
		return old, nil // an earlier attempt got that far
	}
	wasEdited := u.Scanned != nil && *u.Scanned != old.Fingerprint
	if !serves || wasEdited || u.Plan == nil || u.PlanIsWhole {
		return u.rebuild(ctx, old)
	}
	next, err := u.extend(ctx, old)
	if errors.Is(err, ErrDamaged) || errors.Is(err, errDeltaFull) {
		return u.rebuild(ctx, old)
	}
	return next, err
}

func (u *Update) rebuild(ctx context.Context, old Manifest) (Manifest, error) {
	base, err := u.newBase(ctx, old.Base)
	next := u.Next
	next.Base = base.ref
	next.Fingerprint = base.fingerprint
	return next, err
}

type storedBase struct {
	ref         Ref
	fingerprint uint64
}

func (u *Update) newBase(ctx context.Context, current Ref) (storedBase, error) {
	if u.PlanIsWhole && u.Early.serves(u.Steps, current) {
		return u.Early.base, nil
	}
	u.Early.Close() // it would write to the same name
	file, err := u.buildBase(ctx)
	if err != nil {
		return storedBase{}, err
	}
	return u.saveBase(ctx, file, current)
}

func (u *Update) buildBase(ctx context.Context) (*File, error) {
	if u.PlanIsWhole {
		return BuildFromPlan(ctx, u.Dir, u.Steps, u.Plan)
	}
	file, units, err := BuildFromTable(ctx, u.Dir, u.Steps, u.Table, u.Size)
	u.ReadUnits += units
	return file, err
}

// saveBase also closes the file.
func (u *Update) saveBase(ctx context.Context, file *File, current Ref) (storedBase, error) {
	defer file.Close()
	ref, err := u.save(ctx, file, "base", current)
	return storedBase{ref: ref, fingerprint: file.fingerprint}, err
}

var errDeltaFull = errors.New("the delta is full")

// extend makes the delta again, from the old one and the plan. Doing so twice gives the same records.
func (u *Update) extend(ctx context.Context, old Manifest) (Manifest, error) {
	if err := u.checkBase(ctx, old.Base); err != nil {
		return old, err
	}
	file, err := Download(ctx, u.Store.Blobs, u.Dir, old.Delta)
	if err != nil {
		return old, err
	}
	defer file.Close()
	next := u.Next
	next.Base = old.Base
	next.Delta = old.Delta
	after := fingerprint{sum: old.Fingerprint}
	changes, err := u.changes(ctx, &after)
	next.Fingerprint = after.sum
	if err != nil || len(changes) == 0 {
		return next, err
	}
	delta, err := u.nextDelta(file, changes)
	if err != nil {
		return old, err
	}
	defer delta.Close()
	next.Delta, err = u.save(ctx, delta, "delta", old.Delta)
	return next, err
}

// changes returns what the delta must take in, and applies the plan to the fingerprint. Unless a scan has shown
// that nothing was edited by hand, that is every row that the file names, whether or not its indexed values change.
func (u *Update) changes(ctx context.Context, after *fingerprint) ([]change, error) {
	var changes []change
	var claimed []string
	for entry, err := range u.Plan.Entries(ctx) {
		if err != nil {
			return nil, err
		}
		if len(changes)+len(claimed) > MaxChanges {
			return nil, errDeltaFull
		}
		switch entry.Op {
		case changeset.ClaimGroup:
		case changeset.ClaimKey:
			if u.Scanned == nil && u.Table.Info().CheckKey(entry.Key) == nil {
				claimed = append(claimed, strings.Clone(entry.Key))
			}
		default:
			before := after.sum
			after.apply(u.Steps, entry.Change)
			if u.Scanned == nil || after.sum != before {
				item := u.Steps.project(entry.After)
				changes = append(changes, change{key: strings.Clone(entry.Key), item: item, deleted: entry.Op == store.Delete})
			}
		}
	}
	if len(claimed) == 0 {
		return changes, nil
	}
	units, err := u.Table.Get(ctx, claimed, func(row store.Row) error {
		changes = append(changes, change{key: row.Key, item: u.Steps.project(row.Item)})
		return nil
	})
	u.ReadUnits += units
	slices.SortStableFunc(changes, func(a, b change) int { return strings.Compare(a.key, b.key) }) // Get has no order
	return changes, err
}

// nextDelta makes a delta of the changes, and of those in the old delta that they do not replace.
func (u *Update) nextDelta(old *File, changes []change) (*File, error) {
	if old != nil {
		earlier, err := openSegment(old.data, u.Steps)
		if err != nil {
			return nil, err
		}
		replaced := map[string]bool{}
		for _, c := range changes {
			replaced[c.key] = true
		}
		changes = slices.Grow(changes, earlier.len())
		for c := range earlier.changes() {
			if !replaced[c.key] {
				changes = append(changes, c)
			}
		}
	}
	// Replaced documents still count towards how common a word is, so they must not be a large share.
	if len(changes) > MaxChanges || u.Scanned != nil && len(changes) > u.Size.Rows/5 {
		return nil, errDeltaFull
	}
	return build(u.Dir, u.Steps, len(changes), func(b *builder) error {
		for _, c := range changes {
			if err := b.addToDelta(c); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkBase verifies a small base whole. A large one would slow a small delta down, so that only looks for its last byte,
// and leaves the rest to a run that changes nothing or compares the whole table.
func (u *Update) checkBase(ctx context.Context, base Ref) error {
	const small = 16 << 20
	if base.Size > small && u.Plan.Ref.Len() > 0 && u.Scanned == nil {
		return copyPart(ctx, io.Discard, u.Store.Blobs, base, base.Size-1, 1)
	}
	file, err := Download(ctx, u.Store.Blobs, u.Dir, base)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = openSegment(file.data, u.Steps)
	return err
}

// save stores a segment under the one of its two names that is not in use. So a run that dies leaves no blob that nobody knows of.
func (u *Update) save(ctx context.Context, file *File, kind string, current Ref) (Ref, error) {
	prefix := Blobs + ledger.Slug(u.Dataset.Name) + "/" + kind
	name := prefix + "-1"
	if name == current.Blob {
		name = prefix + "-2"
	}
	if err := u.ConfirmLock(ctx); err != nil {
		return Ref{}, err
	}
	return file.upload(ctx, u.Store.Blobs, name)
}

func (u *Update) switchTo(ctx context.Context, old, next Manifest) error {
	if err := u.ConfirmLock(ctx); err != nil {
		return err
	}
	_, err := manifestDocument(u.Store.Entries, u.Dataset.Name).Update(ctx, func(stored *Manifest) error {
		switch {
		case *stored == next:
			return document.ErrUnchanged
		case *stored != old:
			return store.ErrConflict
		case next == Manifest{}:
			return document.ErrRemove
		}
		*stored = next
		return nil
	})
	return err
}

// empty frees a segment's space, for which no right to delete from the bucket is needed.
func (u *Update) empty(ctx context.Context, ref Ref) error {
	if ref.Blob == "" {
		return nil
	}
	if err := u.ConfirmLock(ctx); err != nil {
		return err
	}
	return u.Store.Blobs.Put(ctx, ref.Blob, io.NewSectionReader(bytes.NewReader(nil), 0, 0))
}
