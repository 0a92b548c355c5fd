// Package lease lets a writer go on only while the ledger confirms it, without comparing any two clocks.
package lease

import (
	"errors"
	"time"
)

var (
	// ErrBusy means that another writer, which is alive, holds what was asked for.
	ErrBusy = errors.New("another writer is at work")
	// ErrLost means that another writer has taken over.
	ErrLost = errors.New("another writer has taken over")
	// ErrLapsed means that a lease could not be confirmed in time. It may yet be.
	ErrLapsed = errors.New("the ledger has not confirmed this writer's lease")
)

// Timing makes leases safe without comparing any two clocks. A writer starts a request only within
// Valid of the start of its last confirmation, and the request is over within Request and Margin.
// Whoever has watched it go unconfirmed for all three knows that its writes have ended.
type Timing struct{ Renew, Valid, Request, Margin time.Duration }

// Takeover is how long a silent writer is waited out.
func (t Timing) Takeover() time.Duration { return t.Valid + t.Request + t.Margin }
