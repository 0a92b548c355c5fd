package json

import (
	"context"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

// candidates are the places that could hold the records.
type candidates struct {
	arrays []recordpath.Candidate
	// keyed is the outermost object whose members are like objects, as records keyed by their id are.
	keyed recordpath.Candidate
}

func (c candidates) all() []recordpath.Candidate {
	if c.keyed.Path == nil {
		return c.arrays
	}
	return append([]recordpath.Candidate{c.keyed}, c.arrays...)
}

// choose returns the path of the records, or none if the document is one record. It never chooses a keyed object,
// since that may as well be one record with like parts.
func (c candidates) choose() ([]string, error) {
	chosen, err := recordpath.Choose(c.arrays)
	var path []string
	if err == nil && chosen >= 0 {
		path = c.arrays[chosen].Path
	}
	if c.keyed.Path == nil || c.keyed.IsOwned() {
		return path, err
	}
	object := c.keyed.Path[:len(c.keyed.Path)-1]
	if len(path) == 0 || len(path) > len(object) && slices.Equal(path[:len(object)], object) {
		return nil, recordpath.NotEvident(c.all())
	}
	return path, nil
}

// findCandidates looks through a file that is one object.
func (d *document) findCandidates(ctx context.Context) (candidates, error) {
	in, err := d.open(ctx)
	if err != nil {
		return candidates{}, err
	}
	if in.PeekKind() != '{' {
		in.more()
		return candidates{}, in.err
	}
	f := candidateFinder{in: in}
	f.object(nil)
	if in.more() { // objects one after another are each a record
		return candidates{}, nil
	}
	if in.err == nil && f.separateHeader != "" {
		return candidates{}, fault.Refusalf("the rows are arrays, and %q seems to hold their column names; "+
			"make those the first row, or set `record_path`, with `header_row` 0", f.separateHeader)
	}
	return candidates{arrays: f.candidates, keyed: f.keyed}, in.err
}

type candidateFinder struct {
	in         *stream
	candidates []recordpath.Candidate
	keyed      recordpath.Candidate
	// separateHeader is a list of column names that stands beside an array of arrays.
	separateHeader string
}

// object returns the names of the object's first members.
func (f *candidateFinder) object(path []string) (members []string) {
	const comparedMembers = 8
	var firstObject []string
	count, alike := 0, 0
	keyedBefore := f.keyed.Path != nil
	var beside []string
	first := len(f.candidates)
	names := ""
	hasGrid := false
	f.in.token()
	for f.in.more() {
		name := f.in.token().String()
		count++
		if len(members) < comparedMembers {
			members = append(members, name)
		}
		switch f.in.PeekKind() {
		case '{':
			inner := f.object(append(slices.Clip(path), name))
			if firstObject == nil {
				firstObject = inner
			}
			if slices.ContainsFunc(inner, func(name string) bool { return slices.Contains(firstObject, name) }) {
				alike++
			}
		case '[':
			f.in.token()
			for f.in.more() && f.in.PeekKind() == 'n' {
				f.in.token()
			}
			member := f.in.PeekKind()
			if (member == '{' || member == '[' || member == ']') && len(f.candidates) <= format.MaxColumns {
				f.candidates = append(f.candidates, recordpath.Candidate{Path: append(slices.Clip(path), name), Empty: member == ']'})
			}
			if slices.Contains([]string{"columns", "fields", "header", "headers"}, strings.ToLower(name)) {
				names = name
			} else if member == '[' {
				hasGrid = true
			}
			for f.in.more() {
				f.in.skip()
			}
			f.in.token()
		default:
			if f.in.skip() && len(beside) < maxBeside {
				beside = append(beside, name)
			}
		}
	}
	f.in.token()
	if hasGrid && names != "" {
		f.separateHeader = names
	}
	for i := first; i < min(len(f.candidates), first+recordpath.Shown); i++ {
		f.candidates[i].Beside = append(f.candidates[i].Beside, beside...)
	}
	switch {
	case alike >= 2 && alike*10 >= count*9 && (!keyedBefore || len(path) < len(f.keyed.Path)-1):
		f.keyed = recordpath.Candidate{Path: append(slices.Clip(path), anyName)}
	case !keyedBefore && f.keyed.Path != nil:
		f.keyed.Beside = append(f.keyed.Beside, beside...)
	}
	return members
}

// An object's identity, if it has one, is among its first fields.
const maxBeside = 64
