// Package progress says what a call is doing, for a terminal to show.
package progress

// Phase is a part of a call's work. With the subject it makes a line to show.
type Phase string

// The phases.
const (
	Waiting  Phase = "waiting for"
	Fetching Phase = "fetching"
	Reading  Phase = "reading"
	Planning Phase = "comparing"
	Applying Phase = "writing"
)

// Event is one report. Only Applying has counts, of changes.
type Event struct {
	Phase       Phase
	Subject     string
	Done, Total int
}

// Func takes the reports, from several goroutines at once. It may be nil.
type Func func(Event)

// Report passes the event on.
func (f Func) Report(event Event) {
	if f != nil {
		f(event)
	}
}

// Begin reports the start of a phase.
func (f Func) Begin(phase Phase, subject string) { f.Report(Event{Phase: phase, Subject: subject}) }
