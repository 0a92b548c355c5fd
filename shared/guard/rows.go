package guard

import (
	"fmt"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/text"
)

func rejectedRows(in Input) error {
	if in.Result.Rejected <= in.Method.MaxRejects {
		return nil
	}
	return fault.RejectedRows.Refusalf("%s rejected, and max_rejects is %d:\n  %s",
		text.Count(in.Result.Rejected, "row"), in.Method.MaxRejects, in.Result.Rejects.Join("\n  "))
}

// RejectWarnings names the first of the rejected rows, and counts the rest.
func RejectWarnings(result *plan.Result) []string {
	var warnings []string
	for _, reject := range result.Rejects.First() {
		warnings = append(warnings, "rejected "+reject)
	}
	more := result.Rejected - len(warnings)
	if more > 0 {
		warnings = append(warnings, fmt.Sprintf("rejected %d more", more))
	}
	return warnings
}

func duplicateKeys(in Input) error {
	found := &in.Result.Duplicates
	allowed := in.Method.Duplicates == job.KeepFirst || in.Method.Duplicates == job.KeepLast || in.Result.LastDuplicateWins
	if found.Count == 0 || allowed {
		return nil
	}
	return fault.DuplicateKeys.Refusalf("%s with a duplicate key; correct the file or id_keys, or set duplicates to first or last:\n  %s",
		text.Count(found.Count, "row"), found.Join("\n  "))
}

const noLineEnd = "the line has no line end, unlike the previous file's last line, so the file may be cut short"

func cutValue(in Input) error {
	if in.Force || !in.Remembered.LineEnded || in.Result.CutValue == "" {
		return nil
	}
	return fault.CutValue.Refusalf("%s, and %s; send it again or, if it is whole, end the line or use --force", in.Result.CutValue, noLineEnd)
}

func cutWarnings(in Input) []string {
	if !in.Remembered.LineEnded {
		return nil
	}
	var warnings []string
	for _, last := range in.Table.Unterminated {
		place := in.Table.Place(last.Part, last.Number)
		warnings = append(warnings, fmt.Sprintf("%s: %s; check its last value, and set `trailer` to have every cut refused", place, noLineEnd))
	}
	return warnings
}
