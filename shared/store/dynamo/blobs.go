package dynamo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"sluice/shared/store"
)

const (
	// multipartFrom is the size from which AWS advises an upload in parts. A smaller one needs no buffers, and one request.
	multipartFrom = 100_000_000
	partSize      = 5 << 20
	partsAtOnce   = 4                // the transfer manager holds these in memory, and two more
	idleTimeout   = 45 * time.Second // after which a request is given up
	// uploadTimeout lets the largest request through a link of 35 KB a second.
	uploadTimeout = 50 * time.Minute
)

type blobs struct {
	// An upload gets no response until its end, and a download may last long, so they need different timeouts.
	uploads, downloads *s3.Client
	multipart          *transfermanager.Client
	bucket             string
}

func newBlobs(cfg aws.Config, bucket string) blobs {
	client := func(limit func(*awshttp.BuildableClient) *awshttp.BuildableClient) *s3.Client {
		return s3.NewFromConfig(cfg, func(o *s3.Options) {
			o.UsePathStyle = o.BaseEndpoint != nil
			o.DisableLogOutputChecksumValidationSkipped = true // a range has no checksum
			o.APIOptions = append(slices.Clip(o.APIOptions), markCredentialErrors)
			o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
				o.MaxAttempts, o.RateLimiter = 8, ratelimit.None
				o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(retryCredentials))
				o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return retryBackoff.Delay(attempt), nil })
			})
			o.HTTPClient = configureHTTP(o.HTTPClient, func(c *awshttp.BuildableClient) *awshttp.BuildableClient {
				return limit(c).WithTransportOptions(func(t *http.Transport) {
					t.ResponseHeaderTimeout, t.IdleConnTimeout = idleTimeout, idleTimeout/3
				})
			})
		})
	}
	uploadClient := client(func(c *awshttp.BuildableClient) *awshttp.BuildableClient { return c.WithTimeout(uploadTimeout) })
	return blobs{
		uploads: uploadClient,
		multipart: transfermanager.New(uploadClient, func(o *transfermanager.Options) {
			o.PartSizeBytes = partSize
			o.MultipartUploadThreshold = partSize
			o.Concurrency = partsAtOnce
			o.RequestChecksumCalculation = cfg.RequestChecksumCalculation
			o.FailTimeout = 3 * time.Second // to abort an upload; failing that, the bucket's lifecycle rule removes the parts
		}),
		downloads: client(func(c *awshttp.BuildableClient) *awshttp.BuildableClient { return c.WithReadTimeout(idleTimeout) }),
		bucket:    bucket,
	}
}

func retryCredentials(err error) aws.Ternary {
	if errors.Is(err, errCredentials) {
		return aws.TrueTernary
	}
	return aws.UnknownTernary
}

func (b blobs) URL(name string) string { return "s3://" + b.bucket + "/" + name }

func (b blobs) explain(action, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errCredentials):
		return fmt.Errorf("%s: %w", b.URL(name), err)
	case hasCode(err, "NoSuchKey"):
		return fmt.Errorf("%s: %w", b.URL(name), store.ErrNotFound)
	case hasCode(err, "AccessDenied"):
		return fmt.Errorf("%s: access denied; allow s3:%s on it: %w", b.URL(name), action, serviceError(err))
	default:
		return fmt.Errorf("%s: %s: %w", b.URL(name), action, serviceError(err))
	}
}

// exactReader fails where a file has become shorter than its section.
type exactReader struct{ io.ReaderAt }

func (r exactReader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(into, offset)
	if n < len(into) && err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (b blobs) Put(ctx context.Context, name string, content *io.SectionReader) error {
	body := io.NewSectionReader(exactReader{ReaderAt: content}, 0, content.Size())
	if content.Size() < multipartFrom {
		_, err := b.uploads.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.bucket, Key: &name, Body: body})
		return b.explain("PutObject", name, err)
	}
	_, err := b.multipart.UploadObject(ctx, &transfermanager.UploadObjectInput{Bucket: &b.bucket, Key: &name, Body: body})
	return b.explain("PutObject", name, err)
}

func (b blobs) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	input := &s3.GetObjectInput{Bucket: &b.bucket, Key: &name}
	from := "bytes=" + strconv.FormatInt(offset, 10) + "-"
	if length >= 0 {
		input.Range = new(from + strconv.FormatInt(offset+max(length, 1)-1, 10)) // a range cannot be empty
	} else if offset > 0 {
		input.Range = &from
	}
	object, err := b.downloads.GetObject(ctx, input)
	switch {
	case hasCode(err, "InvalidRange"):
		return http.NoBody, nil
	case err != nil:
		return nil, b.explain("GetObject", name, err)
	case length == 0:
		return http.NoBody, object.Body.Close()
	default:
		return object.Body, nil
	}
}

func (b blobs) List(ctx context.Context, folder string) ([]string, error) {
	var names []string
	pages := s3.NewListObjectsV2Paginator(b.downloads, &s3.ListObjectsV2Input{Bucket: &b.bucket, Prefix: &folder, Delimiter: new("/")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.explain("ListBucket", folder, err)
		}
		for _, object := range page.Contents {
			names = append(names, aws.ToString(object.Key))
		}
	}
	return names, nil
}

func (b blobs) MarkForExpiry(ctx context.Context, name string) error {
	_, err := b.downloads.PutObjectTagging(ctx, &s3.PutObjectTaggingInput{
		Bucket: &b.bucket, Key: &name, Tagging: &types.Tagging{TagSet: []types.Tag{{Key: new("retired"), Value: new("true")}}},
	})
	if hasCode(err, "NoSuchKey") {
		return nil
	}
	return b.explain("PutObjectTagging", name, err)
}
