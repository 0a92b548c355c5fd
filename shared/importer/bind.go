package importer

import (
	"cmp"
	"slices"

	"sluice/shared/catalog"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/table"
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
		p.known = catalog.Catalog{}
	}
	if m.Format == job.Listing {
		completeListing(m)
	}
	switch known := p.known.Keys; {
	case !holdsRows:
	case len(m.IDKeys) == 0 || sameColumns(m.IDKeys, known):
		m.IDKeys = known
	case p.run.Table.External: // the table's own key rules, whichever columns fill it
	case p.delivery.force && isSnapshot(m):
		p.rekey = true
	case len(known) == 0:
		return fault.Settingsf("the dataset %q has no key, but id_keys is %q; %s", name, m.IDKeys, howToRekey)
	default:
		return fault.Settingsf("the dataset %q has the key %q, but id_keys is %q; %s", name, known, m.IDKeys, howToRekey)
	}
	if err := settleAction(m, p.run.Table.External); err != nil {
		return err
	}
	if p.run.Table.External && !p.delivery.rule.Table.Exclusive && isSnapshot(m) {
		return fault.Settingsf("a replace deletes every item of %s that the file lacks; set table.exclusive to true if nothing else writes there, or upsert instead", p.run.Table.Name)
	}
	return nil
}

const howToRekey = "a dataset has one key: if its column was only renamed, keep id_keys and set columns.NAME.from; " +
	"to change it, import a whole file with --key, --action replace and --force"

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

func sameColumns(a, b []string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(name string) bool { return indexOfColumn(b, name) < 0 })
}

func indexOfColumn(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return table.SameName(other, name) })
}

// completeListing keeps a file named 2024-01-01 or 0042 from being taken for anything but a name.
func completeListing(m *job.Method) {
	m.InferTypes, m.AllowMissingColumns = new(false), true
	m.Action = cmp.Or(m.Action, job.Replace)
	if len(m.IDKeys) == 0 {
		m.IDKeys = []string{"path"}
	}
}
