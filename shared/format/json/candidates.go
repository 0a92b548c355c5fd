package json

import (
	"context"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

// findCandidates lists the arrays that could be the records, in a file that is one object.
func (d *document) findCandidates(ctx context.Context) ([]recordpath.Candidate, error) {
	in, err := d.open(ctx)
	if err != nil {
		return nil, err
	}
	if in.PeekKind() != '{' {
		in.more()
		return nil, in.err
	}
	f := candidateFinder{in: in}
	f.object(nil)
	if in.more() { // objects one after another are each a record
		return nil, nil
	}
	if in.err == nil && f.separateHeader != "" {
		return nil, fault.Refusalf("the rows are arrays, and %q seems to hold their column names; "+
			"make those the first row, or set `record_path`, with `header_row` 0", f.separateHeader)
	}
	return f.candidates, in.err
}

type candidateFinder struct {
	in         *stream
	candidates []recordpath.Candidate
	// separateHeader is a list of column names that stands beside an array of arrays.
	separateHeader string
}

func (f *candidateFinder) object(path []string) {
	var beside []string
	first := len(f.candidates)
	names := ""
	hasGrid := false
	f.in.token()
	for f.in.more() {
		name := f.in.token().String()
		switch f.in.PeekKind() {
		case '{':
			f.object(append(slices.Clip(path), name))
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
}

// An object's identity, if it has one, is among its first fields.
const maxBeside = 64
