package s3

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"sluice/shared/source"
)

// anotherETag is all that a failed condition tells of an object.
const anotherETag = "another ETag"

// version has whole seconds, since a listing may be finer than a header.
func version(etag *string, modified *time.Time) string {
	return fmt.Sprintf("%s@%d", strings.Trim(aws.ToString(etag), `"`), aws.ToTime(modified).Unix())
}

func etagOf(file source.File) *string {
	etag, _, _ := strings.Cut(file.Version, "@")
	return aws.String(`"` + etag + `"`)
}

// checkVersion returns source.ErrChanged unless an answer's headers describe the listed version.
func (s *Source) checkVersion(ctx context.Context, file source.File, etag *string, modified *time.Time) error {
	found := version(etag, modified)
	if found == file.Version {
		return nil
	}
	sameContent := version(etag, &file.Modified) == file.Version
	if !sameContent {
		return file.ChangedTo(found)
	}
	// Some stores round a header's time up and a listing's down. Only a listing tells that from a new upload.
	folder, name := path.Split(file.Path)
	listed, _, err := s.readFolder(ctx, source.Query{Folder: folder, Prefix: name})
	isSame := func(other source.File) bool { return other.Path == file.Path && other.Version == file.Version }
	if err != nil || !slices.ContainsFunc(listed, isSame) {
		return file.ChangedTo(found)
	}
	return nil
}
