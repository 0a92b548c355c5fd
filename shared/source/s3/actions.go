package s3

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"sluice/shared/source"
)

const (
	maxCopySize = 5 << 30
	// slowestCopy, in bytes a second, sets the time that a copy is given.
	slowestCopy = 10 << 20
	// originKey is the metadata by which a repeated Move knows its own copy.
	originKey = "sluice-origin"
)

// Delete implements source.Source.
func (s *Source) Delete(ctx context.Context, file source.File) error {
	return s.explain("deleting", file.Path, "s3:GetObject and s3:DeleteObject", s.remove(ctx, file))
}

// Move implements source.Source.
func (s *Source) Move(ctx context.Context, file source.File, folder string) error {
	return s.explain("moving", file.Path, "s3:GetObject, s3:PutObject and s3:DeleteObject", s.move(ctx, file, folder))
}

// head returns nil for an object that is not there.
func (s *Source) head(ctx context.Context, key string) (*s3.HeadObjectOutput, error) {
	head, err := call(ctx, s.stallTimeout, s.client.HeadObject, &s3.HeadObjectInput{Bucket: &s.bucket, Key: &key})
	if status(err) == http.StatusNotFound {
		return nil, nil
	}
	return head, err
}

// headVersion is head for exactly that version. A condition alone would not do:
// some stores ignore it, and the same content uploaded again has the same ETag.
func (s *Source) headVersion(ctx context.Context, file source.File) (*s3.HeadObjectOutput, error) {
	head, err := s.head(ctx, file.Path)
	if head == nil {
		return nil, err
	}
	if err := s.checkVersion(ctx, file, head.ETag, head.LastModified); err != nil {
		return nil, err
	}
	return head, nil
}

func (s *Source) remove(ctx context.Context, file source.File) error {
	head, err := s.headVersion(ctx, file)
	if head == nil {
		return err
	}
	input := &s3.DeleteObjectInput{Bucket: &s.bucket, Key: &file.Path, IfMatch: etagOf(file)}
	_, err = call(ctx, s.stallTimeout, s.client.DeleteObject, input)
	if status(err) == http.StatusNotImplemented {
		input.IfMatch = nil
		_, err = call(ctx, s.stallTimeout, s.client.DeleteObject, input)
	}
	switch status(err) {
	case http.StatusNotFound:
		return nil
	case http.StatusPreconditionFailed:
		return file.ChangedTo(anotherETag)
	}
	return err
}

func (s *Source) move(ctx context.Context, file source.File, folder string) error {
	if file.Size > maxCopySize {
		return errors.New("S3 copies at most 5 GB at once, so this file cannot be moved; move it by hand, or use the delete action")
	}
	origin := fmt.Sprintf("%x", sha256.Sum256([]byte(file.Path+"\x00"+file.Version)))
	for name := range file.Names {
		original, err := s.headVersion(ctx, file)
		if original == nil {
			return err
		}
		key := prefixOf(folder) + name
		occupant, err := s.head(ctx, key)
		if err == nil && occupant == nil {
			err = s.copy(ctx, file, original, key, origin)
			if err == nil {
				return s.remove(ctx, file)
			}
			code := status(err)
			if code == http.StatusPreconditionFailed || code == http.StatusNotFound {
				// The original has changed, or the name has been taken, perhaps by a try whose answer was lost.
				occupant, err = s.head(ctx, key)
			}
		}
		if err != nil {
			return err
		}
		if occupant != nil && occupant.Metadata[originKey] == origin {
			return s.remove(ctx, file)
		}
	}
	return fmt.Errorf("%s already has a file under every name that was tried", folder)
}

func (s *Source) copy(ctx context.Context, file source.File, original *s3.HeadObjectOutput, key, origin string) error {
	metadata := map[string]string{}
	maps.Copy(metadata, original.Metadata)
	metadata[originKey] = origin
	input := &s3.CopyObjectInput{
		Bucket:            &s.bucket,
		Key:               &key,
		IfNoneMatch:       aws.String("*"),
		CopySource:        aws.String(s.bucket + "/" + escapeKey(file.Path)),
		CopySourceIfMatch: etagOf(file),
		MetadataDirective: types.MetadataDirectiveReplace,
		Metadata:          metadata,
		ContentType:       original.ContentType,
		ContentEncoding:   original.ContentEncoding,
		// Copying tags or annotations would take more permissions.
		TaggingDirective:    types.TaggingDirectiveReplace,
		AnnotationDirective: types.AnnotationDirectiveExclude,
		// Without these the copy would fall back to the bucket's encryption.
		ServerSideEncryption: original.ServerSideEncryption,
		SSEKMSKeyId:          original.SSEKMSKeyId,
	}
	limit := s.stallTimeout + time.Duration(file.Size/slowestCopy)*time.Second
	_, err := call(ctx, limit, s.client.CopyObject, input)
	if status(err) == http.StatusNotImplemented {
		input.IfNoneMatch = nil
		input.TaggingDirective = ""
		input.AnnotationDirective = ""
		_, err = call(ctx, limit, s.client.CopyObject, input)
	}
	return err
}

// escapeKey writes a key so that it is the same whether it is decoded as a path or as a query.
func escapeKey(key string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key))
}
