package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"time"

	"sluice/shared/source"
)

// A claim is not hidden, since some servers do not list hidden files, and it
// ends in .part so that other programs leave it alone.
var claimSuffix = regexp.MustCompile(`\.sluice-[0-9a-f]{8}\.part$`)

func newClaim(filePath string) string {
	return fmt.Sprintf("%s.sluice-%08x.part", filePath, rand.Uint32())
}

func unclaimed(name string) string {
	if !strings.HasSuffix(name, ".part") {
		return name
	}
	return claimSuffix.ReplaceAllString(name, "")
}

// Delete is source.Source's Delete.
func Delete(tree FS, file source.File) error { return withClaim(tree, file, tree.Remove) }

// Move is source.Source's Move.
func Move(tree FS, file source.File, folder string) error {
	folder = path.Clean(folder)
	return withClaim(tree, file, func(claim string) error {
		// Without a working stat, a folder that is there cannot be made.
		if err := tree.MkdirAll(folder); err != nil && findInListing(tree, folder) == nil {
			return fmt.Errorf("making folder %s: %w", folder, err)
		}
		for name := range file.Names {
			renamed, err := renameIfFree(tree, claim, path.Join(folder, name))
			if renamed || err != nil {
				return err
			}
		}
		return errors.New("the folder already has a file under every name that was tried")
	})
}

var errRenameFailed = errors.New("it cannot be renamed")

// withClaim acts on that version, if it can under a name to which no upload goes. It does nothing if the file is gone.
func withClaim(tree FS, file source.File, act func(claim string) error) error {
	at, err := Locate(tree, file)
	if isGone(err) {
		return nil
	}
	if err == nil && at == file.Path {
		at, err = claim(tree, file)
		if isGone(err) {
			return withClaim(tree, file, act) // a rename from a lost connection may have landed late
		}
		if errors.Is(err, errRenameFailed) && at == file.Path {
			// Many accounts may delete but not rename. All that is left is to look once more, just before acting.
			err = compare(tree, at, file)
		}
	}
	if err == nil {
		err = act(at)
	}
	if err != nil && at != "" && at != file.Path {
		// If this fails too, or the name is taken, List still finds the claim.
		_, _ = renameIfFree(tree, at, file.Path)
	}
	return err
}

// claim renames the file and checks what it got. It returns where that is now, also with an error.
func claim(tree FS, file source.File) (at string, err error) {
	at, first, err := renameAndStat(tree, file.Path, file)
	if err != nil || Version(first) == file.Version {
		return at, err
	}
	// The size is right and the time is not. Either another version came just now, or the server keeps
	// its files in an object store, where a rename is a copy. Only then does a second rename change the time again.
	time.Sleep(time.Second) // SFTP's times are whole seconds
	at, second, err := renameAndStat(tree, at, file)
	if err == nil && Version(second) == Version(first) {
		err = file.ChangedTo(Version(first))
	}
	return at, err
}

// renameAndStat gives what is at from a new claim's name, and fails unless it has the file's size.
func renameAndStat(tree FS, from string, file source.File) (at string, info fs.FileInfo, err error) {
	at = newClaim(file.Path)
	if err := tree.Rename(from, at); err != nil {
		// Some servers also answer "no such file" to a rename that they forbid.
		_, statErr := tree.Lstat(from)
		if errors.Is(err, fs.ErrNotExist) && errors.Is(statErr, fs.ErrNotExist) {
			return from, nil, goneError{file: file}
		}
		return from, nil, fmt.Errorf("%w: %w", errRenameFailed, err)
	}
	info, err = describe(tree, at, file)
	if err == nil && info.Size() != file.Size {
		err = file.ChangedTo(Version(info))
	}
	return at, info, err
}

// renameIfFree looks first, since some servers let a rename overwrite.
func renameIfFree(tree FS, from, to string) (renamed bool, err error) {
	if _, err := tree.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	_, err = tree.Lstat(from)
	statWorks := err == nil
	if !statWorks && findInListing(tree, to) != nil {
		return false, nil
	}
	err = tree.Rename(from, to)
	return err == nil, err
}
