package xlsx

import (
	"context"

	"sluice/shared/format/internal/spreadsheet"
	"sluice/shared/format/internal/xmlscan"
)

// readStyles returns the number format of each cell style.
func readStyles(ctx context.Context, p parts, related relations) ([]spreadsheet.NumberFormat, error) {
	part := p.find(related, "styles", "xl/styles.xml")
	if part == "" {
		for _, r := range related {
			if r.kind == "styles" { // without it, dates would pass for numbers
				return nil, spreadsheet.Damaged("its part %s is missing", r.target)
			}
		}
		return nil, nil
	}
	type definition struct{ id, code string }
	var defined []definition
	var ids []int
	err := p.scanSmall(ctx, part, func(s *xmlscan.Scanner) {
		switch s.Name {
		case "numFmts":
			each(s, "numFmt", func() { defined = keep(s, defined, definition{id: s.Attr("numFmtId"), code: s.Attr("formatCode")}) })
		case "cellXfs":
			each(s, "xf", func() { ids = keep(s, ids, numberOr(s.Attr("numFmtId"), 0)) })
		default:
			s.Skip()
		}
	})
	if err != nil {
		return nil, err
	}
	custom := spreadsheet.FormatsByID{}
	for _, d := range defined {
		custom[numberOr(d.id, -1)] = spreadsheet.ParseFormat(d.code)
	}
	styles := make([]spreadsheet.NumberFormat, len(ids))
	for i, id := range ids {
		styles[i] = custom.Get(id)
	}
	return styles, nil
}
