package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/cmd/sluice/internal/view"
	"sluice/shared/dataset"
	"sluice/shared/scratch"
	"sluice/shared/stack"
)

const defaultDir = ".sluice"

// app is one invocation: its global flags, its two outputs and the store that it has opened.
type app struct {
	stack, dir, profile, region string
	json                        bool

	out     *terminal.Output
	console *terminal.Console
	view    view.Printer
	log     *slog.Logger

	// started tells a command's own errors from those of its usage.
	started bool
	// status is the exit status if no error ends the command.
	status  int
	closers []func() error
}

func newApp() *app {
	console := terminal.NewConsole(os.Stderr)
	out := terminal.NewOutput(os.Stdout, console)
	return &app{
		console: console,
		out:     out,
		view:    view.Printer{Out: out, Console: console},
		log:     slog.New(terminal.LogHandler{Console: console}),
	}
}

func (a *app) options() stack.Options {
	return stack.Options{Profile: a.profile, Region: a.region, Log: a.log, Progress: a.console.Show}
}

// backend opens the store in use, and has it closed when the command ends.
func (a *app) backend(ctx context.Context, create bool) (*stack.Backend, error) {
	backend, err := a.openBackend(ctx, create)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, backend.Close)
	return backend, nil
}

// openBackend uses an empty temporary store in place of a missing embedded one, unless asked to create it.
func (a *app) openBackend(ctx context.Context, create bool) (*stack.Backend, error) {
	if a.stack != "" {
		return stack.Open(ctx, a.stack, a.options())
	}
	_, err := os.Stat(a.dir)
	if create || !errors.Is(err, fs.ErrNotExist) {
		return stack.Embedded(ctx, a.dir, a.options())
	}
	folder, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, folder.Remove)
	return stack.Embedded(ctx, folder.Path, a.options())
}

// openDataset opens the store and a dataset that it has.
func (a *app) openDataset(ctx context.Context, name string) (*stack.Backend, *dataset.Dataset, error) {
	backend, err := a.backend(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	opened, err := backend.Datasets().Open(ctx, name)
	return backend, opened, err
}

// storeName names the store in use.
func (a *app) storeName() string {
	if a.stack != "" {
		return "the stack " + a.stack
	}
	return a.dir
}

// done prints the outcome of a command that has no other result: as JSON, or as a sentence.
func (a *app) done(outcome any, format string, args ...any) error {
	if a.json {
		return a.out.JSON(outcome)
	}
	a.out.Line(format, args...)
	return a.out.Flush()
}
