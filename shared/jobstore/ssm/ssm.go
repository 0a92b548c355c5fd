// Package ssm is the job store of a stack: jobs in Parameter Store, and their secrets in Secrets Manager.
package ssm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"sluice/shared/backoff"
	"sluice/shared/fault"
	"sluice/shared/internal/awscall"
	"sluice/shared/internal/parallel"
	"sluice/shared/job"
	"sluice/shared/jobstore"
	"sluice/shared/store"
)

// Store is a jobstore.Store. It caches nothing.
type Store struct {
	parameters *ssm.Client
	secrets    *secretsmanager.Client
	entries    store.Entries
	// folder is the stack's name and "/jobs".
	folder string
}

// New returns the job store of the named stack.
func New(config aws.Config, stack string, entries store.Entries) Store {
	return Store{parameters: NewClient(config), secrets: secretsmanager.NewFromConfig(config), entries: entries, folder: stack + "/jobs"}
}

// NewClient returns a client that retries more than is usual, since a burst of uploads meets Parameter Store's low rate limit.
func NewClient(config aws.Config) *ssm.Client {
	return ssm.NewFromConfig(config, func(o *ssm.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = 6
			o.MaxBackoff = 4 * time.Second
			o.RateLimiter = ratelimit.None
		})
	})
}

func (s Store) secret(name string) *string    { return new(s.folder + "/" + name) }
func (s Store) parameter(name string) *string { return new("/" + s.folder + "/" + name) }

// Texts implements jobstore.Store.
func (s Store) Texts(ctx context.Context) (map[string][]byte, error) {
	values, err := s.values(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(values))
	found, err := parallel.Map(ctx, names, func(ctx context.Context, name string) ([]byte, error) {
		text, err := s.textOf(ctx, name, values[name])
		if errors.Is(err, jobstore.ErrNotFound) {
			return nil, nil
		}
		return text, err
	})
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{}
	for i, text := range found {
		if text != nil {
			texts[names[i]] = text
		}
	}
	return texts, nil
}

// values returns what each job's parameter holds, by the job's name.
func (s Store) values(ctx context.Context) (map[string]string, error) {
	values := map[string]string{}
	input := &ssm.GetParametersByPathInput{Path: new("/" + s.folder), WithDecryption: new(true)}
	for {
		page, err := awscall.Do(ctx, s.parameters.GetParametersByPath, input)
		if err != nil {
			return nil, fmt.Errorf("list the jobs in %s: %w", *input.Path, err)
		}
		for _, parameter := range page.Parameters {
			name := path.Base(aws.ToString(parameter.Name))
			if job.CheckName(name) == nil {
				values[name] = aws.ToString(parameter.Value)
			}
		}
		input.NextToken = page.NextToken
		if aws.ToString(page.NextToken) == "" {
			return values, nil
		}
	}
}

