package s3

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"sluice/shared/source"
)

// List implements source.Source.
func (s *Source) List(ctx context.Context, pattern string) ([]source.File, error) {
	base, _ := source.Split(pattern)
	top := prefixOf(base)
	files, err := source.Walk(ctx, pattern, top, s.readFolder)
	if err == nil && top != "" && strings.HasPrefix(pattern, "/") {
		// Some uploaders do start their keys with a slash. A policy for one prefix denies that one.
		var slashed []source.File
		slashed, err = source.Walk(ctx, pattern, "/"+top, s.readFolder)
		if status(err) == http.StatusForbidden {
			err = nil
		}
		files = append(files, slashed...)
	}
	if err != nil {
		return nil, s.explain("listing", top, "s3:ListBucket", err)
	}
	return files, nil
}

// prefixOf returns what starts the keys in a folder.
func prefixOf(folder string) string { return strings.TrimPrefix(source.Clean(folder)+"/", "/") }

func (s *Source) readFolder(ctx context.Context, query source.Query) (files []source.File, folders []string, err error) {
	// XML cannot carry every key unless it is encoded.
	input := &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: aws.String(query.Folder + query.Prefix), EncodingType: types.EncodingTypeUrl}
	if !query.Deep {
		input.Delimiter = aws.String("/")
	}
	for {
		page, err := call(ctx, s.stallTimeout, s.client.ListObjectsV2, input)
		if err != nil {
			return nil, nil, err
		}
		if input.OptionalObjectAttributes == nil && slices.ContainsFunc(page.Contents, isArchived) {
			// Only now, since not every store that speaks S3 takes this.
			input.OptionalObjectAttributes = []types.OptionalObjectAttributes{types.OptionalObjectAttributesRestoreStatus}
			continue
		}
		for _, object := range page.Contents {
			key := decodeKey(page, object.Key)
			if !strings.HasSuffix(key, "/") {
				files = append(files, newFile(key, object))
			}
		}
		for _, common := range page.CommonPrefixes {
			folder := decodeKey(page, common.Prefix)
			if len(folder) > len(query.Folder) {
				folders = append(folders, folder)
			}
		}
		if !aws.ToBool(page.IsTruncated) {
			return files, folders, nil
		}
		next := aws.ToString(page.NextContinuationToken)
		if next == "" || next == aws.ToString(input.ContinuationToken) {
			return nil, nil, errors.New("the store returned part of the listing without a continuation token; it must support ListObjectsV2")
		}
		input.ContinuationToken = page.NextContinuationToken
	}
}

func newFile(key string, object types.Object) source.File {
	file := source.File{
		Path:     key,
		Size:     aws.ToInt64(object.Size),
		Modified: aws.ToTime(object.LastModified).UTC(),
		Version:  version(object.ETag, object.LastModified),
	}
	if isArchived(object) {
		file.StorageClass = string(object.StorageClass)
	}
	return file
}

// isArchived reports whether the object must be restored first. A listing does not show Intelligent-Tiering's archive tiers.
func isArchived(object types.Object) bool {
	restored := object.RestoreStatus != nil && object.RestoreStatus.RestoreExpiryDate != nil
	return !restored && (object.StorageClass == types.ObjectStorageClassGlacier || object.StorageClass == types.ObjectStorageClassDeepArchive)
}

// decodeKey allows for stores that ignore the request to encode.
func decodeKey(page *s3.ListObjectsV2Output, key *string) string {
	decoded, err := url.QueryUnescape(aws.ToString(key))
	if err == nil && page.EncodingType == types.EncodingTypeUrl {
		return decoded
	}
	return aws.ToString(key)
}
