package guard

import (
	"sluice/shared/fault"
	"sluice/shared/schema"
)

// changedPadding stops keys that would no longer match the stored ones for their leading zeros.
func changedPadding(in Input) error {
	if in.Force {
		return nil
	}
	for i := range min(len(in.Table.Padding), len(in.Result.Padding)) {
		name := in.Table.Keys[i]
		stored, found := in.Table.Padding[i], in.Result.Padding[i]
		pad := in.Method.Column(name).Pad
		padsStoredKeys := widens(pad, stored)
		switch {
		case stored.StrippedIn(found):
			return fault.ChangedPadding.Refusalf("the keys in column %q have lost the leading zeros that pad the dataset's to %d digits, "+
				"so they would not match; set columns.%[1]s.pad to %[2]d, or use --force if they are other keys", name, stored.Longest)
		case padsStoredKeys && !in.Method.IsSnapshot():
			return fault.Settingsf("columns.%s.pad is %d, and the dataset has shorter keys, which would no longer match; "+
				"import a whole file with that declaration and the action replace, or remove the declaration", name, pad)
		case found.StrippedIn(stored) && !padsStoredKeys:
			return fault.ChangedPadding.Refusalf("the keys in column %q are padded with leading zeros to %d digits and the dataset's are not, "+
				"so they would not match; send them as before, or set columns.%[1]s.pad and replace the dataset, or use --force", name, found.Longest)
		}
	}
	return nil
}

// widens reports whether a declared pad changes some of the stored keys.
func widens(pad int, stored schema.Padding) bool { return stored.Longest > 0 && stored.Shortest < pad }
