package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"sluice/shared/datahub"
	"sluice/shared/fault"
)

func (a *app) catalogCommand() *cobra.Command {
	var format, environment string
	var samples bool
	command := a.command(&cobra.Command{
		Use:   "catalog [DATASET]...",
		Short: "Describe the datasets' files and tables to DataHub",
		Long: `Print the JSON array that DataHub's file source ingests: the schema, properties, profile and status
of each dataset's last file and, on a stack, of its DynamoDB table.

Whoever can browse DataHub will see the files' properties, and the minimum, maximum and median
of each column of numbers. No other value of a row is printed without --samples.`,
		Example: `  sluice --stack prod catalog --format datahub > sluice.json
  sluice --stack dev catalog suppliers --format datahub --env DEV`,
	}, func(ctx context.Context, names []string) error {
		if format != "datahub" {
			return fault.Settingsf("%q is not a format that catalog writes; use datahub", format)
		}
		parsed, err := datahub.ParseEnvironment(environment)
		if err != nil {
			return err
		}
		backend, err := a.backend(ctx, false)
		if err != nil {
			return err
		}
		datasets, err := datahub.Loader{Datasets: backend.Datasets(), Jobs: backend.Jobs}.Load(ctx, names)
		if err != nil {
			return err
		}
		if len(datasets) == 0 {
			a.console.Say("There are no datasets in %s.", a.storeName())
			a.mentionStack()
		}
		proposals, warnings := datahub.Proposals(datasets, datahub.Options{Environment: parsed, Samples: samples, Now: time.Now()})
		for _, warning := range warnings {
			a.console.Warn("%s", warning)
		}
		return a.view.Proposals(proposals)
	})
	flags := command.Flags()
	flags.StringVar(&format, "format", "datahub", "the `name` of the output format; datahub is the only one")
	flags.StringVar(&environment, "env", "PROD", "the `name` of DataHub's environment, which is part of each URN")
	flags.BoolVar(&samples, "samples", false, "add up to five values of every column to the profiles")
	return command
}
