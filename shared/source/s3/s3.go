// Package s3 takes files from an S3 bucket or a compatible store.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"sluice/shared/job"
	"sluice/shared/source"
)

// Source is one bucket.
type Source struct {
	client       *s3.Client
	bucket       string
	secrets      job.Secrets
	stallTimeout time.Duration
}

var _ source.Source = (*Source)(nil)

// Open prepares to use the job's bucket, as the caller unless the job has access keys or a role.
func Open(ctx context.Context, config aws.Config, place job.Credentials, secrets job.Secrets) (*Source, error) {
	config.Region = cmp.Or(place.Region, config.Region, "us-east-1")
	s := &Source{bucket: place.Bucket, secrets: secrets, stallTimeout: source.StallTimeout}
	if secrets.AccessKeyID != "" {
		config.Credentials = credentials.NewStaticCredentialsProvider(secrets.AccessKeyID, secrets.SecretAccessKey, "")
	}
	if place.RoleARN != "" {
		config.Credentials = assumeRole(config, place)
		// Left to the first request, a refusal by STS would read as one by S3.
		ctx, watchdog := source.Watch(ctx, s.stallTimeout)
		defer watchdog.Stop()
		if _, err := config.Credentials.Retrieve(ctx); err != nil {
			return nil, fmt.Errorf("assuming %s: %w; check role_arn and external_id, "+
				"and that the role trusts the caller and the caller is allowed sts:AssumeRole",
				place.RoleARN, maskedError{cmp.Or(context.Cause(ctx), err), secrets})
		}
	}
	s.client = newClient(config, place.Endpoint)
	if place.Region == "" && place.Endpoint == "" {
		region, err := s.findRegion(ctx)
		if err != nil {
			return nil, s.explain("opening", "", "s3:ListBucket", err)
		}
		config.Region = cmp.Or(region, config.Region)
		s.client = newClient(config, "")
	}
	return s, nil
}

func assumeRole(config aws.Config, place job.Credentials) aws.CredentialsProvider {
	provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), place.RoleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = "sluice"
		if place.ExternalID != "" {
			o.ExternalID = &place.ExternalID
		}
	})
	return aws.NewCredentialsCache(provider)
}

func newClient(config aws.Config, endpoint string) *s3.Client {
	return s3.NewFromConfig(config, func(o *s3.Options) {
		o.DisableLogOutputChecksumValidationSkipped = true
		if endpoint != "" {
			o.BaseEndpoint = &endpoint
			o.APIOptions = append(slices.Clip(o.APIOptions), leaveAcceptEncodingUnsigned)
		}
		if o.BaseEndpoint != nil {
			// Compatible stores seldom have a host name for each bucket, or S3's checksums.
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
	})
}

// findRegion relies on S3 naming the region even when it redirects or denies the request.
func (s *Source) findRegion(ctx context.Context) (string, error) {
	head, err := call(ctx, s.stallTimeout, s.client.HeadBucket, &s3.HeadBucketInput{Bucket: &s.bucket})
	if err == nil {
		return aws.ToString(head.BucketRegion), nil
	}
	resp := response(err)
	if resp != nil {
		return resp.Header.Get("X-Amz-Bucket-Region"), nil
	}
	return "", err
}

// Close implements source.Source.
func (s *Source) Close() error { return nil }

// call makes a request with a time limit, which the SDK does not have.
func call[In, Out any](ctx context.Context, limit time.Duration,
	operation func(context.Context, In, ...func(*s3.Options)) (Out, error), input In,
) (Out, error) {
	ctx, watchdog := source.Watch(ctx, limit)
	defer watchdog.Stop()
	output, err := operation(ctx, input)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return output, err
}

// response returns the HTTP answer that err reports, if there was one.
func response(err error) *smithyhttp.Response {
	failed, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if ok && failed.HTTPStatusCode() != 0 {
		return failed.Response
	}
	return nil
}

func status(err error) int {
	resp := response(err)
	if resp != nil {
		return resp.StatusCode
	}
	return 0
}

// explain adds the place, and the remedy if there is an evident one.
func (s *Source) explain(doing, key, permissions string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s s3://%s/%s: %w", doing, s.bucket, key, maskedError{err, s.secrets})
	switch status(err) {
	case http.StatusForbidden:
		return fmt.Errorf("%w; check that the job's access keys, its role_arn or else the caller is allowed %s", err, permissions)
	case http.StatusNotFound:
		return fmt.Errorf("%w; check bucket_name", err)
	case http.StatusMovedPermanently:
		return fmt.Errorf("%w; the bucket is in another region, so correct or remove region", err)
	}
	return err
}

// maskedError hides the job's keys, which a service quotes when it finds them malformed.
type maskedError struct {
	err     error
	secrets job.Secrets
}

func (m maskedError) Unwrap() error { return m.err }

func (m maskedError) Error() string {
	text := m.err.Error()
	for _, secret := range []string{m.secrets.SecretAccessKey, m.secrets.AccessKeyID} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "(withheld)")
		}
	}
	return text
}
