package anomaly

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sluice/shared/finding"
	"sluice/shared/text"
)

// shapeOfKey hashes the form of a key: its letters in front of a number, its punctuation, and whether its numbers are long.
// V000123 and V17 have one shape, and SKU-123 and 4006381333931 each another.
func shapeOfKey(key string) uint32 {
	const (
		maxPrefix  = 4
		longDigits = 10
	)
	var shape []rune
	prefix := strings.IndexFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	if prefix > 0 && prefix <= maxPrefix && hasDigit(key) {
		shape = []rune(key[:prefix])
	}
	var last rune
	var run int
	for _, r := range key {
		switch {
		case unicode.IsDigit(r):
			r = '9'
		case unicode.IsLetter(r) || unicode.IsSpace(r):
			r = 'a'
		}
		run++
		if r != last {
			run = 1
		}
		if run == 1 || r == '9' && run == longDigits {
			shape = append(shape, r)
		}
		last = r
	}
	return nameHash(string(shape))
}

// foreignKeys finds that a delta is mostly new keys of another shape, and outnumbers the dataset.
// A dataset can double at a stroke, or start a new series of keys, but seldom both.
func foreignKeys(e *evidence) []finding.Finding {
	const minRows = 10
	known := e.knownKeyShapes()
	stored, inserted := e.result.Before.Rows, e.result.Inserted
	// The application's rows in a shared table have keys that no file has shown.
	if e.in.Method.IsSnapshot() || e.in.Shared || e.keysMove || len(known) == 0 || stored < minRows || inserted <= stored {
		return nil
	}
	rows := e.sample.all()
	foreign := 0
	for _, row := range rows {
		if !slices.Contains(known, row.keyShape) {
			foreign++
		}
	}
	if share(foreign, len(rows)) < 0.8 {
		return nil
	}
	return []finding.Finding{{
		Kind: finding.ForeignKeys,
		Message: fmt.Sprintf("the file adds %s to a dataset of %s, and their keys have another form: it may belong to another feed",
			text.Count(inserted, "row"), text.Grouped(stored)),
		Rows:     inserted,
		Examples: e.insertions.examples(),
	}}
}

// knownKeyShapes returns the shapes of the dataset's keys, or none if they are too many to know.
// Until they have been learned, the samples in the key's profile stand in, provided that they agree.
func (e *evidence) knownKeyShapes() []uint32 {
	remembered := e.in.Remembered
	if e.usual.Version > 0 || len(remembered.Keys) != 1 {
		return e.usual.KeyShapes
	}
	var shapes []uint32
	for _, c := range remembered.Columns {
		if c.Name != remembered.Keys[0] || c.Profile == nil {
			continue
		}
		for _, key := range append([]string{c.Profile.Min, c.Profile.Max}, c.Profile.Samples...) {
			shapes = append(shapes, shapeOfKey(key))
		}
	}
	if len(union(shapes)) != 1 {
		return nil
	}
	return shapes[:1]
}

// nextKeyShapes returns the shapes of the dataset's keys once the file is imported.
func (e *evidence) nextKeyShapes() []uint32 {
	const (
		maxShapes    = 32
		keysPerShape = 5 // with fewer, the next key is likely to have yet another
	)
	rows := e.sample.all()
	var shapes []uint32
	for _, row := range rows {
		shapes = append(shapes, row.keyShape)
	}
	known := e.knownKeyShapes()
	switch {
	case len(e.in.Table.Keys) == 0:
		return nil
	case e.in.Method.IsSnapshot() || e.result.Before.Rows == 0:
		shapes = union(shapes)
	case e.result.Inserted == 0 || len(known) == 0:
		return known
	default:
		shapes = union(shapes, known)
	}
	if len(shapes) > maxShapes || len(shapes) > 1 && len(shapes)*keysPerShape > e.result.After.Rows {
		return nil
	}
	return shapes
}
