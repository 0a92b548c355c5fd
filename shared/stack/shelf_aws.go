package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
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
	"sluice/shared/job"
)

// largestJob is the most bytes that a parameter holds.
const largestJob = 8 << 10

// awsShelf keeps jobs in Parameter Store and their secrets in Secrets Manager. It caches neither.
type awsShelf struct {
	parameters *ssm.Client
	secrets    *secretsmanager.Client
	// folder is the stack's name and "/jobs".
	folder string
}

func (d deployment) shelf() awsShelf {
	return awsShelf{d.parameters(), secretsmanager.NewFromConfig(d.config), d.name + "/jobs"}
}

// parameters retries more than is usual, since a burst of uploads meets Parameter Store's low rate limit.
func (d deployment) parameters() *ssm.Client {
	return ssm.NewFromConfig(d.config, func(o *ssm.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.MaxBackoff, o.RateLimiter = 6, 4*time.Second, ratelimit.None
		})
	})
}

func (s awsShelf) secret(name string) *string    { return new(s.folder + "/" + name) }
func (s awsShelf) parameter(name string) *string { return new("/" + s.folder + "/" + name) }

func (s awsShelf) Texts(ctx context.Context) (map[string][]byte, error) {
	texts := map[string][]byte{}
	input := &ssm.GetParametersByPathInput{Path: new("/" + s.folder), WithDecryption: new(true)}
	for {
		page, err := within(ctx, patience, s.parameters.GetParametersByPath, input)
		if err != nil {
			return nil, fmt.Errorf("list the jobs in %s: %w", *input.Path, err)
		}
		for _, parameter := range page.Parameters {
			if name := path.Base(aws.ToString(parameter.Name)); job.CheckName(name) == nil {
				texts[name] = []byte(aws.ToString(parameter.Value))
			}
		}
		if input.NextToken = page.NextToken; aws.ToString(page.NextToken) == "" {
			return texts, nil
		}
	}
}

func (s awsShelf) Text(ctx context.Context, name string) ([]byte, error) {
	if job.CheckName(name) != nil {
		return nil, noJob(name)
	}
	found, err := within(ctx, patience, s.parameters.GetParameter, &ssm.GetParameterInput{Name: s.parameter(name), WithDecryption: new(true)})
	if is[*ssmtypes.ParameterNotFound](err) {
		return nil, noJob(name)
	} else if err != nil {
		return nil, fmt.Errorf("read the job %s: %w", *s.parameter(name), err)
	}
	return []byte(aws.ToString(found.Parameter.Value)), nil
}

func (s awsShelf) Secrets(ctx context.Context, name string) (job.Secrets, error) {
	if job.CheckName(name) != nil {
		return job.Secrets{}, nil //nolint:nilerr // no stored job has such a name, so there are none
	}
	found, err := within(ctx, patience, s.secrets.GetSecretValue, &secretsmanager.GetSecretValueInput{SecretId: s.secret(name)})
	switch {
	case is[*secrettypes.ResourceNotFoundException](err), beingDeleted(err):
		return job.Secrets{}, nil
	case err != nil:
		return job.Secrets{}, fmt.Errorf("read the secret %s: %w", *s.secret(name), err)
	case found.SecretString != nil:
		return job.ParseSecrets([]byte(*found.SecretString))
	default:
		return job.ParseSecrets(found.SecretBinary)
	}
}

func beingDeleted(err error) bool { return is[*secrettypes.InvalidRequestException](err) }

// Put stores the secrets first, since the schedule may run the job as soon as it is there.
func (s awsShelf) Put(ctx context.Context, j *job.Job, secrets *job.Secrets) error {
	text := j.JSON()
	err := job.CheckName(j.Name)
	switch {
	case err != nil:
	case j.Credentials.Type == job.Local:
		err = notOnAStack(j)
	case len(text) > largestJob:
		err = fault.Settingsf("job %s takes %d bytes as compact JSON, and Parameter Store holds %d: divide its rules among several jobs", j.Name, len(text), largestJob)
	case secrets == nil:
	case *secrets == job.Secrets{}: // an empty secret would be charged for
		err = s.removeSecrets(ctx, j.Name)
	default:
		err = s.putSecrets(ctx, j.Name, *secrets)
	}
	if err != nil {
		return err
	}
	_, err = within(ctx, patience, s.parameters.PutParameter, &ssm.PutParameterInput{
		Name: s.parameter(j.Name), Value: new(string(text)), Overwrite: new(true),
		Type: ssmtypes.ParameterTypeString, Tier: ssmtypes.ParameterTierIntelligentTiering,
	})
	if err != nil {
		return fmt.Errorf("store the job %s: %w", *s.parameter(j.Name), err)
	}
	return nil
}

// putSecrets waits out the deletion of an earlier secret, which keeps its name for a few seconds.
func (s awsShelf) putSecrets(ctx context.Context, name string, secrets job.Secrets) error {
	text, _ := json.Marshal(secrets) // only strings
	id, value := s.secret(name), new(string(text))
	for pause := time.Second / 4; ; pause *= 2 {
		_, err := within(ctx, patience, s.secrets.PutSecretValue, &secretsmanager.PutSecretValueInput{SecretId: id, SecretString: value})
		if is[*secrettypes.ResourceNotFoundException](err) {
			_, err = within(ctx, patience, s.secrets.CreateSecret, &secretsmanager.CreateSecretInput{Name: id, SecretString: value})
		}
		switch {
		case err == nil:
			return nil
		case !beingDeleted(err):
			return fmt.Errorf("store the secret %s: %w", *id, err)
		case pause > patience:
			return fmt.Errorf("store the secret %s: %w; if it is scheduled for deletion, run `aws secretsmanager restore-secret --secret-id %[1]s` and try again", *id, err)
		}
		if err := backoff.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (s awsShelf) Remove(ctx context.Context, name string) error {
	if job.CheckName(name) != nil {
		return noJob(name)
	}
	_, err := within(ctx, patience, s.parameters.DeleteParameter, &ssm.DeleteParameterInput{Name: s.parameter(name)})
	if is[*ssmtypes.ParameterNotFound](err) {
		err = noJob(name) // an interrupted Put or Remove may still have left a secret
	} else if err != nil {
		return fmt.Errorf("remove the job %s: %w", *s.parameter(name), err)
	}
	return errors.Join(err, s.removeSecrets(ctx, name))
}

// removeSecrets asks for no recovery window, during which the name could not be used again.
func (s awsShelf) removeSecrets(ctx context.Context, name string) error {
	_, err := within(ctx, patience, s.secrets.DeleteSecret, &secretsmanager.DeleteSecretInput{SecretId: s.secret(name), ForceDeleteWithoutRecovery: new(true)})
	if err != nil && !is[*secrettypes.ResourceNotFoundException](err) {
		return fmt.Errorf("remove the secret %s: %w", *s.secret(name), err)
	}
	return nil
}
