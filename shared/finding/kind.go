package finding

// The kinds of finding.
const (
	CutShort        Kind = "cut_short"
	ManyDeletions   Kind = "many_deletions"
	MovedValues     Kind = "moved_values"
	SwappedColumns  Kind = "swapped_columns"
	EmptiedColumn   Kind = "emptied_column"
	FilledDown      Kind = "filled_down"
	RescaledNumbers Kind = "rescaled_numbers"
	ChangedSign     Kind = "changed_sign"
	LostZeros       Kind = "lost_zeros"
	LostDigits      Kind = "lost_digits"
	RoundedNumbers  Kind = "rounded_numbers"
	GarbledText     Kind = "garbled_text"
	LostAccents     Kind = "lost_accents"
	CutText         Kind = "cut_text"
	SwappedDayMonth Kind = "swapped_day_month"
	ResentFile      Kind = "resent_file"
	UndoneDelta     Kind = "undone_delta"
	RenamedColumn   Kind = "renamed_column"
	ForeignKeys     Kind = "foreign_keys"
	ExcessiveWrites Kind = "excessive_writes"
	// WatchedChange is a change in a column that has on_change.
	WatchedChange Kind = "watched_change"
	// More stands for the findings that a long list leaves out.
	More Kind = "more"
)
