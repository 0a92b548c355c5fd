package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice/shared/format"
	"sluice/shared/record"
	"sluice/shared/table/internal/spool"
	"sluice/shared/text"
)

// clip shortens text, and returns a copy that keeps no block of rows alive.
func clip(text string, length int) string {
	if len(text) <= length {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:length], "") + "…"
}

func quote(text string) string { return strconv.Quote(clip(text, 60)) }

// quoted lists the first of some names.
func quoted(names []string) string {
	const shown = 40
	var list []string
	for _, name := range names[:min(len(names), shown)] {
		list = append(list, quote(name))
	}
	if len(names) > shown {
		list = append(list, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(list, ", ")
}

func suggestion(name string, candidates []string) string {
	if nearest := text.Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf(" (did you mean %s?)", quote(nearest))
	}
	return ""
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// few keeps a list of warnings short.
func few(warnings []string) []string {
	const shown = 20
	if len(warnings) <= shown {
		return warnings
	}
	return append(warnings[:shown:shown], fmt.Sprintf("and %s like those", count(len(warnings)-shown, "more warning")))
}

// textsOf returns the cells as a person would see them.
func textsOf(cells []format.Cell) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = textOf(cell)
	}
	return texts
}

func textOf(cell format.Cell) string {
	switch cell.Kind {
	case format.List:
		return record.Value{Kind: record.List, Text: cell.Text}.String()
	case format.Map:
		return record.Value{Kind: record.Map, Text: cell.Text}.String()
	default:
		return cell.Text
	}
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
		*l = append(*l, omission{reason: reason, example: quote(lineOf(*row).lead())})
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
