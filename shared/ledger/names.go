package ledger

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sluice/shared/store"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// Slug returns the form of a dataset's name that tables, runs and blobs carry. A name that DynamoDB can take
// is its own slug. Any other gets a hash after "--", which no name that is its own slug may hold.
func Slug(dataset string) string {
	const longest = 100
	slug := unsafeInName.ReplaceAllString(dataset, "_")
	startsWell := slug != "" && slug[0] != '.' && slug[0] != '-'
	if slug == dataset && startsWell && len(slug) <= longest && !strings.Contains(slug, "--") {
		return slug
	}
	slug = strings.Trim(slug[:min(len(slug), longest)], "._-")
	hash := sha256.Sum256([]byte(dataset))
	return fmt.Sprintf("%s--%x", cmp.Or(slug, "dataset"), hash[:6])
}

// RunID returns the name of a dataset's run.
func RunID(dataset string, number int) string { return fmt.Sprintf("%s-%d", Slug(dataset), number) }

// ContentFolder returns the folder of the large files that a dataset's listings store.
// Datasets share none of them, so that each can be purged by itself.
func ContentFolder(dataset string) string { return store.DatasetContentBlobs + Slug(dataset) + "/" }

// parseRunID undoes RunID, as far as the slug.
func parseRunID(id string) (slug string, number int, ok bool) {
	at := strings.LastIndexByte(id, '-')
	number, err := strconv.Atoi(id[at+1:])
	if err != nil || at <= 0 {
		return "", 0, false
	}
	return id[:at], number, true
}
