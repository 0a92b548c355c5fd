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
)

const (
	maxWrappers = 4
	zipMagic    = "PK\x03\x04"
	gzipMagic   = "\x1f\x8b"
)

// wrapper opens what is inside a layer, and returns it with its name.
type wrapper struct {
	title string
	open  func(ctx context.Context, outer *layer, in Input) (io.Reader, string, error)
}

// wrapperOf goes by the extension, and by the content where that is unmistakable.
func wrapperOf(l *layer) (wrapper, bool) {
	switch extension := l.extension(); {
	case l.startsWith(armorMagic) || slices.Contains(pgpExtensions, extension):
		return wrapper{"PGP message", openPGP}, true
	case l.startsWith(gzipMagic) || slices.Contains(gzipExtensions, extension):
		return wrapper{"gzip file", openGzip}, true
	case extension == ".zip":
		return wrapper{"zip archive", openZip}, true
	default:
		return wrapper{}, false
	}
}

// unwrap replaces the layer with its innermost content, all of it checked.
func (l *layer) unwrap(ctx context.Context, in Input) error {
	for depth := 0; ; depth++ {
		if err := l.examine(); err != nil {
			return err
		}
		if in.MaxBytes > 0 && l.content.Size() > in.MaxBytes {
			return format.TooLarge(in.MaxBytes)
		}
		w, wrapped := wrapperOf(l)
		if !wrapped {
			return nil
		}
		if depth == maxWrappers {
			return fault.Refusalf("the file is packed or encrypted more than %d times over; send it with fewer wrappers", maxWrappers)
		}
		err := l.peel(ctx, w, in)
		if settings, ok := errors.AsType[settingsError](err); ok {
			return settings.error
		}
		if err != nil {
			return format.Blame(err, "the %s is cut short, damaged or misnamed; send it again", w.title)
		}
	}
}

func (l *layer) peel(ctx context.Context, w wrapper, in Input) error {
	content, name, err := w.open(ctx, l, in)
	if err != nil {
		return err
	}
	if in.MaxBytes > 0 {
		content = io.LimitReader(content, in.MaxBytes+1)
	}
	file, err := os.CreateTemp(in.TempDir, "unpacked-")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, format.Cancellable(ctx, content))
	err = errors.Join(err, l.close())
	*l = layer{file: file, name: name, temporary: true}
	return err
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
	return formats[extension] != "" || extension == ".zip" || slices.Contains(gzipExtensions, extension)
}

var gzipExtensions = []string{".gz", ".gzip"}

func openGzip(ctx context.Context, outer *layer, _ Input) (io.Reader, string, error) {
	content, err := gzip.NewReader(format.Stream(ctx, outer.content))
	if err != nil {
		return nil, "", err
	}
	return content, outer.innerName(gzipExtensions, content.Name), nil
}

func openZip(_ context.Context, outer *layer, in Input) (io.Reader, string, error) {
	archive, err := format.OpenZip(outer.content)
	if err != nil {
		return nil, "", err
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), isClutter)
	const encrypted = 1
	switch {
	case slices.ContainsFunc(members, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }):
		return nil, "", fault.Refusalf("this is a workbook, not a zip archive of one; name it .xlsx")
	case len(members) == 0:
		return nil, "", fault.Refusalf("the zip archive holds no data file; it must hold exactly one")
	case len(members) > 1:
		return nil, "", fault.Refusalf("the zip archive holds %d files (%s); it must hold exactly one", len(members), namesOf(members))
	case members[0].Flags&encrypted != 0:
		return nil, "", fault.Refusalf("the zip archive is password-protected; send it without a password, or encrypt it with PGP")
	case in.MaxBytes > 0 && members[0].UncompressedSize64 > uint64(in.MaxBytes):
		return nil, "", format.TooLarge(in.MaxBytes)
	}
	content, err := members[0].Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		err = fault.Refusalf("the zip archive uses compression method %d, which cannot be read; pack it with Deflate", members[0].Method)
	}
	return content, members[0].Name, err
}

// isClutter knows folders, and what operating systems and Excel leave beside a file.
func isClutter(member *zip.File) bool {
	name := strings.ToLower(strings.ReplaceAll(member.Name, `\`, "/"))
	base := path.Base(name)
	return strings.HasSuffix(name, "/") || strings.Contains("/"+name, "/__macosx/") ||
		strings.HasPrefix(base, ".") || strings.HasPrefix(base, "~$") || base == "thumbs.db" || base == "desktop.ini"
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
