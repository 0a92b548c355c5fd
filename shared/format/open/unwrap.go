package open

import (
	"context"
	"errors"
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
	// extract writes what is inside a layer to out.
	extract func(ctx context.Context, out io.Writer, outer *layer, options Options) (extracted, error)
}

// extracted describes what came out of a wrapper.
type extracted struct {
	name string
	// message is the wrapper, if that was PGP.
	message pgp.Message
}

// wrapperOf goes by the extension, and by the content where that is unmistakable.
func wrapperOf(l *layer) (wrapper, bool) {
	extension := l.extension()
	switch {
	case pgp.IsArmored(l.head) || slices.Contains(format.PGPExtensions, extension):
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
// With pgp_signers, a signature must cover that content: its own, or that of a wrapper around it.
func (l *layer) unwrap(ctx context.Context, options Options) error {
	if err := options.PGP.CheckSigners(); err != nil {
		return err
	}
	for depth := 0; ; depth++ {
		if err := l.readHead(); err != nil {
			return err
		}
		if options.MaxBytes > 0 && l.content.Size() > options.MaxBytes {
			return format.TooLarge(options.MaxBytes)
		}
		w, wrapped := wrapperOf(l)
		if !wrapped && options.PGP.Signers != "" && !l.isVerified {
			return pgp.Unsigned()
		}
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
	inner, err := w.extract(ctx, &limitedWriter{out: file, limit: options.MaxBytes}, l, options)
	err = errors.Join(err, l.close())
	*l = layer{file: file, name: inner.name, temporary: true, isVerified: l.isVerified}
	if err != nil || options.PGP.Signers == "" || l.isVerified || !inner.message.IsSigned() {
		return err
	}
	if err := l.readHead(); err != nil {
		return err
	}
	err = inner.message.Verify(ctx, l.content, options.PGP)
	l.isVerified = err == nil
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

func extractPGP(ctx context.Context, out io.Writer, outer *layer, options Options) (extracted, error) {
	message, err := pgp.Unwrap(ctx, out, outer.content, options.PGP)
	return extracted{name: outer.innerName(format.PGPExtensions, message.Name), message: message}, err
}

func extractGzip(ctx context.Context, out io.Writer, outer *layer, _ Options) (extracted, error) {
	content, err := gzip.NewReader(format.Stream(ctx, outer.content))
	if err != nil {
		return extracted{}, err
	}
	name := outer.innerName(format.GzipExtensions, content.Name)
	_, err = io.Copy(out, format.Cancellable(ctx, content))
	return extracted{name: name}, err
}