// Text implements jobstore.Store.
func (s Store) Text(ctx context.Context, name string) ([]byte, error) {
	value, err := s.value(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.textOf(ctx, name, value)
}

// value returns what a job's parameter holds, or an error that wraps jobstore.ErrNotFound.
func (s Store) value(ctx context.Context, name string) (string, error) {
	if job.CheckName(name) != nil {
		return "", jobstore.NotFound(name)
	}
	found, err := awscall.Do(ctx, s.parameters.GetParameter, &ssm.GetParameterInput{Name: s.parameter(name), WithDecryption: new(true)})
	if awscall.Is[*ssmtypes.ParameterNotFound](err) {
		return "", jobstore.NotFound(name)
	} else if err != nil {
		return "", fmt.Errorf("read the job %s: %w", *s.parameter(name), err)
	}
	return aws.ToString(found.Parameter.Value), nil
}

// Secrets implements jobstore.Store.
func (s Store) Secrets(ctx context.Context, name string) (job.Secrets, error) {
	if job.CheckName(name) != nil {
		return job.Secrets{}, nil //nolint:nilerr // no stored job has such a name, so there are none
	}
	found, err := awscall.Do(ctx, s.secrets.GetSecretValue, &secretsmanager.GetSecretValueInput{SecretId: s.secret(name)})
	switch {
	case awscall.Is[*secrettypes.ResourceNotFoundException](err), beingDeleted(err):
		return job.Secrets{}, nil
	case err != nil:
		return job.Secrets{}, fmt.Errorf("read the secret %s: %w", *s.secret(name), err)
	case found.SecretString != nil:
		return job.ParseSecrets([]byte(*found.SecretString))
	default:
		return job.ParseSecrets(found.SecretBinary)
	}
}

func beingDeleted(err error) bool { return awscall.Is[*secrettypes.InvalidRequestException](err) }

// Check implements jobstore.Store.
func (Store) Check(j *job.Job) error {
	if j.Credentials.Type == job.Local {
		return LocalJobError(j)
	}
	return jobstore.Check(j)
}

// Put stores the secrets first, since the schedule may run the job as soon as it is there.
func (s Store) Put(ctx context.Context, j *job.Job, secrets *job.Secrets) error {
	if err := s.Check(j); err != nil {
		return err
	}
	former, err := s.value(ctx, j.Name)
	if err != nil && !errors.Is(err, jobstore.ErrNotFound) {
		return err
	}
	if secrets != nil {
		if err := s.putSecrets(ctx, j.SecretsName(), *secrets); err != nil {
			return err
		}
	}
	value, err := s.putText(ctx, j.Name, j.JSON())
	if err != nil {
		return fmt.Errorf("store the job %s in the ledger: %w", j.Name, err)
	}
	_, err = awscall.Do(ctx, s.parameters.PutParameter, &ssm.PutParameterInput{
		Name: s.parameter(j.Name), Value: &value, Overwrite: new(true),
		Type: ssmtypes.ParameterTypeString, Tier: ssmtypes.ParameterTierIntelligentTiering,
	})
	if err != nil {
		return fmt.Errorf("store the job %s: %w", *s.parameter(j.Name), err)
	}
	if former == value {
		return nil
	}
	return s.removeText(ctx, j.Name, former)
}

// LocalJobError says that a stack cannot run a job on local folders.
func LocalJobError(j *job.Job) error {
	return fault.Settingsf("job %s: credentials.type: a stack's functions cannot read local folders; "+
		"use sftp or s3, or give the job file to `sluice run`", j.Name)
}

// putSecrets waits for the deletion of an earlier secret, which keeps its name for a few seconds.
func (s Store) putSecrets(ctx context.Context, name string, secrets job.Secrets) error {
	if secrets == (job.Secrets{}) { // an empty secret would be charged for
		return s.removeSecrets(ctx, name)
	}
	text, _ := json.Marshal(secrets) // only strings
	id, value := s.secret(name), new(string(text))
	const retries = 7 // about half a minute in all
	delays := backoff.Exponential{First: time.Second / 4, Max: 16 * time.Second}
	for attempt := 0; ; attempt++ {
		_, err := awscall.Do(ctx, s.secrets.PutSecretValue, &secretsmanager.PutSecretValueInput{SecretId: id, SecretString: value})
		if awscall.Is[*secrettypes.ResourceNotFoundException](err) {
			_, err = awscall.Do(ctx, s.secrets.CreateSecret, &secretsmanager.CreateSecretInput{Name: id, SecretString: value})
		}
		switch {
		case err == nil:
			return nil
		case !beingDeleted(err):
			return fmt.Errorf("store the secret %s: %w", *id, err)
		case attempt == retries:
			return fmt.Errorf("store the secret %s: %w; if it is scheduled for deletion, "+
				"run `aws secretsmanager restore-secret --secret-id %[1]s` and try again", *id, err)
		}
		if err := delays.Wait(ctx, attempt); err != nil {
			return err
		}
	}
}

// RemoveAmong implements jobstore.Store.
func (s Store) RemoveAmong(ctx context.Context, name string, texts map[string][]byte) error {
	if job.CheckName(name) != nil {
		return jobstore.NotFound(name)
	}
	err := s.removeJob(ctx, name)
	if err != nil && !errors.Is(err, jobstore.ErrNotFound) {
		return err
	}
	// Without the job, an interrupted Put or Remove may still have left a secret.
	for _, secret := range jobstore.SecretsToRemove(name, texts) {
		err = errors.Join(err, s.removeSecrets(ctx, secret))
	}
	return err
}

func (s Store) removeJob(ctx context.Context, name string) error {
	former, err := s.value(ctx, name)
	if err != nil {
		return err
	}
	_, err = awscall.Do(ctx, s.parameters.DeleteParameter, &ssm.DeleteParameterInput{Name: s.parameter(name)})
	if err != nil && !awscall.Is[*ssmtypes.ParameterNotFound](err) {
		return fmt.Errorf("remove the job %s: %w", *s.parameter(name), err)
	}
	return s.removeText(ctx, name, former)
}

// removeSecrets asks for no recovery window, during which the name could not be used again.
func (s Store) removeSecrets(ctx context.Context, name string) error {
	input := &secretsmanager.DeleteSecretInput{SecretId: s.secret(name), ForceDeleteWithoutRecovery: new(true)}
	_, err := awscall.Do(ctx, s.secrets.DeleteSecret, input)
	if err != nil && !awscall.Is[*secrettypes.ResourceNotFoundException](err) {
		return fmt.Errorf("remove the secret %s: %w", *s.secret(name), err)
	}
	return nil
}
