package importer

import (
	"cmp"
	"context"

	"sluice/shared/schema"
	"sluice/shared/store"

	"sluice/shared/fault"
	"sluice/shared/job"
)

// bind settles the method's key and action, and holds it to the one table and key that the dataset has.
func (p *preparation) bind() error {
	name, before, m := p.run.Dataset, p.run.Before, &p.method
	holdsRows := before.Catalog != "" && before.Table.Name != ""
	switch {
	case holdsRows && m.Action == job.Catalog:
		return fault.Settingsf("the dataset %q holds rows, and `sluice describe` already shows its catalog; give catalog_method another dataset_name", name)
	case holdsRows && before.Table != p.run.Table && before.Table.External:
		return fault.Settingsf("the dataset %q is kept in the table %s; set table.name to that, or use another dataset name", name, before.Table.Name)
	case holdsRows && before.Table != p.run.Table:
		return fault.Settingsf("the dataset %q is kept in a table of Sluice's; remove table.name, or use another dataset name", name)
	case !holdsRows:
		p.known = schema.Catalog{}
	}
	if m.Format == job.Listing {
		completeListing(m)
	}
	if !p.run.Table.External { // else once the table is open
		if err := p.resolveKey(nil); err != nil {
			return err
		}
	}
	if err := settleAction(m, p.run.Table.External); err != nil {
		return err
	}
	if p.run.Table.External && !p.delivery.rule.Table.Exclusive && isSnapshot(m) {
		return fault.Settingsf("a replace deletes every item of %s that the file lacks; set table.exclusive to true if nothing else writes there, or upsert instead", p.run.Table.Name)
	}
	return nil
}

func (p *preparation) resolveKey(user *schema.UserTable) (err error) {
	p.method.IDKeys, err = schema.ResolveKey(schema.KeyInput{
		Dataset:    p.run.Dataset,
		Declared:   p.method.IDKeys,
		Remembered: p.known,
		UserTable:  user,
		MayChange:  p.delivery.force && isSnapshot(&p.method),
	})
	return err
}

func (p *preparation) userTable() *schema.UserTable {
	scan := func(ctx context.Context, each func(store.Row) error) error {
		units, err := p.table.Scan(ctx, 0, each)
		p.run.ReadUnits += units
		return err
	}
	return &schema.UserTable{Info: p.table.Info(), Scan: scan}
}

// settleAction gives a method without an action the default: upsert where there is a key, else replace.
func settleAction(m *job.Method, keyedByTable bool) error {
	if len(m.IDKeys) > 0 || keyedByTable {
		m.Action = cmp.Or(m.Action, job.Upsert)
		return nil
	}
	m.Action = cmp.Or(m.Action, job.Replace)
	if isSnapshot(m) && m.DeleteWhen.Column == "" {
		return nil
	}
	return fault.Settingsf("only a replace of the whole dataset works without a key, and the dataset has none; name the key columns in id_keys, or with --key")
}

// completeListing keeps a file named 2024-01-01 or 0042 from being taken for anything but a name.
func completeListing(m *job.Method) {
	m.InferTypes, m.AllowMissingColumns = new(false), true
	m.Action = cmp.Or(m.Action, job.Replace)
	if len(m.IDKeys) == 0 {
		m.IDKeys = []string{"path"}
	}
}
