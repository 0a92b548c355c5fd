package fault

import "errors"

// Code names a kind of fault, so that advice never depends on a message's words.
// Codes are stored with runs, so a code is never renamed.
type Code string

// The refusals that --force lifts.
const (
	EmptySnapshot  Code = "empty_snapshot"
	ManyDeletions  Code = "many_deletions"
	MissingColumns Code = "missing_columns"
	ChangedPadding Code = "changed_padding"
	CutValue       Code = "cut_value"
	WrongChecksum  Code = "wrong_checksum"
)

// The other faults.
const (
	RejectedRows  Code = "rejected_rows"
	DuplicateKeys Code = "duplicate_keys"
	SeveralSheets Code = "several_sheets"
	LoginRefused  Code = "login_refused"
	WrongHostKey  Code = "wrong_host_key"
)

// Forcible reports whether --force lifts a refusal with this code.
func (c Code) Forcible() bool {
	switch c {
	case EmptySnapshot, ManyDeletions, MissingColumns, ChangedPadding, CutValue, WrongChecksum:
		return true
	default:
		return false
	}
}

type codedError struct {
	error
	code Code
}

func (e codedError) Unwrap() error { return e.error }

// Wrap returns err with this code.
func (c Code) Wrap(err error) error { return codedError{error: err, code: c} }

// Refusalf returns a refusal with this code.
func (c Code) Refusalf(format string, args ...any) error {
	return c.Wrap(Refusalf(format, args...))
}

// CodeOf returns the code of err, or the empty Code if it has none.
func CodeOf(err error) Code {
	coded, _ := errors.AsType[codedError](err)
	return coded.code
}
