package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/layout"
	"sluice/shared/text"
)

func suggestion(name string, candidates []string) string {
	nearest := text.Nearest(name, candidates)
	if nearest != "" {
		return fmt.Sprintf(" (did you mean %s?)", text.Quote(nearest))
	}
	return ""
}

// limitWarnings keeps a list of warnings short.
func limitWarnings(warnings []string) []string {
	const shown = 20
	if len(warnings) <= shown {
		return warnings
	}
	return append(warnings[:shown:shown], fmt.Sprintf("and %s like those", text.Count(len(warnings)-shown, "more warning")))
}

// leftOutRows sums up the rows that are left out, by reason.
type leftOutRows []leftOutGroup

type leftOutGroup struct {
	reason, example string
	// position is that of the example.
	position int
	count    int
	// numbers are those of the first rows.
	numbers []string
}

func (l *leftOutRows) add(row *spool.Row, reason string) {
	const listed = 10
	at := slices.IndexFunc(*l, func(group leftOutGroup) bool { return group.reason == reason })
	if at < 0 {
		first := slices.IndexFunc(row.Cells, func(cell format.Cell) bool { return cell.Kind != format.Empty })
		at = len(*l)
		*l = append(*l, leftOutGroup{reason: reason, position: first, example: text.Quote(row.Cell(first).Text)})
	}
	group := &(*l)[at]
	group.count++
	if group.count <= listed {
		group.numbers = append(group.numbers, strconv.Itoa(row.Number))
	}
}

func (l *leftOutRows) warnings(source layout.Source, kept keptColumns) []string {
	var warnings []string
	for _, group := range *l {
		rows := source.Unit()
		if group.count > 1 {
			rows += "s"
		}
		rows += " " + strings.Join(group.numbers, ", ")
		more := group.count - len(group.numbers)
		if more > 0 {
			rows += fmt.Sprintf(" and %d more", more)
		}
		if kept.has(group.position) {
			rows += " (" + group.example + ")"
		}
		warnings = append(warnings, fmt.Sprintf("%s: left out %s: %s", source, rows, group.reason))
	}
	return warnings
}
