package table

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"sluice/shared/text"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/internal/spool"
	"sluice/shared/job"
	"sluice/shared/record"
)

// windowRows is how far into a sheet its header, and how far from its end its footer, is looked for.
const windowRows = 200

// part is one sheet of a table.
type part struct {
	sheet   Sheet
	index   int
	reading job.Reading
	options *Options
	details format.Details

	spool  *spool.File
	blocks []spool.Ref
	// count is how many rows are in the spool, and rows how many of them are records, deletions or rejected.
	count, rows int

	frame
	// sources has the position of each of the table's columns, or -1, and flag that of delete_when's.
	sources []int
	flag    int

	properties []record.Field
	warnings   []string
	leftOut    leftOut
}

// read finds the part's frame, and returns its stored columns with the evidence of their types.
func (p *part) read(ctx context.Context, rowsBefore int) ([]found, error) {
	draft, err := p.load(ctx, rowsBefore)
	if err != nil {
		return nil, err
	}
	for _, warning := range p.details.Warnings {
		p.warnf("%s: %s", p.sheet.title(), warning)
	}
	if others := p.sheet.passedOver; len(others) > 0 {
		p.warnf("%s is read, since %s seems to hold only notes; set `sheet` to choose", p.sheet.title(), text.List(sheetNames(others)))
	}
	if err := p.findFrame(ctx, draft); err != nil {
		return nil, err
	}
	if p.flag, err = p.findFlag(); err != nil {
		return nil, err
	}
	evidence, err := p.survey(ctx, draft)
	if err != nil {
		return nil, err
	}
	if err := p.checkWhole(); err != nil {
		return nil, err
	}
	p.doubtMerged()
	if limit := p.options.MaxRows; limit > 0 && rowsBefore+p.rows > limit {
		return nil, fmt.Errorf("%s: %w", p.sheet.title(), tooManyRows(limit))
	}
	return p.mapColumns(p.nameColumns(evidence))
}

// doubtMerged warns of a value that seems to belong to several records, but is stored only in the first.
func (p *part) doubtMerged() {
	for _, m := range p.details.Merged {
		if m.Top > p.topmost+p.headerEnd-p.headerFirst-1 && m.Top < p.bottom && m.Bottom > m.Top {
			p.warnf("%s: the cell in column %s is merged over several rows, and only the first gets its value; unmerge it and fill each row", p.place(m.Top), letters(m.Left-1))
			return
		}
	}
}

func tooManyRows(limit int) error {
	return fault.Refusalf("there are more than the limit of %d rows; split them over several datasets", limit)
}

// each yields the rows whose indexes are from first up to end.
func (p *part) each(ctx context.Context, first, end int) iter.Seq2[*spool.Row, error] {
	return func(yield func(*spool.Row, error) bool) {
		for _, ref := range p.blocks[p.blockOf(first):] {
			if ref.First >= end || first >= end {
				return
			}
			block, err := p.spool.Read(ref)
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for row := range block.Rows() {
				if row.Index >= end || row.Index >= first && !yield(row, nil) {
					return
				}
			}
		}
	}
}

func (p *part) blockOf(index int) int {
	return sort.Search(len(p.blocks), func(i int) bool { return p.blocks[i].End > index })
}

// linesFrom returns the rows at the start of a range. To bound memory it takes two blocks at most.
func (p *part) linesFrom(first, end int) ([]line, error) {
	var lines []line
	end, at := min(end, first+windowRows), p.blockOf(first)
	for _, ref := range p.blocks[at:min(at+2, len(p.blocks))] {
		if ref.First >= end {
			break
		}
		block, err := p.spool.Read(ref)
		if err != nil {
			return nil, err
		}
		lines = append(lines, linesOf(block, first, end)...)
	}
	for i := 1; i < len(lines) && !p.countsRows(); i++ {
		lines[i].gap = lines[i].Number > p.lastNumber(lines[i-1])+1
	}
	return lines, nil
}

// linesUpTo returns the rows at the end of a range.
func (p *part) linesUpTo(first, end int) ([]line, error) {
	if first >= end {
		return nil, nil
	}
	return p.linesFrom(max(first, end-windowRows, p.blocks[max(p.blockOf(end-1)-1, 0)].First), end)
}

func (p *part) lastNumber(l line) int {
	last := l.Number
	if p.details.Layout == format.Delimited {
		for _, cell := range l.Cells {
			last += max(strings.Count(cell.Text, "\n"), strings.Count(cell.Text, "\r"))
		}
	}
	return last
}

// countsRows reports whether settings count rows rather than lines, as they must in JSON and XML.
func (p *part) countsRows() bool { return p.sheet.Name == "" && p.details.Layout != format.Delimited }

// indexOf returns the index of the first row that has that number or a higher one.
func (p *part) indexOf(number int) (int, error) {
	if p.countsRows() {
		return min(max(number-1, 0), p.count), nil
	}
	at := slices.IndexFunc(p.blocks, func(ref spool.Ref) bool { return ref.LastNumber >= number })
	if at < 0 {
		return p.count, nil
	}
	block, err := p.spool.Read(p.blocks[at])
	if err != nil {
		return 0, err
	}
	index := block.First
	for row := range block.Rows() {
		if row.Number < number {
			index++
		}
	}
	return index, nil
}

func (p *part) unit() string {
	if p.sheet.Name == "" {
		return "line"
	}
	return "row"
}

func (p *part) place(number int) string {
	return fmt.Sprintf("%s, %s %d", p.sheet.title(), p.unit(), number)
}

func (p *part) warnf(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}
