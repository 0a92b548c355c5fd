package dataset

import (
	"context"
	"io"
	"strings"

	"sluice/shared/record"
)

// writeCSV returns how many texts it guarded.
func writeCSV(ctx context.Context, out io.Writer, g *spool) (guarded int, err error) {
	var line []byte
	err = g.rows(ctx, func(values []record.Value) error {
		line = line[:0]
		for _, value := range values {
			text := textOf(value)
			if value.Kind != record.Number && looksLikeFormula(text) {
				text = "'" + text
				guarded++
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

// looksLikeFormula spares a lone sign and a signed number such as a phone's, which compute nothing.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	if len(text) < 2 || !strings.Contains("=+-@", text[:1]) {
		return false
	}
	_, err := record.ParseNumber(text)
	return err != nil
}
