// Package guard judges what a comparison found, before the first write.
//
// A guard is a function that returns a refusal or nil. To add one, write it, give its refusal
// a code in package fault, and add it to the list in CheckFile or CheckPlan.
package guard

import (
	"fmt"

	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/schema"
	"sluice/shared/table"
	"sluice/shared/text"
)

// Input is what the guards judge.
type Input struct {
	Method job.Method
	// Force lifts the guards whose codes are Forcible.
	Force bool
	Table *table.Table
	// Remembered is the dataset's catalog so far.
	Remembered schema.Catalog
	// External says that the user made the table.
	External bool
	Result   *plan.Result
	// CountRows counts the stored rows. It is set where Result.Before may be far out, and called only to confirm a refusal.
	CountRows func() (int, error)
}

type guard func(Input) error

// CheckFile applies the guards that need no comparison.
func CheckFile(in Input) error {
	return check(in, rejectedRows, emptySnapshot, changedPadding)
}

// CheckPlan applies the guards that need the comparison, which may also have rejected more rows.
func CheckPlan(in Input) error {
	return check(in, rejectedRows, cutValue, duplicateKeys, missingColumns, manyDeletions)
}

// CheckRows applies only the guards on single rows, for a preview or a rollback.
func CheckRows(method job.Method, result *plan.Result) error {
	return check(Input{Method: method, Result: result}, rejectedRows, duplicateKeys)
}

func check(in Input, guards ...guard) error {
	for _, guard := range guards {
		if err := guard(in); err != nil {
			return err
		}
	}
	return nil
}

// Warnings describes what the guards have let pass.
func Warnings(in Input) []string {
	result := in.Result
	warnings := cutWarnings(in)
	if result.Duplicates.Count > 0 && result.LastDuplicateWins {
		warnings = append(warnings, fmt.Sprintf("%s with a duplicate key; the last of each counts, which the setting duplicates can change: %s",
			text.Count(result.Duplicates.Count, "row"), result.Duplicates.First()[0]))
	}
	warnings = append(warnings, RejectWarnings(result)...)
	if result.Spared > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"nothing was deleted for being absent from the file (%s stayed), because the rejected row at %s has no key that can be trusted",
			text.Count(result.Spared, "row"), result.UnkeyedReject))
	}
	warnings = append(warnings, result.LateWarnings()...)
	return warnings
}
