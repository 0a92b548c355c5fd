package layout

import (
	"fmt"
	"strings"

	"sluice/shared/format"
	"sluice/shared/internal/classify"
	"sluice/shared/internal/spool"
)

type line = classify.Line

// Source names a sheet and its rows in messages.
type Source struct {
	File string
	// Workbook says that the format has sheets, of which this is Sheet.
	Workbook bool
	Sheet    string
}

func (s Source) String() string {
	if !s.Workbook {
		return s.File
	}
	return fmt.Sprintf("%s, sheet %q", s.File, s.Sheet)
}

// Unit returns "line" or "row".
func (s Source) Unit() string {
	if !s.Workbook {
		return "line"
	}
	return "row"
}

// Place names a row, such as `prices.xlsx, sheet "May", row 7` or `prices.csv, line 7`.
func (s Source) Place(number int) string { return fmt.Sprintf("%s, %s %d", s, s.Unit(), number) }

// Sheet is a sheet that has been read to its end.
type Sheet struct {
	Source  Source
	Rows    *spool.Sheet
	Details format.Details
	// Middle is what was noted of its rows while it was read.
	Middle Middle
	// doubleSpaced says that a blank row follows every row, and so means nothing.
	doubleSpaced bool
}

// head returns the lines at the start of a range.
func (s *Sheet) head(first, end int) ([]line, error) {
	rows, err := s.Rows.Head(first, min(end, first+WindowRows))
	return s.linesOf(rows), err
}

// linesOf takes consecutive rows, and notes the blank ones between them.
func (s *Sheet) linesOf(rows []spool.Row) []line {
	lines := classify.LinesOf(rows)
	for i := 1; i < len(rows); i++ {
		lines[i].AfterBlank = s.isAfterBlank(&rows[i], s.lastNumber(&rows[i-1]))
	}
	return lines
}

func (s *Sheet) isAfterBlank(row *spool.Row, lastNumber int) bool {
	return row.Number > lastNumber+1 && !s.doubleSpaced && !s.countsRecords()
}

// lastNumber returns the line on which a row ends.
func (s *Sheet) lastNumber(row *spool.Row) int {
	last := row.Number
	if s.Details.Layout == format.Delimited {
		for _, cell := range row.Cells {
			last += max(strings.Count(cell.Text, "\n"), strings.Count(cell.Text, "\r"))
		}
	}
	return last
}

// countsRecords reports whether settings count records rather than lines, as they must in JSON and XML.
func (s *Sheet) countsRecords() bool {
	return !s.Source.Workbook && s.Details.Layout != format.Delimited
}

// indexOf returns the index of the first row that a setting would give that number or a higher one.
func (s *Sheet) indexOf(number int) (int, error) {
	if s.countsRecords() {
		return min(max(number-1, 0), s.Rows.Len()), nil
	}
	return s.Rows.IndexOf(number)
}

// LooksLikeTable tells a table from a cover or a page of notes, by a sheet's first block.
func LooksLikeTable(first spool.Block) bool {
	return classify.LookLikeTable(classify.LinesOf(first.Copy(0, WindowRows)))
}
