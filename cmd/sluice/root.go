package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"sluice/shared/advice"
	"sluice/shared/dataset"
	"sluice/shared/fault"
)

// version is set by the linker in a release.
var version string

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	var wantsVersion bool
	root := &cobra.Command{
		Use: "sluice",
		Long: `Sluice keeps DynamoDB tables in step with files on SFTP servers and in S3 buckets.

Without --stack everything runs on an embedded store, and needs no AWS account.
Exit status: 0 done, 1 refused or failed, 2 bad usage or settings, 3 done with rejected rows.`,
		Example: `  sluice inspect suppliers.xlsx
  sluice import suppliers.xlsx --dataset suppliers --key supplier_id
  sluice get suppliers 1001
  sluice --stack prod job put nightly.json --secrets secrets.json`,
		Args: noSubcommand,
		RunE: func(command *cobra.Command, _ []string) error {
			if wantsVersion {
				return a.printVersion()
			}
			return command.Help()
		},
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return a.chooseStore(command) },
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.Flags().BoolVar(&wantsVersion, "version", false, "print the version")
	flags := root.PersistentFlags()
	flags.StringVar(&a.stack, "stack", "", "work on the deployed stack of this `name` (default $SLUICE_STACK)")
	flags.StringVar(&a.dir, "dir", defaultDir, "the `folder` of the embedded store")
	flags.StringVar(&a.profile, "profile", "", "the AWS profile's `name`")
	flags.StringVar(&a.region, "region", "", "the AWS region's `name`")
	flags.BoolVar(&a.json, "json", false, "print results as JSON, one to a line")

	addGroup(root, "Files and jobs:", a.inspectCommand(), a.readCommand(), a.importCommand(), a.jobCommand(), a.runCommand())
	addGroup(root, "Datasets:", a.datasetCommands()...)
	addGroup(root, "History:", a.historyCommands()...)
	addGroup(root, "Recovery:", a.recoveryCommands()...)

	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		if !command.Runnable() {
			// Cobra would answer a mistyped subcommand with help and success.
			command.Args, command.RunE = noSubcommand, func(command *cobra.Command, _ []string) error { return command.Help() }
		}
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func noSubcommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, command := range parent.Commands() {
		names = append(names, command.Name())
	}
	return dataset.Unknown("command", args[0], names)
}

// command gives a command its work. Its Use says how many arguments it takes, as in "get DATASET KEY..." or "runs [DATASET]".
func (a *app) command(command *cobra.Command, work func(ctx context.Context, args []string) error) *cobra.Command {
	names := strings.Fields(command.Use)[1:]
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing; the usage is: %s", strings.TrimSuffix(names[len(args)], "..."), command.UseLine())
		case len(args) > len(names) && !strings.HasSuffix(command.Use, "..."):
			return fmt.Errorf("%q is an extra argument; the usage is: %s", args[len(names)], command.UseLine())
		}
		return nil
	}
	command.ValidArgsFunction = a.completer(names)
	command.RunE = func(command *cobra.Command, args []string) error {
		a.started = true
		return work(command.Context(), args)
	}
	return command
}

func helpFor(command *cobra.Command) advice.Step {
	return advice.New("see the usage and examples", append(strings.Fields(command.CommandPath())[1:], "--help")...)
}

// chooseStore lets --dir win over SLUICE_STACK.
func (a *app) chooseStore(command *cobra.Command) error {
	flags := command.Flags()
	switch {
	case flags.Changed("stack") && flags.Changed("dir"):
		return fault.Settingsf("--stack and --dir name two stores; give one")
	case flags.Changed("stack") && a.stack == "" || a.dir == "":
		return fault.Settingsf("--stack or --dir is empty; give it a value, or leave it out")
	case flags.Changed("dir"):
		a.stack = ""
	case !flags.Changed("stack"):
		a.stack = os.Getenv("SLUICE_STACK")
	}
	return nil
}

func (a *app) printVersion() error {
	built := "unknown"
	info, ok := debug.ReadBuildInfo()
	if ok {
		built = info.Main.Version
	}
	if a.json {
		return a.out.JSON(struct {
			Version string `json:"version"`
		}{cmp.Or(version, built)})
	}
	a.out.Line("sluice %s", cmp.Or(version, built))
	return nil
}
