package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/advice"
	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/stack"
)

func (a *app) jobPutCommand() *cobra.Command {
	var name string
	var flags jobFlags
	var accept bool
	command := a.command(&cobra.Command{
		Use:   "put FILE",
		Short: "Check a job file and store it; it takes effect at once",
		Example: `  sluice --stack prod job put nightly.json --secrets secrets.json --accept-host-key
  sluice job put job.json --name suppliers`,
	}, func(ctx context.Context, args []string) error {
		j, err := readJob(args[0], name, flags.variables)
		if err != nil {
			return err
		}
		if err := job.CheckName(j.Name); err != nil {
			return fault.Settingsf("%w; give another with --name", err)
		}
		if err := jobstore.MakePathsAbsolute(j); err != nil {
			return err
		}
		backend, err := a.backend(ctx, true)
		if err != nil {
			return err
		}
		secrets, err := secretsToStore(ctx, backend.Jobs, j, flags.secretsPath)
		if err != nil {
			return err
		}
		if err := a.resolveHostKey(ctx, backend.Jobs, j, accept); err != nil {
			return err
		}
		if err := storeJob(ctx, backend, j, secrets); err != nil {
			return err
		}
		a.warnOfJobs(ctx, backend.Jobs, []jobstore.Change{{Name: j.Name, Action: jobstore.Update, Wanted: j}})
		return a.sayStored(ctx, j, slices.Concat([]string{"job", "put", args[0]}, variableArguments(flags.variables)))
	})
	command.Flags().StringVar(&name, "name", "", "the job's `name` (default: the file's name without its extension)")
	addJobFlags(command, &flags)
	command.Flags().BoolVar(&accept, "accept-host-key", false, "store the key that the SFTP server shows now as host_key")
	return command
}

// secretsToStore returns nil without a file. Shared secrets are changed through the job that they are named for, as long as it uses them.
func secretsToStore(ctx context.Context, jobs jobstore.Reader, j *job.Job, path string) (*job.Secrets, error) {
	if path == "" {
		return nil, nil
	}
	name := j.SecretsName()
	if name != j.Name {
		texts, err := jobs.Texts(ctx)
		if err != nil {
			return nil, err
		}
		if slices.Contains(jobstore.UsersOf(name, texts), name) {
			return nil, fault.Settingsf("--secrets would replace the secrets of the job %s, which secrets_from names; "+
				"give them with that job's file, or remove secrets_from", name)
		}
	}
	secrets, err := secretsOver(path, func() (job.Secrets, error) { return jobs.Secrets(ctx, name) })
	return &secrets, err
}

func storeJob(ctx context.Context, backend *stack.Backend, j *job.Job, secrets *job.Secrets) error {
	if err := backend.Jobs.Put(ctx, j, secrets); err != nil {
		return err
	}
	return backend.Ledger.JobChanged(ctx, j.Name)
}

// warnOfJobs warns of each wanted job, among the jobs as they are once the changes are made.
func (a *app) warnOfJobs(ctx context.Context, stored jobstore.Reader, changes []jobstore.Change) {
	texts, err := stored.Texts(ctx)
	if err != nil {
		a.console.Warn("could not compare with the other jobs: %v", err)
		texts = map[string][]byte{}
	}
	var wanted []*job.Job
	for _, change := range changes {
		if change.Action == jobstore.Remove {
			delete(texts, change.Name)
			continue
		}
		texts[change.Name] = change.Wanted.JSON()
		wanted = append(wanted, change.Wanted)
	}
	for _, j := range wanted {
		for _, warning := range jobstore.Warnings(ctx, stored, j, texts) {
			a.console.Warn("job %s: %s", j.Name, warning)
		}
	}
}

func lacksHostKey(j *job.Job) bool {
	return j.Credentials.Type == job.SFTP && j.Credentials.HostKey == ""
}

// resolveHostKey gives an SFTP job the server's key if that is accepted. A file without one keeps the key stored for that server.
func (a *app) resolveHostKey(ctx context.Context, jobs jobstore.Reader, j *job.Job, accept bool) error {
	credentials := &j.Credentials
	if credentials.Type != job.SFTP && !accept {
		return nil
	}
	if _, err := jobstore.InheritHostKey(ctx, jobs, j); err != nil || !accept {
		return err
	}
	fingerprints, err := stack.HostKeys(ctx, *credentials)
	if err != nil {
		return err
	}
	if !slices.Contains(fingerprints, credentials.HostKey) {
		if credentials.HostKey != "" {
			a.console.Warn("the server's key replaces the host_key %s", credentials.HostKey)
		}
		credentials.HostKey = fingerprints[0]
	}
	a.console.Say("Accepted the host key %s of %s. Confirm it with the server's owner.", credentials.HostKey, credentials.Host)
	return nil
}

// sayStored is given the arguments that store the job again.
func (a *app) sayStored(ctx context.Context, j *job.Job, put []string) error {
	outcome := struct {
		Job     string `json:"job"`
		HostKey string `json:"host_key,omitempty"`
	}{Job: j.Name, HostKey: j.Credentials.HostKey}
	if err := a.done(outcome, "Stored the job %s in %s.", j.Name, a.storeName()); err != nil {
		return err
	}
	next := j.Next(time.Now())
	switch {
	case lacksHostKey(j):
		a.askForHostKey(ctx, j, put)
		return nil
	case j.Paused():
		a.console.Say("It is paused until enabled is true.")
	case !next.IsZero() && a.stack == "":
		a.console.Say("Only a stack keeps a schedule. Here the job runs when `sluice run` is called.")
	case !next.IsZero():
		a.console.Say("It next runs at %s.", next.Format(terminal.TimeLayout))
	case a.stack != "" && j.CanGetUploads():
		a.console.Say("It runs each hour, and on uploads if the bucket sends its events to the stack.")
	}
	a.suggest(advice.New("test it", "job", "check", j.Name), advice.New("run it now", "run", j.Name))
	return nil
}

// askForHostKey follows the storing of the job, since a server that admits only a stack shows its keys only to a run there.
func (a *app) askForHostKey(ctx context.Context, j *job.Job, put []string) {
	ctx, cancel := context.WithTimeoutCause(ctx, 10*time.Second, errors.New("no answer in 10 seconds"))
	defer cancel()
	const missing = "the job cannot run until it has credentials.host_key"
	fingerprints, err := stack.HostKeys(ctx, j.Credentials)
	if err == nil {
		a.console.Warn("%s. Confirm one of the keys of %s with its owner, and set that: %s", missing, j.Credentials.Host, strings.Join(fingerprints, ", "))
	} else {
		a.console.Warn("%s, and the server could not be asked for its keys: %v", missing, err)
	}
	a.suggest(advice.New("take the key that the server shows", append(put, "--name", j.Name, "--accept-host-key")...))
	if err != nil && a.stack != "" {
		a.suggest(advice.New("see its keys from the stack's address", "run", j.Name, "--remote"))
	}
}
