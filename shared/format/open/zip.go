package open

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/ods"
)

func extractZip(ctx context.Context, out io.Writer, outer *layer, options Options) (extracted, error) {
	archive, err := format.OpenZip(outer.content)
	if err != nil {
		return extracted{}, err
	}
	member, err := dataMember(archive, options)
	if err != nil {
		return extracted{}, err
	}
	content, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return extracted{}, fault.Refusalf("the zip archive uses compression method %d, which cannot be read; pack it with Deflate", member.Method)
	}
	if err != nil {
		return extracted{}, err
	}
	defer content.Close()
	_, err = io.Copy(out, format.Cancellable(ctx, content))
	return extracted{name: member.Name}, err
}

// dataMember returns the archive's one data file, or the one that zip_member chooses.
func dataMember(archive *zip.Reader, options Options) (*zip.File, error) {
	members := slices.DeleteFunc(slices.Clone(archive.File), isClutter)
	switch {
	case slices.ContainsFunc(members, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }):
		return nil, fault.Refusalf("this is a workbook, not a zip archive of one; name it .xlsx")
	case ods.Matches(archive):
		return nil, fault.Refusalf("this is an OpenDocument file, not a zip archive of one; name it .ods")
	case len(members) == 0:
		return nil, fault.Refusalf("the zip archive holds no data file; send it again")
	}
	member, err := chooseMember(members, options.ZipMember)
	const encrypted = 1
	switch {
	case err != nil:
		return nil, err
	case member.Flags&encrypted != 0:
		return nil, fault.Refusalf("the zip archive is password-protected; send it without a password, or encrypt it with PGP")
	case options.MaxBytes > 0 && member.UncompressedSize64 > uint64(options.MaxBytes):
		return nil, format.TooLarge(options.MaxBytes)
	}
	return member, nil
}

// chooseMember looks for the expression in each member's path, and in its name alone, so that ^ works in any folder.
func chooseMember(members []*zip.File, expression string) (*zip.File, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, fault.Settingsf("`zip_member` is not a valid regular expression: %w", err)
	}
	matching := slices.DeleteFunc(slices.Clone(members), func(member *zip.File) bool {
		return !pattern.MatchString(pathOf(member)) && !pattern.MatchString(path.Base(pathOf(member)))
	})
	switch {
	case len(matching) == 1:
		return matching[0], nil
	case len(members) == 1 && wrapsAgain(members[0]):
		return members[0], nil
	case expression == "":
		return nil, fault.Refusalf("the zip archive holds %d files (%s); set `zip_member` to choose one", len(members), namesOf(members))
	case len(matching) == 0:
		return nil, fault.Refusalf("`zip_member` matches none of the zip archive's files (%s); change it, or send the file", namesOf(members))
	default:
		return nil, fault.Refusalf("`zip_member` matches %d of the zip archive's files (%s); narrow it to one", len(matching), namesOf(matching))
	}
}

// wrapsAgain reports whether a member is itself an archive, in which zip_member is still to choose.
func wrapsAgain(member *zip.File) bool {
	return slices.Contains(format.ZipExtensions, extensionOf(member.Name))
}

func pathOf(member *zip.File) string { return strings.ReplaceAll(member.Name, `\`, "/") }

// isClutter knows folders, and what operating systems and Excel leave beside a file.
func isClutter(member *zip.File) bool {
	name := strings.ToLower(pathOf(member))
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
