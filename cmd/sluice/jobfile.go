package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/format/pgp"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/stack"
)

var jobExtensions = []string{".json", ".yaml", ".yml"}

// jobFlags complete a job file.
type jobFlags struct {
	secretsPath string
	variables   []string
}

func addJobFlags(command *cobra.Command, flags *jobFlags) {
	addJobSecrets(command, &flags.secretsPath)
	addVariables(command, &flags.variables)
}

func addVariables(command *cobra.Command, variables *[]string) {
	command.Flags().StringArrayVar(variables, "var", nil, "`NAME=VALUE` for ${NAME} in a job file (default: the environment variable)")
}

// variableArguments repeats the variables for a suggested command.
func variableArguments(variables []string) []string {
	var arguments []string
	for _, variable := range variables {
		arguments = append(arguments, "--var", variable)
	}
	return arguments
}

// isJobFile tells a job file from a stored job's name.
func isJobFile(argument string) bool {
	info, err := os.Stat(argument)
	return err == nil && !info.IsDir() || job.CheckName(argument) != nil ||
		slices.Contains(jobExtensions, filepath.Ext(argument))
}

// readJob reads a job file. Without a name the job is named for the file.
func readJob(path, name string, assignments []string) (*job.Job, error) {
	variables, err := job.ParseVariables(assignments, os.Getenv)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return job.ParseFile(cmp.Or(name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), text, &variables)
}

// readJobFolder returns a folder's jobs as they would be stored, or the faults of all its files.
func readJobFolder(dir string, assignments []string) ([]*job.Job, error) {
	if _, err := job.ParseVariables(assignments, nil); err != nil {
		return nil, err // once, and not for each file
	}
	paths, err := jobFilesIn(dir)
	if err != nil {
		return nil, err
	}
	var jobs []*job.Job
	var faults []error
	pathOf := map[string]string{}
	for _, path := range paths {
		j, err := readJob(path, "", assignments)
		if err == nil {
			err = cmp.Or(jobstore.Check(j), jobstore.MakePathsAbsolute(j))
		}
		switch {
		case err != nil:
			faults = append(faults, fmt.Errorf("%s: %w", path, err))
		case pathOf[j.Name] != "":
			faults = append(faults, fault.Settingsf("%s and %s are both the job %s; keep one", pathOf[j.Name], path, j.Name))
		default:
			pathOf[j.Name] = path
			jobs = append(jobs, j)
		}
	}
	return jobs, errors.Join(faults...)
}

// jobFilesIn leaves out subfolders, hidden files and the schema that an editor uses. It returns at least one file.
func jobFilesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable("the folder "+dir, err)
	}
	var paths []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		isOther := entry.IsDir() || strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".schema.json")
		if !isOther && slices.Contains(jobExtensions, filepath.Ext(name)) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fault.Settingsf("%s holds no job files (%s); subfolders are not read", dir, strings.Join(jobExtensions, ", "))
	}
	return paths, nil
}

// storedText returns a stored job's file, or an error that names the nearest job.
func storedText(ctx context.Context, jobs jobstore.Reader, name string) ([]byte, error) {
	text, err := jobs.Text(ctx, name)
	if !errors.Is(err, jobstore.ErrNotFound) {
		return text, err
	}
	texts, err := jobs.Texts(ctx)
	if err != nil {
		return nil, err
	}
	return nil, dataset.Unknown("job", name, slices.Sorted(maps.Keys(texts)))
}

func storedJob(ctx context.Context, jobs jobstore.Reader, name string) (*job.Job, error) {
	text, err := storedText(ctx, jobs, name)
	if err != nil {
		return nil, err
	}
	return job.Parse(name, text)
}

// chooseJob opens the store with the job that the argument names, stored or in a file, and with its secrets.
func (a *app) chooseJob(ctx context.Context, argument string, flags jobFlags, writes bool) (_ *stack.Backend, chosen jobstore.Overlay, err error) {
	fromFile := isJobFile(argument)
	if fromFile {
		chosen.Job, err = readJob(argument, "", flags.variables)
	} else if len(flags.variables) > 0 {
		err = fault.Settingsf("--var is for a job file, and the stored job %s has its values already", argument)
	}
	if err != nil {
		return nil, chosen, err
	}
	backend, err := a.backend(ctx, writes && fromFile)
	if err != nil {
		return nil, chosen, err
	}
	trusted := true
	if fromFile {
		// The stored secrets are not for another server that a file of the same name points to.
		trusted, err = jobstore.InheritHostKey(ctx, backend.Jobs, chosen.Job)
	} else {
		chosen.Job, err = storedJob(ctx, backend.Jobs, argument)
	}
	if err != nil {
		return nil, chosen, err
	}
	stored := func() (job.Secrets, error) {
		if !trusted && chosen.Job.SecretsName() == chosen.Job.Name {
			return job.Secrets{}, nil
		}
		return backend.Jobs.Secrets(ctx, chosen.Job.SecretsName())
	}
	if flags.secretsPath == "" {
		chosen.JobSecrets, err = stored()
	} else {
		chosen.JobSecrets, err = secretsOver(flags.secretsPath, stored)
	}
	chosen.Base = backend.Jobs
	backend.Poller.Jobs = chosen
	return backend, chosen, err
}

// secretsOver reads a secrets file, and takes from the stored secrets each value that it masks.
func secretsOver(path string, stored func() (job.Secrets, error)) (job.Secrets, error) {
	secrets, err := unmaskedSecrets(path, stored)
	if err != nil {
		return job.Secrets{}, err
	}
	return secrets, pgp.Secrets{PrivateKey: secrets.PGPPrivateKey, Passphrase: secrets.PGPPassphrase, Signers: secrets.PGPSigners}.Check()
}

func unmaskedSecrets(path string, stored func() (job.Secrets, error)) (job.Secrets, error) {
	given, err := readSecrets(path)
	if err != nil || given.Over(job.Secrets{}) == given {
		return given, err
	}
	kept, err := stored()
	if err != nil {
		return job.Secrets{}, err
	}
	secrets := given.Over(kept)
	given.Type = secrets.Type
	if secrets.Masked() != given.Masked() {
		return job.Secrets{}, fault.Settingsf("%s: %s keeps a stored secret, and none is stored for this job; "+
			"put the real value in its place", path, job.Mask)
	}
	return secrets, nil
}
