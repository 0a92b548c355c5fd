package inbox

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/scratch"
	"sluice/shared/source"
)

// attachSidecars gives a file those of the method's sidecars that are there.
func attachSidecars(f *file, method *job.Method, sidecars map[string]source.File) {
	for _, suffix := range []string{method.ReadySuffix, method.ChecksumSuffix} {
		for _, candidate := range job.SidecarPaths(f.remote.Path, suffix) {
			sidecar, found := sidecars[candidate]
			if found && suffix != "" {
				if f.sidecars == nil {
					f.sidecars = map[string]source.File{}
				}
				f.sidecars[suffix] = sidecar
				break
			}
		}
	}
}

// missingSidecar says what the file has yet to be given, if anything.
func missingSidecar(f *file, method *job.Method) string {
	if method.IsReadyFile(f.remote.Path) {
		return ""
	}
	marker, hasMarker := f.sidecars[method.ReadySuffix]
	_, hasChecksum := f.sidecars[method.ChecksumSuffix]
	switch {
	case method.ReadySuffix != "" && !hasMarker:
		return "its " + method.ReadySuffix + " file"
	case method.ReadySuffix != "" && isOlder(marker, f.remote):
		return "a " + method.ReadySuffix + " file that is not older than it"
	case method.ChecksumSuffix != "" && !hasChecksum:
		return "its " + method.ChecksumSuffix + " file"
	default:
		return ""
	}
}

// isOlder goes by whole seconds, as servers tell time.
func isOlder(a, b source.File) bool { return a.Modified.Unix() < b.Modified.Unix() }

// errStaleChecksum means that a checksum does not agree, but may be left from the file's last version.
var errStaleChecksum = errors.New("the checksum is older than its file, and does not agree with it")

var (
	hexDigits = regexp.MustCompile(`\b[0-9A-Fa-f]{32,128}\b`)
	// hashes are by the length of their sums in hex.
	hashes = map[int]func() hash.Hash{32: md5.New, 40: sha1.New, 64: sha256.New, 128: sha512.New}
)

// checksums compares files with their sidecars as they are fetched.
type checksums struct {
	source source.Source
	dir    string
	// mismatch is the refusal of the first file that did not agree. Its fetch succeeds, so that a copy is kept.
	mismatch error
}

func (c *checksums) verifying(fetch input.FetchFunc, f *file, sidecar source.File) input.FetchFunc {
	return func(ctx context.Context, into *os.File) error {
		if err := fetch(ctx, into); err != nil {
			return err
		}
		listed, err := c.read(ctx, sidecar)
		if err != nil {
			return err
		}
		agrees, err := agreesWithOne(io.NewSectionReader(into, 0, f.remote.Size), hexDigits.FindAllString(listed, 8))
		switch {
		case err != nil || agrees:
			return err
		case isOlder(sidecar, f.remote) && time.Since(f.record.Listed) < ledger.LongestSilentWait:
			return errStaleChecksum
		}
		c.mismatch = fault.WrongChecksum.Refusalf("%s does not have the checksum in %s, so it is damaged or incomplete; have both sent again",
			f.remote.Path, sidecar.Path)
		return nil
	}
}

func (c *checksums) read(ctx context.Context, sidecar source.File) (string, error) {
	const largest = 64 << 10
	if sidecar.Size > largest {
		return "", nil
	}
	file, err := os.CreateTemp(c.dir, "checksum-")
	if err != nil {
		return "", err
	}
	defer scratch.Discard(file)
	if err := c.source.Fetch(ctx, sidecar, file); err != nil {
		return "", err
	}
	decoded, err := format.Text(file, "windows-1252") // every byte is valid in it, and a byte-order mark overrides it
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(decoded)
	return string(content), err
}

func agreesWithOne(content *io.SectionReader, sums []string) (bool, error) {
	for _, sum := range sums {
		newHash := hashes[len(sum)]
		if newHash == nil {
			continue
		}
		digest := newHash()
		if _, err := io.Copy(digest, io.NewSectionReader(content, 0, content.Size())); err != nil {
			return false, err
		}
		if strings.EqualFold(sum, hex.EncodeToString(digest.Sum(nil))) {
			return true, nil
		}
	}
	return false, nil
}
