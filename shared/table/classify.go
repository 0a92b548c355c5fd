package table

import (
	"slices"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// classifier gives a row its disposition, as far as that shows without converting its values.
type classifier struct {
	layout  *layout.Layout
	options *Options
	// filter is nil without `where`.
	filter *filter
	// flag is the position of delete_when's column, or -1.
	flag int
}

func newClassifier(found *layout.Layout, shaper *shaper) (classifier, error) {
	c := classifier{layout: found, options: shaper.options, filter: shaper.filter, flag: -1}
	name := c.options.Shape.DeleteWhen.Column
	if name == "" {
		return c, nil
	}
	flag, err := shaper.findInFile(c.options.requiredColumn(name, "delete_when.column"))
	c.flag = flag.position
	return c, err
}

// classify also returns the reason for a row that is rejected or left out.
func (c *classifier) classify(row *spool.Row) (Disposition, string) {
	class, reason := c.layout.Classify(row)
	if c.filter != nil && class != layout.LeftOut {
		disposition, doubt := c.filter.classify(row)
		if disposition != Record {
			return disposition, doubt
		}
	}
	switch {
	case class == layout.LeftOut:
		return LeftOut, reason
	case class == layout.Malformed:
		return Rejected, reason
	case c.flag >= 0:
		return c.classifyByFlag(visible(row.Cell(c.flag)))
	default:
		return Record, ""
	}
}

func (c *classifier) classifyByFlag(flag format.Cell) (Disposition, string) {
	shape := &c.options.Shape
	marks := func(value string) bool { return strings.EqualFold(strings.TrimSpace(value), flag.Text) }
	switch {
	case slices.ContainsFunc(shape.DeleteWhen.Values, marks):
		return Deletion, ""
	case schema.ClassOf(flag) == schema.ClassError && !isNull(flag, shape.NullValues):
		return Rejected, "column " + text.Quote(shape.DeleteWhen.Column) + ": " + schema.CellError(flag).Error()
	case c.options.KeysOnly:
		return LeftOut, "not marked by `delete_when`"
	default:
		return Record, ""
	}
}
