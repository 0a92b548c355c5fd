package ledger

import (
	"slices"

	"sluice/shared/finding"
	"sluice/shared/record"
	"sluice/shared/text"
)

// Masked returns the run as alerts, events and logs have it: without the values of its sensitive columns.
// A value that causes a fault is often in the wrong column, so no message of such a run shows any.
func (s Summary) Masked() Summary {
	if len(s.Sensitive) == 0 {
		return s
	}
	// A key column that was found shows that the file has a header. Without a key, SensitiveKey is true.
	if s.Status == Failed && s.SensitiveKey {
		s.Error = text.MaskColumnNames(s.Error)
		s.Warnings = []string{}
	}
	s.Error = text.MaskValues(s.Error)
	s.Warnings = slices.Clone(s.Warnings)
	for i, warning := range s.Warnings {
		s.Warnings[i] = text.MaskValues(warning)
	}
	s.Findings = s.maskExamples(s.Findings)
	s.ValuesChanged = s.maskExamples(s.ValuesChanged)
	return s
}

// maskExamples leaves only the values of watched columns. Other findings show whole records, or values that have moved.
func (s Summary) maskExamples(findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		isSensitive := slices.ContainsFunc(s.Sensitive, func(name string) bool { return record.SameName(name, f.Column) })
		findings[i] = maskFinding(f, s.SensitiveKey, isSensitive || f.Kind != finding.WatchedChange)
	}
	return findings
}

// MaskError does for an error of the run what Masked does for its messages.
func (s Summary) MaskError(err error) error {
	if err == nil || len(s.Sensitive) == 0 {
		return err
	}
	return maskedError{cause: err}
}

type maskedError struct{ cause error }

func (e maskedError) Error() string { return text.MaskValues(e.cause.Error()) }
func (e maskedError) Unwrap() error { return e.cause }

// maskFinding returns the finding with its examples' keys, their values or both masked. That there is no value still shows.
func maskFinding(f finding.Finding, keys, values bool) finding.Finding {
	f.Examples = slices.Clone(f.Examples)
	for i := range f.Examples {
		example := &f.Examples[i]
		if keys {
			example.Key = text.Masked
		}
		if values && example.Before != "" {
			example.Before = text.Masked
		}
		if values && example.After != "" {
			example.After = text.Masked
		}
	}
	return f
}
