package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/schema"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/text"
)

func suggestion(name string, candidates []string) string {
	if nearest := text.Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf(" (did you mean %s?)", text.Quote(nearest))
	}
	return ""
}

// few keeps a list of warnings short.
func few(warnings []string) []string {
	const shown = 20
	if len(warnings) <= shown {
		return warnings
	}
	return append(warnings[:shown:shown], fmt.Sprintf("and %s like those", text.Count(len(warnings)-shown, "more warning")))
}

// textsOf returns the cells as a person would see them.
func textsOf(cells []format.Cell) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = schema.CellText(cell)
	}
	return texts
}

// leftOut sums up the rows that are left out, by reason.
type leftOut []omission

type omission struct {
	reason, example string
	count           int
	numbers         []string
}

func (l *leftOut) add(row *spool.Row, reason string) {
	at := slices.IndexFunc(*l, func(o omission) bool { return o.reason == reason })
	if at < 0 {
		at = len(*l)
		*l = append(*l, omission{reason: reason, example: text.Quote(lineOf(*row).lead())})
	}
	o := &(*l)[at]
	if o.count++; o.count <= 10 {
		o.numbers = append(o.numbers, strconv.Itoa(row.Number))
	}
}

func (l leftOut) summary(p *part) (warnings []string) {
	for _, o := range l {
		rows := p.unit()
		if o.count > 1 {
			rows += "s"
		}
		rows += " " + strings.Join(o.numbers, ", ")
		if more := o.count - len(o.numbers); more > 0 {
			rows += fmt.Sprintf(" and %d more", more)
		}
		warnings = append(warnings, fmt.Sprintf("%s: left out %s (%s): %s", p.sheet.title(), rows, o.example, o.reason))
	}
	return warnings
}
