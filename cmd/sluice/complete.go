package main

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/view"
	"sluice/shared/text"
)

// completer offers what a command's first argument, named as in its usage, can be.
func (a *app) completer(arguments []string) cobra.CompletionFunc {
	return func(command *cobra.Command, typed []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(typed) > 0 || len(arguments) == 0 || a.chooseStore(command) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if arguments[0] == "FILE" || arguments[0] == "DIR" {
			return nil, cobra.ShellCompDirectiveDefault
		}
		// A shell waits for the answer, so a store that is busy or far gives none.
		ctx, cancel := context.WithTimeout(command.Context(), 900*time.Millisecond)
		defer cancel()
		names := slices.DeleteFunc(a.storedNames(ctx, arguments[0]), func(name string) bool { return text.EscapeTerminal(name, "") != name })
		if arguments[0] == "JOB" {
			return names, cobra.ShellCompDirectiveDefault
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) storedNames(ctx context.Context, argument string) []string {
	backend, err := a.backend(ctx, false)
	if err != nil {
		return nil
	}
	if argument == "JOB" {
		texts, _ := backend.Jobs.Texts(ctx)
		return slices.Sorted(maps.Keys(texts))
	}
	names, _ := backend.Datasets().Names(ctx)
	if argument != "RUN" {
		return names
	}
	runs, _ := backend.Datasets().Runs(ctx, names, view.RunsListed)
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}
