package stack

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/jobstore/ssm"
	"sluice/shared/source"
	"sluice/shared/source/local"
	"sluice/shared/source/s3"
	"sluice/shared/source/sftp"
)

// connector opens a job's storage.
type connector struct {
	config func() (aws.Config, error)
	// local allows this computer's own folders.
	local bool
}

func (c connector) connect(ctx context.Context, j *job.Job, secrets job.Secrets) (source.Source, error) {
	switch {
	case j.Credentials.Type == job.SFTP:
		return sftp.Dial(ctx, j.Credentials, secrets)
	case j.Credentials.Type == job.S3:
		config, err := c.config()
		if err != nil {
			return nil, err
		}
		return s3.Open(ctx, config, j.Credentials, secrets)
	case c.local:
		return local.New("."), nil
	default:
		return nil, ssm.LocalJobError(j)
	}
}

// HostKeys connects without sending any credential, and returns the fingerprints of the server's keys, the best first.
func HostKeys(ctx context.Context, credentials job.Credentials) ([]string, error) {
	if credentials.Type != job.SFTP {
		return nil, fault.Settingsf("only an SFTP server has a host key, and credentials.type is %s", credentials.Type)
	}
	credentials.HostKey = "" // so that every key is refused, and listed
	_, err := sftp.Dial(ctx, credentials, job.Secrets{})
	refusal, ok := errors.AsType[*sftp.HostKeyError](err)
	if ok {
		return refusal.Fingerprints, nil
	}
	return nil, err
}
