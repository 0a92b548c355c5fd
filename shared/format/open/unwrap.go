package open

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/pgp"
)

const (
	maxWrappers = 4
	zipMagic    = "PK\x03\x04"
	gzipMagic   = "\x1f\x8b"
)

// wrapper is a way to pack or encrypt a file.
type wrapper struct {
	title string
	// extract writes what is inside a layer to out, and returns its name.
	extract func(ctx context.Context, out io.Writer, outer *layer, options Options) (string, error)
}

// wrapperOf goes by the extension, and by the content where that is unmistakable.
func wrapperOf(l *layer) (wrapper, bool) {
	extension := l.extension()
	switch {
	case l.startsWith(pgp.ArmorMagic) || slices.Contains(format.PGPExtensions, extension):
		return wrapper{title: "PGP message", extract: extractPGP}, true
	case l.startsWith(gzipMagic) || slices.Contains(format.GzipExtensions, extension):
		return wrapper{title: "gzip file", extract: extractGzip}, true
	case slices.Contains(format.ZipExtensions, extension):
		return wrapper{title: "zip archive", extract: extractZip}, true
	default:
		return wrapper{}, false
	}
}

// unwrap replaces the layer with its innermost content, all of it checked.
func (l *layer) unwrap(ctx context.Context, options Options) error {
	for depth := 0; ; depth++ {
		if err := l.readHead(); err != nil {
			return err
		}
		if options.MaxBytes > 0 && l.content.Size() > options.MaxBytes {
			return format.TooLarge(options.MaxBytes)
		}
		w, wrapped := wrapperOf(l)
		if !wrapped {
			return nil
		}
		if depth == maxWrappers {
			return fault.Refusalf("the file is packed or encrypted more than %d times over; send it with fewer wrappers", maxWrappers)
		}
		if err := l.unwrapOne(ctx, w, options); err != nil {
			return format.AsRefusal(err, "the %s is cut short, damaged or misnamed; send it again", w.title)
		}
	}
}

func (l *layer) unwrapOne(ctx context.Context, w wrapper, options Options) error {
	file, err := os.CreateTemp(options.TempDir, "unpacked-")
	if err != nil {
		return err
	}
	name, err := w.extract(ctx, &limitedWriter{out: file, limit: options.MaxBytes}, l, options)
	err = errors.Join(err, l.close())
	*l = layer{file: file, name: name, temporary: true}
	return err
}

// limitedWriter refuses the file once more than limit bytes are written. Zero is no limit.
type limitedWriter struct {
	out            io.Writer
	limit, written int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.written += int64(len(p))
	if w.limit > 0 && w.written > w.limit {
		return 0, format.TooLarge(w.limit)
	}
	return w.out.Write(p)
}

// innerName drops the wrapper's extension. The name kept inside serves if that leaves no format.
func (l *layer) innerName(extensions []string, stored string) string {
	name := l.name
	if slices.Contains(extensions, l.extension()) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if !tellsFormat(name) && tellsFormat(stored) {
		return stored
	}
	return name
}

func tellsFormat(name string) bool {
	extension := extensionOf(name)
	return formatOfExtension(extension) != nil ||
		slices.Contains(format.ZipExtensions, extension) || slices.Contains(format.GzipExtensions, extension)
}

func extractPGP(ctx context.Context, out io.Writer, outer *layer, options Options) (string, error) {
	stored, err := pgp.Decrypt(ctx, out, outer.content, options.PGP)
	return outer.innerName(format.PGPExtensions, stored), err
}

func extractGzip(ctx context.Context, out io.Writer, outer *layer, _ Options) (string, error) {
	content, err := gzip.NewReader(format.Stream(ctx, outer.content))
	if err != nil {
		return "", err
	}
	name := outer.innerName(format.GzipExtensions, content.Name)
	_, err = io.Copy(out, format.Cancellable(ctx, content))
	return name, err
}

func extractZip(ctx context.Context, out io.Writer, outer *layer, options Options) (string, error) {
	archive, err := format.OpenZip(outer.content)
	if err != nil {
		return "", err
	}
	member, err := onlyMember(archive, options)
	if err != nil {
		return "", err
	}
	content, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return "", fault.Refusalf("the zip archive uses compression method %d, which cannot be read; pack it with Deflate", member.Method)
	}
	if err != nil {
		return "", err
	}
	defer content.Close()
	_, err = io.Copy(out, format.Cancellable(ctx, content))
	return member.Name, err
}

// onlyMember returns the one data file of an archive.
func onlyMember(archive *zip.Reader, options Options) (*zip.File, error) {
	members := slices.DeleteFunc(slices.Clone(archive.File), isClutter)
	const encrypted = 1
	switch {
	case slices.ContainsFunc(members, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }):
		return nil, fault.Refusalf("this is a workbook, not a zip archive of one; name it .xlsx")
	case len(members) == 0:
		return nil, fault.Refusalf("the zip archive holds no data file; it must hold exactly one")
	case len(members) > 1:
		return nil, fault.Refusalf("the zip archive holds %d files (%s); it must hold exactly one", len(members), namesOf(members))
	case members[0].Flags&encrypted != 0:
		return nil, fault.Refusalf("the zip archive is password-protected; send it without a password, or encrypt it with PGP")
	case options.MaxBytes > 0 && members[0].UncompressedSize64 > uint64(options.MaxBytes):
		return nil, format.TooLarge(options.MaxBytes)
	}
	return members[0], nil
}

// isClutter knows folders, and what operating systems and Excel leave beside a file.
func isClutter(member *zip.File) bool {
	name := strings.ToLower(strings.ReplaceAll(member.Name, `\`, "/"))
	base := path.Base(name)
	return strings.HasSuffix(name, "/") || strings.Contains("/"+name, "/__macosx/") ||
		strings.HasPrefix(base, ".") || format.IsSystemFile(base)
}

func namesOf(members []*zip.File) string {
	const shown = 5
	var names []string
	for _, member := range members[:min(shown, len(members))] {
		names = append(names, fmt.Sprintf("%.100q", member.Name))
	}
	if len(members) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
