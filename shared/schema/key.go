package schema

import (
	"slices"

	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/text"
)

// KeyInput is what decides a dataset's key. None of it comes from the file.
type KeyInput struct {
	// Dataset is its name, for messages.
	Dataset string
	// Declared is id_keys.
	Declared   []string
	Remembered Catalog
	// UserTable is nil unless the records go to a table that the user made.
	UserTable *UserTable
	// MayChange lets the declared key replace the remembered one, as a forced snapshot may.
	MayChange bool
}

const howToRekey = "a dataset has one key: if its column was only renamed, keep id_keys and set columns.NAME.from; " +
	"to change it, import a whole file with --key, --action replace and --force"

// ResolveKey returns the key columns, in the dataset's order, to be used as Shape.IDKeys from then on.
// Its errors are settings faults.
func ResolveKey(in KeyInput) ([]string, error) {
	keys, remembered := in.Declared, in.Remembered.Keys
	switch {
	case in.Remembered.isNew():
	case len(keys) == 0 || sameNames(keys, remembered):
		keys = remembered
	case in.UserTable != nil: // the table's own key is used, whichever columns fill it
	case in.MayChange:
	case len(remembered) == 0:
		return nil, fault.Settingsf("the dataset %q has no key, but id_keys is %s; %s", in.Dataset, text.List(keys), howToRekey)
	default:
		return nil, fault.Settingsf("the dataset %q has the key %s, but id_keys is %s; %s",
			in.Dataset, text.List(remembered), text.List(keys), howToRekey)
	}
	if in.UserTable != nil {
		return pairWithAttributes(keys, in.UserTable.Info)
	}
	return keys, nil
}

// pairWithAttributes gives each key attribute of a table its column: by name where one matches, and otherwise in order.
func pairWithAttributes(keys []string, info store.TableInfo) ([]string, error) {
	for _, attribute := range info.Key {
		if typeOfKind[attribute.Kind] == "" {
			return nil, fault.Settingsf("the key attribute %q of the table %s is binary, and a file's columns cannot be; "+
				"use a table with string or number keys", attribute.Name, info.Name)
		}
	}
	attributes := store.AttributeNames(info.Key)
	if len(keys) == 0 {
		return attributes, nil
	}
	if len(keys) != len(attributes) {
		return nil, fault.Settingsf("the table %s has the key %s, but id_keys is %s; name one column for each key attribute",
			info.Name, text.List(attributes), text.List(keys))
	}
	paired := slices.Clone(keys)
	for i, attribute := range attributes {
		at := indexOfName(paired, attribute)
		if at >= 0 {
			paired[at] = paired[i]
			paired[i] = attribute
		}
	}
	return paired, nil
}

// sameNames reports whether two lists have the same names, in any order.
func sameNames(a, b []string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(name string) bool { return indexOfName(b, name) < 0 })
}

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return record.SameName(other, name) })
}
