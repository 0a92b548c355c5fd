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

	"sluice/shared/fault"
	"sluice/shared/importer"
	"sluice/shared/job"
	"sluice/shared/query"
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
func storedText(ctx context.Context, jobs importer.Jobs, name string) ([]byte, error) {
	text, err := jobs.Text(ctx, name)
	if !errors.Is(err, importer.ErrNoJob) {
		return text, err
	}
	texts, err := jobs.Texts(ctx)
	if err != nil {
		return nil, err
	}
	return nil, query.Unknown("job", name, slices.Sorted(maps.Keys(texts)))
}

// adoptStored gives a job file without a host_key the one that the stored job of its name has for that server.
// It reports whether the two then have the same credentials.
func adoptStored(ctx context.Context, im *importer.Importer, j *job.Job) (same bool, err error) {
	stored, err := im.Job(ctx, j.Name)
	if errors.Is(err, importer.ErrNoJob) || fault.IsSettings(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	const sshPort = 22
	was, now := stored.Credentials, &j.Credentials
	if now.HostKey == "" && now.Host == was.Host && cmp.Or(now.Port, sshPort) == cmp.Or(was.Port, sshPort) {
		now.HostKey = was.HostKey
	}
	return was == *now, nil
}

// overlay is the stored jobs with one put over them, for this command alone.
type overlay struct {
	importer.Jobs
	job     *job.Job
	secrets job.Secrets
}

func (o overlay) Texts(ctx context.Context) (map[string][]byte, error) {
	texts, err := o.Jobs.Texts(ctx)
	if err == nil {
		texts[o.job.Name] = o.job.JSON()
	}
	return texts, err
}

func (o overlay) Text(ctx context.Context, name string) ([]byte, error) {
	if name == o.job.Name {
		return o.job.JSON(), nil
	}
	return o.Jobs.Text(ctx, name)
}

func (o overlay) Secrets(ctx context.Context, name string) (job.Secrets, error) {
	if name == o.job.Name {
		return o.secrets, nil
	}
	return o.Jobs.Secrets(ctx, name)
}

// chooseJob opens the store with the job that the argument names, stored or in a file, and with its secrets.
func (a *app) chooseJob(ctx context.Context, argument, secretsPath string, writes bool) (_ *stack.Site, chosen overlay, err error) {
	fromFile := isJobFile(argument)
	if fromFile {
		if chosen.job, err = readJob(argument, ""); err != nil {
			return nil, chosen, err
		}
	}
	site, err := a.site(ctx, writes && fromFile)
	if err != nil {
		return nil, chosen, err
	}
	trusted := true
	if fromFile {
		// The stored secrets are not for another server that a file of the same name points to.
		trusted, err = adoptStored(ctx, site.Importer, chosen.job)
	} else if _, err = storedText(ctx, site.Jobs, argument); err == nil {
		chosen.job, err = site.Job(ctx, argument)
	}
	if err != nil {
		return nil, chosen, err
	}
	stored := func() (job.Secrets, error) {
		if !trusted {
			return job.Secrets{}, nil
		}
		return site.Shelf.Secrets(ctx, chosen.job.Name)
	}
	if secretsPath == "" {
		chosen.secrets, err = stored()
	} else {
		chosen.secrets, err = secretsOver(secretsPath, stored)
	}
	chosen.Jobs = site.Jobs
	site.Jobs = chosen
	return site, chosen, err
}

// secretsOver reads a secrets file, and takes from the stored secrets each value that it masks.
func secretsOver(path string, stored func() (job.Secrets, error)) (job.Secrets, error) {
	given, err := readSecrets(path)
	if err != nil || given.Over(job.Secrets{}) == given {
		return given, err
	}
	kept, err := stored()
	if err != nil {
		return job.Secrets{}, err
	}
	secrets := given.Over(kept)
	if given.Type = secrets.Type; secrets.Masked() != given.Masked() {
		return job.Secrets{}, fault.Settingsf("%s: %s keeps a stored secret, and none is stored for this job; put the real value in its place", path, job.Mask)
	}
	return secrets, nil
}
