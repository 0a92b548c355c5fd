// Sluice is the command line: it imports files, manages jobs, and shows what is stored.
package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/fault"
)

// The exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
)

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) int {
	// A closed pipe then fails the write and does not kill the process, so temporary files are removed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	a := newApp()
	slog.SetDefault(a.log)
	announced := make(chan struct{})
	cancelAnnouncement := context.AfterFunc(ctx, func() {
		stop() // the next signal kills
		a.console.Say("Stopping. Press Ctrl-C again to quit at once.")
		close(announced)
	})

	err := a.execute(ctx, args)
	if !cancelAnnouncement() {
		<-announced
	}
	if err == nil {
		a.console.FlushWarnings("")
		return a.status
	}
	a.explain(ctx, err)
	if fault.IsSettings(err) {
		return exitUsage
	}
	return exitFailed
}

// execute runs the command and closes what it opened.
func (a *app) execute(ctx context.Context, args []string) error {
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = advise(fault.Settingsf("%w", err), helpFor(command))
	}
	a.console.HideProgress()
	err = cmp.Or(err, a.out.Flush())
	if errors.Is(err, terminal.ErrClosedPipe) {
		err = nil
	}
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
