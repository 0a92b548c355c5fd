package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/format/pgp"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/stack"
)

// isJobFile tells a job file from a stored job's name.
func isJobFile(argument string) bool {
	info, err := os.Stat(argument)
	return err == nil && !info.IsDir() || job.CheckName(argument) != nil ||
		slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(argument))
}

// readJob reads a job file. Without a name the job is named for the file.
func readJob(path, name string) (*job.Job, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return job.Parse(cmp.Or(name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), text)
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
func (a *app) chooseJob(ctx context.Context, argument, secretsPath string, writes bool) (_ *stack.Backend, chosen jobstore.Overlay, err error) {
	fromFile := isJobFile(argument)
	if fromFile {
		chosen.Job, err = readJob(argument, "")
		if err != nil {
			return nil, chosen, err
		}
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
		if !trusted {
			return job.Secrets{}, nil
		}
		return backend.Jobs.Secrets(ctx, chosen.Job.Name)
	}
	if secretsPath == "" {
		chosen.JobSecrets, err = stored()
	} else {
		chosen.JobSecrets, err = secretsOver(secretsPath, stored)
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
