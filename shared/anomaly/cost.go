package anomaly

import (
	"fmt"

	"sluice/shared/finding"
	"sluice/shared/text"
)

// excessiveWrites finds that the plan would write over a hundred times the file's unpacked size.
// Names repeated in every item make a table some times larger than its file, but not that much.
func excessiveWrites(e *evidence) []finding.Finding {
	const (
		maxFactor = 100
		minBytes  = 10 << 20 // less costs about a cent
	)
	if e.file.Bytes <= 0 || e.writtenBytes < minBytes || e.writtenBytes <= maxFactor*e.file.Bytes {
		return nil
	}
	rows := e.result.Inserted + e.result.Updated
	return []finding.Finding{{
		Kind: finding.ExcessiveWrites,
		Message: fmt.Sprintf("the file would write %s MB in %s, %s times its own size, at a cost of %s: "+
			"a long name or value may be repeated in every record", text.Grouped(int(e.writtenBytes>>20)), text.Count(rows, "row"),
			text.Grouped(int(e.writtenBytes/e.file.Bytes)), text.Count(e.result.WriteUnits, "write unit")),
		Rows:     rows,
		Examples: e.changes.examples(),
	}}
}
