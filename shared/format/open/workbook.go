package open

import (
	"bytes"
	"context"
	"io"
	"regexp"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/excelxml"
	"sluice/shared/format/htmltable"
	"sluice/shared/format/ods"
	"sluice/shared/format/xls"
	"sluice/shared/format/xlsx"
)

// headSize is enough of a file to hold its root element and any declared encoding.
const headSize = 8 << 10

var (
	// webPage matches text that starts with a tag and has one of HTML's, or has a table in its first line.
	webPage = regexp.MustCompile(`(?is)^\s*(<[!?a-z].*)?<(!doctype html|html|head|body|meta|style|div|table)[\s>]|^[^\n"]*<table[\s>]`)
	// otherText starts a web archive (MHTML), other XML or a SYLK file, none of which is delimited text.
	otherText = regexp.MustCompile(`^\s*(?i:MIME-Version:|<\?xml|ID;PWXL|ID;PCALC)`)

	declaredEncoding = regexp.MustCompile(`(?i)(?:^\s*<\?xml[^>]*\sencoding|<meta[^>]*\bcharset)\s*=\s*["']?([\w.:-]+)`)
	unicodeName      = regexp.MustCompile(`^(?i:utf|unicode)`)
)

func readHead(file *io.SectionReader) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(file, 0, headSize))
}

// openWorkbook reads a binary workbook of whichever kind its content is.
func openWorkbook(ctx context.Context, file *io.SectionReader, o Options) (File, error) {
	head, err := readHead(file)
	switch {
	case err != nil:
		return File{}, err
	case bytes.HasPrefix(head, []byte(zipMagic)):
		return openZippedWorkbook(ctx, file, o)
	case xls.Matches(head):
		return fileOf(xls.Open(ctx, file, xls.Options{Encoding: o.Encoding, TempDir: o.TempDir, MaxBytes: o.MaxBytes}))
	case len(head) == 0:
		return File{}, fault.Refusalf("the workbook is empty (0 bytes); send it again")
	case bytes.HasPrefix(bytes.TrimLeft(head, "\uFEFF \t\r\n"), []byte("<")):
		return File{}, fault.Refusalf("this is HTML or XML, not a workbook; if it holds the table, set `file_format` to xls")
	default:
		return File{}, fault.Refusalf("this is not a workbook; if it is delimited text, name it .csv or set `file_format` to csv")
	}
}

func openZippedWorkbook(ctx context.Context, file *io.SectionReader, o Options) (File, error) {
	archive, err := format.OpenZip(file)
	if err != nil {
		return File{}, format.AsRefusal(err, "the workbook is cut short or damaged; send it again")
	}
	var opened File
	for _, part := range archive.File {
		opened.UnpackedBytes += int64(part.UncompressedSize64)
	}
	if ods.Matches(archive) {
		opened.Document, err = ods.Open(ctx, archive, o.TempDir, o.MaxBytes)
	} else {
		opened.Document, err = xlsx.Open(ctx, file, o.TempDir, o.MaxBytes)
	}
	return opened, err
}

// openXLS reads whatever goes by that name. Many programs export text as .xls, since Excel opens it all the same.
func openXLS(ctx context.Context, file *io.SectionReader, o Options) (File, error) {
	head, err := readHead(file)
	if err != nil {
		return File{}, err
	}
	if len(head) == 0 || bytes.HasPrefix(head, []byte(zipMagic)) || xls.Matches(head) {
		return openWorkbook(ctx, file, o)
	}
	text, err := readMarkup(ctx, file, o)
	switch {
	case err != nil:
		return File{}, err
	case excelxml.Matches(text.head):
		return fileOf(excelxml.Open(ctx, text.all, o.TempDir, o.MaxBytes))
	case webPage.MatchString(text.head):
		return fileOf(htmltable.Open(ctx, text.all, o.TempDir, o.MaxBytes))
	case otherText.MatchString(text.head):
		return File{}, fault.Refusalf("this is a web archive (MHTML), SYLK or XML, not a workbook; " +
			"save it as .xlsx, or set `file_format` to xml if it holds records in XML")
	default:
		return openCSV(ctx, file, o)
	}
}

// markup is HTML or XML, decoded to UTF-8.
type markup struct {
	// head is the start of all, up to any bytes that are not text.
	head string
	all  io.Reader
}

// readMarkup decodes by the byte-order mark, else the job's encoding, else what the file declares, else as UTF-8.
func readMarkup(ctx context.Context, file *io.SectionReader, o Options) (markup, error) {
	head, err := readHead(file)
	if err != nil {
		return markup{}, err
	}
	encoding := o.Encoding
	match := declaredEncoding.FindSubmatch(head)
	// A declaration that reads as ASCII is not in UTF-16, though .NET often writes that it is.
	if encoding == "" && match != nil && !unicodeName.Match(match[1]) {
		encoding = string(match[1])
		if _, err := format.Encoding(encoding); err != nil {
			return markup{}, fault.Refusalf("%w", err) // the file names it, not the job
		}
	}
	start, err := format.Text(bytes.NewReader(head), encoding)
	if err != nil {
		return markup{}, err
	}
	decoded, _ := io.ReadAll(start) // the parser meets the same error
	all, err := format.Text(format.Stream(ctx, file), encoding)
	return markup{head: string(decoded), all: all}, err
}
