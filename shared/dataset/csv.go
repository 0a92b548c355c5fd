package dataset

import (
	"context"
	"io"
	"strings"

	"sluice/shared/notation"
	"sluice/shared/record"
)

// writeCSV returns how many texts it guarded.
func writeCSV(ctx context.Context, out io.Writer, g *spool) (guarded int, err error) {
	var line []byte
	err = g.rows(ctx, func(values []record.Value, _ []int) error {
		line = line[:0]
		for _, value := range values {
			text := textOf(value)
			if value.Kind != record.Number && record.NeedsFormulaGuard(text) {
				text = "'" + text
				guarded++
			}
			if value.Kind == record.Number && isAmbiguous(text) {
				text += "0"
			}
			// encoding/csv would leave the other delimiters bare, and a spreadsheet set to one of them would start a cell there.
			if strings.ContainsAny(text, ",;|\t\"\r\n") {
				text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
			line = append(append(line, text...), ',')
		}
		line[len(line)-1] = '\n'
		_, err := out.Write(line)
		return err
	})
	return guarded, err
}

// isAmbiguous reports whether a number's point could be taken for a thousands separator, as in 2.125 but not in 2.1250.
func isAmbiguous(text string) bool {
	var number notation.Number
	return number.Scan(text) && number.Fits == notation.Either
}
