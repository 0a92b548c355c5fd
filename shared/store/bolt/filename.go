package bolt

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// fileName returns a blob's path in the folder. It has no capitals, since macOS and Windows ignore letter case:
// a name that had some ends in a hash of its own spelling.
func fileName(blob string) string {
	lower := strings.ToLower(blob)
	if lower == blob {
		return blob
	}
	hash := sha256.Sum256([]byte(blob))
	return fmt.Sprintf("%s~%x", lower, hash[:8])
}

// renameMixedCase gives their fileName to the blobs that an older Sluice stored with capitals.
// Reading them where they are would not do: a new blob in lower case could overwrite one.
func (b blobs) renameMixedCase() error {
	return fs.WalkDir(os.DirFS(b.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return ignoreNotExist(err)
		}
		blob, isMark := strings.CutSuffix(name, retiredSuffix)
		renamed := fileName(blob)
		if renamed == blob || strings.HasPrefix(entry.Name(), ".") { // such as the Finder's .DS_Store
			return nil
		}
		if isMark {
			renamed += retiredSuffix
		}
		return b.rename(filepath.Join(b.dir, name), filepath.Join(b.dir, renamed))
	})
}
