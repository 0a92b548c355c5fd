package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"sluice/shared/dataset"
	"sluice/shared/scratch"
	"sluice/shared/stack"
)

const defaultDir = ".sluice"

// app is one invocation: its global flags, its two outputs and the store that it has opened.
type app struct {
	stack, dir, profile, region string
	json                        bool

	out     *output
	console *console
	log     *slog.Logger

	// started tells a command's own errors from those of its usage.
	started bool
	// status is the exit status if no error ends the command.
	status  int
	closers []func() error
}

func newApp() *app {
	console := newConsole(os.Stderr)
	return &app{console: console, out: newOutput(os.Stdout, console), log: slog.New(logHandler{console})}
}

func (a *app) options() stack.Options {
	return stack.Options{Profile: a.profile, Region: a.region, Log: a.log, Progress: a.console.show}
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
		return a.out.json(outcome)
	}
	a.out.line(format, args...)
	return a.out.Flush()
}
