// Package dryrun wraps a store and a source so that they seem to take writes and change nothing.
// A dry run is then the same code as a real one, and each of its files sees the work of those before it.
package dryrun

import (
	"context"

	"sluice/shared/source"
)

// Source is a source whose result actions succeed without doing anything.
type Source struct{ source.Source }

// Delete does nothing.
func (Source) Delete(context.Context, source.File) error { return nil }

// Move does nothing.
func (Source) Move(context.Context, source.File, string) error { return nil }
