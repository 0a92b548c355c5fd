package json

import (
	"context"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/internal/recordpath"
)

// survey lists the arrays that could be the records, in a file that is one object.
func (d *document) survey(ctx context.Context) ([]recordpath.Candidate, error) {
	in, err := d.open(ctx)
	if err != nil {
		return nil, err
	}
	if in.PeekKind() != '{' {
		in.more()
		return nil, in.err
	}
	s := surveyor{stream: in}
	s.object(nil)
	if in.more() { // objects one after another are each a record
		return nil, nil
	}
	if in.err == nil && s.namesApart != "" {
		return nil, fault.Refusalf("the rows are arrays, and %q seems to hold their column names; make those the first row, or set `record_path`, with `header_row` 0", s.namesApart)
	}
	return s.candidates, in.err
}

type surveyor struct {
	*stream
	candidates []recordpath.Candidate
	// namesApart is a list of column names that stands beside an array of arrays.
	namesApart string
}

func (s *surveyor) object(path []string) {
	var beside []string
	first, names, hasGrid := len(s.candidates), "", false
	for s.token(); s.more(); {
		name := s.token().String()
		switch s.PeekKind() {
		case '{':
			s.object(append(slices.Clip(path), name))
		case '[':
			s.token()
			for s.more() && s.PeekKind() == 'n' {
				s.token()
			}
			member := s.PeekKind()
			if (member == '{' || member == '[' || member == ']') && len(s.candidates) <= format.MaxColumns {
				s.candidates = append(s.candidates, recordpath.Candidate{Path: append(slices.Clip(path), name), Empty: member == ']'})
			}
			if slices.Contains([]string{"columns", "fields", "header", "headers"}, strings.ToLower(name)) {
				names = name
			} else if member == '[' {
				hasGrid = true
			}
			for s.more() {
				s.skip()
			}
			s.token()
		default:
			if s.skip() && len(beside) < maxBeside {
				beside = append(beside, name)
			}
		}
	}
	s.token()
	if hasGrid && names != "" {
		s.namesApart = names
	}
	for i := first; i < min(len(s.candidates), first+recordpath.Shown); i++ {
		s.candidates[i].Beside = append(s.candidates[i].Beside, beside...)
	}
}

// An object's identity, if it has one, is among its first fields.
const maxBeside = 64
