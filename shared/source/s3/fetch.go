package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"sluice/shared/source"
)

// maxFruitless is how many bodies in a row may break off before their first byte.
const maxFruitless = 3

var errBrokeOff = errors.New("the download broke off")

// Fetch implements source.Source. It goes on from where a body broke off.
func (s *Source) Fetch(ctx context.Context, file source.File, into *os.File) error {
	var done int64
	for fruitless := 1; ; fruitless++ {
		reached, err := s.fetchFrom(ctx, file, into, done)
		if reached > done {
			done, fruitless = reached, 0
		}
		// An error after the last byte is a failed checksum, which going on would hide.
		if !errors.Is(err, errBrokeOff) || done >= file.Size || fruitless == maxFruitless {
			return s.explain("reading", file.Path, "s3:GetObject, and kms:Decrypt if the object is encrypted with your own KMS key", err)
		}
	}
}

func (s *Source) fetchFrom(ctx context.Context, file source.File, into *os.File, offset int64) (reached int64, err error) {
	ctx, watchdog := source.Watch(ctx, s.stallTimeout)
	defer watchdog.Stop()
	input := &s3.GetObjectInput{Bucket: &s.bucket, Key: &file.Path, IfMatch: etagOf(file)}
	if offset > 0 {
		input.Range = aws.String(fmt.Sprintf("bytes=%d-", offset))
	}
	object, err := s.client.GetObject(ctx, input)
	archived, isArchived := errors.AsType[*types.InvalidObjectState](err)
	switch {
	case isArchived:
		return offset, fmt.Errorf("%w (storage class %s); restore it in S3 and retry it, or upload it again",
			source.ErrUnreadable, cmp.Or(string(archived.StorageClass), file.StorageClass, "unknown"))
	case status(err) == http.StatusNotFound:
		return offset, file.ChangedTo(source.Gone)
	case status(err) == http.StatusPreconditionFailed:
		return offset, file.ChangedTo(anotherETag)
	case err != nil:
		return offset, cmp.Or(context.Cause(ctx), err)
	}
	defer object.Body.Close()
	// Some stores ignore If-Match, and some Range.
	if err := s.checkVersion(ctx, file, object.ETag, object.LastModified); err != nil {
		return offset, err
	}
	if object.ContentRange == nil {
		offset = 0
	}
	body := source.Notify(io.LimitReader(object.Body, file.Size-offset+1), watchdog.Reset)
	written, err := io.Copy(io.NewOffsetWriter(into, offset), body)
	reached = offset + written
	if err == nil && reached != file.Size {
		err = fmt.Errorf("received %d bytes, but the listing said %d", reached, file.Size)
	}
	if err != nil {
		return reached, fmt.Errorf("%w: %w", errBrokeOff, cmp.Or(context.Cause(ctx), err))
	}
	return reached, nil
}
