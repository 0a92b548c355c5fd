// Package fault sorts errors by what happens next.
//
// A refusal is the file's own fault. It is final: it is recorded, and the failure action runs.
// A settings fault needs a person to correct the job or the command. Every other error (network,
// disk, permissions) may pass, so the file is tried again.
package fault

import (
	"errors"
	"fmt"
)

type refusalError struct{ error }

func (e refusalError) Unwrap() error { return e.error }

type settingsError struct{ error }

func (e settingsError) Unwrap() error { return e.error }

// Refusalf returns a refusal. Its message gives the place, the cause and the remedy.
func Refusalf(format string, args ...any) error {
	return refusalError{fmt.Errorf(format, args...)}
}

// Settingsf returns a fault of a job's settings, its secrets or a command's arguments.
func Settingsf(format string, args ...any) error {
	return settingsError{fmt.Errorf(format, args...)}
}

// IsRefusal reports whether the file is to blame. A settings fault is never a refusal, however
// it is wrapped, since the failure action would then delete or move a good file.
func IsRefusal(err error) bool {
	return errors.As(err, &refusalError{}) && !IsSettings(err)
}

// IsSettings reports whether err is or wraps a settings fault.
func IsSettings(err error) bool {
	return errors.As(err, &settingsError{})
}
