package source

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether a method's path takes in the file at path. A pattern
// without wildcards is the file's own folder. One with * or ** matches that
// folder or the file's whole path.
func Match(pattern, path string) bool {
	pattern, path = Clean(pattern), Clean(path)
	folder := path[:max(strings.LastIndexByte(path, '/'), 0)]
	if !strings.Contains(pattern, "*") {
		return folder == pattern
	}
	return Glob(pattern, path) || Glob(pattern, folder)
}

var escapeAllButStars = strings.NewReplacer(`\`, `\\`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// Glob reports whether all of text matches pattern, in which only * and ** are special.
func Glob(pattern, text string) bool {
	return doublestar.MatchUnvalidated(escapeAllButStars.Replace(pattern), text)
}

// Clean returns path without "./" and without leading, trailing or doubled slashes.
// It keeps "..", which on S3 is a name like any other.
func Clean(path string) string {
	path = strings.Trim(path, "/")
	if strings.Contains(path, "//") || strings.Contains(path, "./") || strings.HasSuffix(path, ".") {
		return strings.Join(segments(path), "/")
	}
	return path
}

// Split cuts a pattern into the clean folder that it names outright, and the
// segments from the first one that has a wildcard.
func Split(pattern string) (base string, wildcards []string) {
	all := segments(pattern)
	first := slices.IndexFunc(all, func(segment string) bool { return strings.Contains(segment, "*") })
	if first < 0 {
		first = len(all)
	}
	return strings.Join(all[:first], "/"), all[first:]
}

func segments(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(segment string) bool { return segment == "" || segment == "." })
}

// IsWithin reports whether a path is the folder or lies below it. Every path is within the folder "".
func IsWithin(filePath, folder string) bool {
	return folder == "" || strings.HasPrefix(filePath+"/", folder+"/")
}
