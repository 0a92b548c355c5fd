package dataset

import (
	"fmt"
	"strings"

	"sluice/shared/importer"
	"sluice/shared/text"
)

// Command returns a step's line with its hidden characters spelled out in a way that a shell reads back.
// They occur only between single quotes.
func Command(step importer.Step, flags ...string) string {
	var line strings.Builder
	for _, r := range step.Command(flags...) {
		if !text.Hidden(r) {
			line.WriteRune(r)
			continue
		}
		line.WriteString("'$'")
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&line, `\x%02x`, b)
		}
		line.WriteString("''")
	}
	return line.String()
}
