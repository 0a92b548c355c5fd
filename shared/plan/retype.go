package plan

import (
	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// retyper gives stored values their newly declared types. A row that stays must keep its key,
// or the file's record and the stored one would both be there afterwards.
type retyper struct {
	// changes are by the column's name.
	changes     map[string]schema.Change
	changesKeys bool
	// checkOnly leaves the stored values alone, since others write to the table too.
	checkOnly  bool
	keys       []string
	remembered schema.Catalog
}

func newRetyper(file File, mode store.TableMode) retyper {
	r := retyper{
		changes:    map[string]schema.Change{},
		checkOnly:  mode == store.SharedTable,
		keys:       file.Table.Keys,
		remembered: file.Remembered,
	}
	for _, change := range file.Table.Changes {
		if change.Kind == schema.ColumnRetyped && (change.IsKey || !r.checkOnly) {
			r.changes[change.Column.Name] = change
			r.changesKeys = r.changesKeys || change.IsKey
		}
	}
	return r
}

func (r retyper) any() bool { return len(r.changes) > 0 }

// convertRow returns a stored row with the new types.
func (r retyper) convertRow(key string, item record.Item) (record.Item, error) {
	if !r.any() {
		return item, nil
	}
	fields := item.Fields()
	for i, field := range fields {
		value, err := r.convert(key, field.Name, field.Value)
		if err != nil {
			return "", err
		}
		fields[i].Value = value
	}
	return record.NewItem(fields), nil
}

// convert returns a value of the stored row that has that key, with its column's new type.
func (r retyper) convert(key, name string, value record.Value) (record.Value, error) {
	change, retyped := r.changes[name]
	if !retyped {
		return value, nil
	}
	converted, err := schema.Convert(value, change.Column)
	switch {
	case err == nil && change.IsKey && converted.Text != value.Text:
		return value, r.keyWouldChange(key)
	case r.checkOnly:
		return value, nil
	case err != nil:
		return value, fault.Settingsf("columns.%s.type is %s, but the stored row %q cannot take that type: %w; "+
			"correct that row in the same file, or replace the dataset", name, change.Column.Type, key, err)
	default:
		return converted, nil
	}
}

// formerKey returns the key that a record of the file would have under the remembered types.
func (r retyper) formerKey(item record.Item) string {
	parts := make([]string, len(r.keys))
	for i, name := range r.keys {
		value := item.Get(name)
		former, _ := r.remembered.Column(name)
		converted, err := schema.Convert(value, former)
		if err == nil {
			value = converted
		}
		parts[i] = value.Text
	}
	return record.JoinKey(parts...)
}

func (r retyper) keyWouldChange(key string) error {
	var change schema.Change
	for _, name := range r.keys {
		if r.changes[name].IsKey {
			change = r.changes[name]
		}
	}
	const remedy = "import a whole file with that declaration and the action replace, which changes the stored keys, or remove the declaration"
	switch {
	case change.From != change.Column.Type:
		return fault.Settingsf("the key column %q is declared as %s and stored as %s, "+
			"so the stored key %q would be written another way and no longer match; "+remedy,
			change.Column.Name, change.Column.Type, change.From, key)
	case change.Column.Normalize != "":
		return fault.Settingsf("the key column %q is newly normalized as %s, "+
			"so the stored key %q would be written another way and no longer match; "+remedy,
			change.Column.Name, change.Column.Normalize, key)
	default:
		return fault.Settingsf("the stored key %q holds an invisible character or an apostrophe that guards a formula, "+
			"which keys no longer keep, so the file's key would not match it; "+
			"import a whole file with the action replace, which changes the stored keys", key)
	}
}
