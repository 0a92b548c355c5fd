package format

import (
	"slices"
	"strings"
)

// The extensions of the wrappers that come off before a file's format is chosen.
var (
	GzipExtensions = []string{".gz", ".gzip"}
	ZipExtensions  = []string{".zip"}
	PGPExtensions  = []string{".pgp", ".gpg", ".asc"}
)

var wrapperExtensions = slices.Concat(GzipExtensions, ZipExtensions, PGPExtensions)

// IsWrapperExtension reports whether an extension, such as .gz, is a wrapper's.
func IsWrapperExtension(extension string) bool {
	return slices.Contains(wrapperExtensions, strings.ToLower(extension))
}

// IsSystemFile reports whether a name is that of a file which Windows or Excel leaves beside the data.
func IsSystemFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "~$") || name == "thumbs.db" || name == "desktop.ini"
}
