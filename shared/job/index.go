package job

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/shared/job/internal/syntax"
	"sluice/shared/record"
)

// maxIndexes is DynamoDB's limit on a table's global secondary indexes.
const maxIndexes = 20

// Index is a column to index, or a pair whose second column sorts. In JSON a single column is a string.
type Index []string

// MarshalJSON writes a single column without brackets.
func (x Index) MarshalJSON() ([]byte, error) { return Names(x).MarshalJSON() }

// UnmarshalJSON reads a column or a list of them.
func (x *Index) UnmarshalJSON(text []byte) error { return (*Names)(x).UnmarshalJSON(text) }

// String returns the columns, with a comma between them.
func (x Index) String() string { return strings.Join(x, ", ") }

func (p *problems) checkIndexes(at settingPath, indexes []Index) {
	if len(indexes) > maxIndexes {
		p.addf(at, "a table can have at most %d; remove some", maxIndexes)
		return
	}
	for i, index := range indexes {
		isSame := func(other Index) bool { return slices.EqualFunc(index, other, record.SameName) }
		switch {
		case p.unparsed[at.index(i)]:
		case len(index) == 0 || len(index) > 2:
			p.addf(at.index(i), `has %d columns; give one, or a pair such as ["order_id", "line"] whose second column sorts`, len(index))
		case slices.ContainsFunc(indexes[:i], isSame):
			p.addf(at, "names %q twice (letter case and outer spaces do not count); keep one", index.String())
		default:
			p.checkColumnNames(at.index(i), index)
		}
	}
}

// assignIndexes adds the indexes of a --set value such as vat_id,[order_id,line].
// Brackets around the whole value are the list's, so a lone pair is [[order_id,line]].
func assignIndexes(list *yaml.Node, value string) {
	for _, member := range syntax.SplitList(value) {
		columns := syntax.SplitList(member)
		if !strings.HasPrefix(member, "[") || len(columns) < 2 {
			columns = []string{member}
		}
		index := &yaml.Node{Kind: yaml.SequenceNode}
		for _, column := range columns {
			index.Content = append(index.Content, syntax.TextNode(column))
		}
		list.Content = append(list.Content, index)
	}
}
