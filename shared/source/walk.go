package source

import (
	"context"
	"errors"
	"io/fs"
	"strings"
)

// Query asks a storage for what is in a folder. It may answer with more than is asked.
type Query struct {
	Folder string
	// Prefix starts the name of every file and folder that matters.
	Prefix string
	// Deep says that every folder below matters too. A storage may then give all
	// their files in place of the folders, and must not give links, which can loop.
	Deep bool
}

// ReadFolder answers a Query with full paths.
type ReadFolder func(context.Context, Query) (files []File, folders []string, err error)

// Walk returns the files that match pattern. It starts at top, the storage's
// own spelling of the folder that Split gives, and enters only folders that can lead to a match.
func Walk(ctx context.Context, pattern, top string, read ReadFolder) ([]File, error) {
	_, wildcards := Split(pattern)
	topDepth := len(segments(top))
	var found []File
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		query, useful := queryFor(wildcards, segments(queue[0])[topDepth:])
		if !useful {
			continue
		}
		query.Folder = queue[0]
		files, folders, err := read(ctx, query)
		vanished := errors.Is(err, fs.ErrNotExist) && query.Folder != top
		if err != nil && !vanished {
			return nil, err
		}
		for _, file := range files {
			if Match(pattern, file.Path) {
				found = append(found, file)
			}
		}
		queue = append(queue, folders...)
	}
	return found, nil
}

// queryFor says whether the folder that lies at the given names below the top can lead to a match, and what to ask of it.
func queryFor(wildcards, names []string) (query Query, useful bool) {
	for depth, segment := range wildcards {
		switch {
		case segment == "**":
			return Query{Deep: true}, true
		case depth == len(names):
			query.Prefix, _, _ = strings.Cut(segment, "*")
			return query, true
		case !Glob(segment, names[depth]):
			return query, false
		}
	}
	return query, len(names) == len(wildcards)
}
