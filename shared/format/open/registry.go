package open

import (
	"bytes"
	"context"
	"io"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/format"
	"sluice/shared/format/csv"
	"sluice/shared/format/json"
	"sluice/shared/format/xlsx"
	"sluice/shared/format/xml"
)

// fileFormat is an entry of the registry.
type fileFormat struct {
	// names are the values of file_format that choose the format, the usual one first.
	names      []string
	extensions []string
	// signature is empty for a text format.
	signature signature
	open      func(ctx context.Context, file *io.SectionReader, options Options) (*format.Document, error)
}

// signature tells a binary format by its first bytes.
type signature struct {
	magic string
	// description and rename word the refusal of a file that has the magic, but is to be read as another format.
	description, rename string
	// refuse explains a file that is to be read as this format, but starts with head.
	refuse func(head []byte) error
}

// registry holds every format that can be read. A test keeps job's choices for file_format equal to its names.
var registry = []fileFormat{
	{names: []string{"csv"}, extensions: []string{".csv", ".txt", ".dat", ".psv"}, open: openCSV},
	{names: []string{"tsv"}, extensions: []string{".tsv", ".tab"}, open: openTSV},
	{
		names:      []string{"xlsx", "xlsm"},
		extensions: []string{".xlsx", ".xlsm", ".xltx", ".xltm"},
		signature:  signature{magic: zipMagic, description: "a workbook or a zip archive", rename: ".xlsx or .zip", refuse: notAWorkbook},
		open:       openXLSX,
	},
	{names: []string{"json"}, extensions: []string{".json"}, open: openJSON},
	{names: []string{"jsonl"}, extensions: []string{".jsonl", ".ndjson"}, open: openJSONLines},
	{names: []string{"xml"}, extensions: []string{".xml"}, open: openXML},
}

// formatNamed returns nil for an unknown name.
func formatNamed(name string) *fileFormat {
	return findFormat(func(f fileFormat) bool { return slices.Contains(f.names, name) })
}

// formatOfExtension returns nil for an unknown extension.
func formatOfExtension(extension string) *fileFormat {
	return findFormat(func(f fileFormat) bool { return slices.Contains(f.extensions, extension) })
}

func findFormat(match func(fileFormat) bool) *fileFormat {
	i := slices.IndexFunc(registry, match)
	if i < 0 {
		return nil
	}
	return &registry[i]
}

func (o Options) csv() csv.Options {
	return csv.Options{Encoding: o.Encoding, Delimiter: o.Delimiter, Quote: o.Quote, Escape: o.Escape, FillShortRows: o.FillShortRows}
}

func openCSV(_ context.Context, file *io.SectionReader, o Options) (*format.Document, error) {
	return format.WithoutSheets(csv.Sheet(file, o.csv())), nil
}

func openTSV(_ context.Context, file *io.SectionReader, o Options) (*format.Document, error) {
	options := o.csv()
	options.DefaultDelimiter = "\t"
	return format.WithoutSheets(csv.Sheet(file, options)), nil
}

func openJSON(_ context.Context, file *io.SectionReader, o Options) (*format.Document, error) {
	return format.WithoutSheets(json.Sheet(file, json.Options{Encoding: o.Encoding, RecordPath: o.RecordPath, Enclosing: o.Enclosing})), nil
}

func openJSONLines(_ context.Context, file *io.SectionReader, o Options) (*format.Document, error) {
	return format.WithoutSheets(json.Sheet(file, json.Options{Encoding: o.Encoding, RecordPath: o.RecordPath, Enclosing: o.Enclosing, Lines: true})), nil
}

func openXML(_ context.Context, file *io.SectionReader, o Options) (*format.Document, error) {
	return format.WithoutSheets(xml.Sheet(file, xml.Options{Encoding: o.Encoding, RecordPath: o.RecordPath, Enclosing: o.Enclosing})), nil
}

func openXLSX(ctx context.Context, file *io.SectionReader, o Options) (*format.Document, error) {
	return xlsx.Open(ctx, file, o.TempDir, o.MaxBytes)
}

func notAWorkbook(head []byte) error {
	switch {
	case len(head) == 0:
		return fault.Refusalf("the workbook is empty (0 bytes); send it again")
	case bytes.HasPrefix(bytes.TrimLeft(head, "\xef\xbb\xbf \t\r\n"), []byte("<")):
		return fault.Refusalf("this is HTML or XML, not a workbook; save it as .xlsx in a spreadsheet program")
	default:
		return fault.Refusalf("this is not a workbook; if it is delimited text, name it .csv or set `file_format` to csv")
	}
}
