package importer

import (
	"context"
	"errors"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/table"
)

var typesOfKinds = map[record.Kind]record.Type{
	record.String: record.TypeString, record.Number: record.TypeNumber, record.Bool: record.TypeBoolean,
	record.List: record.TypeList, record.Map: record.TypeMap,
}

// readForExternal reads the file in the terms of a table that the user made: its key, and the
// spelling and types of the attributes that it already has. It also returns the key's attributes.
func (p *preparation) readForExternal(ctx context.Context, options *table.Options) (*table.Table, []string, error) {
	info := p.table.Info()
	keyNames, err := adoptKey(info, options)
	if err != nil {
		return nil, nil, err
	}
	t, err := p.delivery.parcel.read(ctx, p.delivery.sheet, *options)
	if err != nil {
		return nil, nil, err
	}
	learned, err := p.learn(ctx, t, options.Known)
	if err == nil && len(learned) == 0 {
		return t, keyNames, nil
	}
	if err = errors.Join(err, t.Close()); err != nil {
		return nil, nil, err
	}
	options.Known = slices.DeleteFunc(slices.Clone(options.Known), func(known table.Column) bool {
		return slices.ContainsFunc(learned, func(c table.Column) bool { return table.SameName(c.Name, known.Name) })
	})
	options.Known = append(options.Known, learned...)
	t, err = p.delivery.parcel.read(ctx, p.delivery.sheet, *options)
	return t, keyNames, err
}

// adoptKey pairs id_keys with the table's key attributes: by name where they match, and otherwise in order.
func adoptKey(info store.TableInfo, options *table.Options) (names []string, err error) {
	for _, attribute := range info.Key {
		if typesOfKinds[attribute.Kind] == "" {
			return nil, fault.Settingsf("the key attribute %q of the table %s is binary, which no file's column is; use a table with string or number keys", attribute.Name, info.Name)
		}
		names = append(names, attribute.Name)
		options.KeyTypes = append(options.KeyTypes, typesOfKinds[attribute.Kind])
	}
	keys := slices.Clone(options.Shape.IDKeys)
	if len(keys) == 0 {
		keys = slices.Clone(names)
	}
	if len(keys) != len(names) {
		return nil, fault.Settingsf("the table %s has the key %q, but id_keys is %q; name one column for each key attribute", info.Name, names, keys)
	}
	options.Known = slices.Clone(options.Known)
	for i, name := range names {
		at := indexOfColumn(keys, name)
		if at < 0 {
			continue
		}
		keys[at], keys[i] = keys[i], name
		if !slices.ContainsFunc(options.Known, func(c table.Column) bool { return table.SameName(c.Name, name) }) {
			options.Known = append(options.Known, table.Column{Name: name, Type: options.KeyTypes[i]})
		}
	}
	options.Shape.IDKeys = keys
	return names, nil
}

// learn returns the columns new to the dataset that the table spells or types otherwise than the file suggests.
// Applications read those attributes, so a code that they hold as text must not become a number.
func (p *preparation) learn(ctx context.Context, t *table.Table, known []table.Column) (learned []table.Column, err error) {
	fresh := slices.DeleteFunc(slices.Clone(t.Columns), func(column table.Column) bool {
		return column.Type == "" || slices.Contains(t.Keys, column.Name) ||
			slices.ContainsFunc(known, func(c table.Column) bool { return c.Name == column.Name && c.Type != "" })
	})
	if len(fresh) == 0 {
		return nil, nil
	}
	held, err := p.sampleTypes(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range p.table.Info().IndexKeys {
		if held[key.Name].Kind() != key.Kind {
			held[key.Name] = typesOfKinds[key.Kind]
		}
	}
	for _, column := range fresh {
		name := column.Name
		if _, exact := held[name]; !exact {
			for other := range held {
				if table.SameName(other, name) && (name == column.Name || other < name) {
					name = other
				}
			}
		}
		if name != column.Name || held[name] != "" && held[name] != column.Type {
			learned = append(learned, table.Column{Name: name, Type: held[name]})
		}
	}
	return learned, nil
}

// sampleTypes returns the attributes of the table's first items. One with values of several kinds has no type.
func (p *preparation) sampleTypes(ctx context.Context) (map[string]record.Type, error) {
	const sampleSize = 1000
	enough := errors.New("enough")
	held, rows := map[string]record.Type{}, 0
	units, err := p.table.Scan(ctx, 0, func(row store.Row) error {
		for name, value := range row.Item.All() {
			was, seen := held[name]
			switch found := typeOf(value); {
			case found == "" || was == found:
			case !seen:
				held[name] = found
			case was.Kind() == record.String && found.Kind() == record.String:
				held[name] = record.TypeString
			default:
				held[name] = ""
			}
		}
		if rows++; rows == sampleSize {
			return enough
		}
		return nil
	})
	if p.run.ReadUnits += units; errors.Is(err, enough) {
		err = nil
	}
	return held, err
}

func typeOf(value record.Value) record.Type {
	if value.Kind == record.String {
		for _, candidate := range []record.Type{record.TypeDate, record.TypeDateTime, record.TypeTime} {
			if converted, err := table.Convert(value, table.Column{Type: candidate}); err == nil && converted == value {
				return candidate
			}
		}
	}
	return typesOfKinds[value.Kind]
}
