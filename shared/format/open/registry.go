package open

import (
	"context"
	"io"
	"slices"

	"sluice/shared/format"
	"sluice/shared/format/csv"
	"sluice/shared/format/excelxml"
	"sluice/shared/format/fixed"
	"sluice/shared/format/htmltable"
	"sluice/shared/format/json"
	"sluice/shared/format/parquet"
	"sluice/shared/format/xml"
)

// fileFormat is an entry of the registry.
type fileFormat struct {
	// names are the values of file_format that choose the format, the usual one first.
	names      []string
	extensions []string
	// readsWorkbooks says that the format takes a binary workbook of any kind, as senders often misname them.
	readsWorkbooks bool
	open           func(ctx context.Context, file *io.SectionReader, options Options) (File, error)
}

// registry holds every format that can be read. A test keeps job's choices for file_format equal to its names.
var registry = []fileFormat{
	{names: []string{"csv"}, extensions: []string{".csv", ".txt", ".dat", ".psv"}, open: openCSV},
	{names: []string{"tsv"}, extensions: []string{".tsv", ".tab"}, open: openTSV},
	{names: []string{"fixed"}, open: openFixed},
	{names: []string{"xlsx", "xlsm"}, extensions: []string{".xlsx", ".xlsm", ".xltx", ".xltm"}, readsWorkbooks: true, open: openWorkbook},
	{names: []string{"xls"}, extensions: []string{".xls", ".xlt"}, readsWorkbooks: true, open: openXLS},
	{names: []string{"ods"}, extensions: []string{".ods", ".ots"}, readsWorkbooks: true, open: openWorkbook},
	{names: []string{"html"}, extensions: []string{".html", ".htm"}, open: openHTML},
	{names: []string{"json"}, extensions: []string{".json"}, open: openJSON},
	{names: []string{"jsonl"}, extensions: []string{".jsonl", ".ndjson"}, open: openJSONLines},
	{names: []string{"xml"}, extensions: []string{".xml"}, open: openXML},
	{names: []string{"parquet"}, extensions: []string{".parquet", ".pq"}, open: openParquet},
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

func openCSV(_ context.Context, file *io.SectionReader, o Options) (File, error) {
	return withoutSheets(csv.Sheet(file, o.csv())), nil
}

func openTSV(_ context.Context, file *io.SectionReader, o Options) (File, error) {
	options := o.csv()
	options.DefaultDelimiter = "\t"
	return withoutSheets(csv.Sheet(file, options)), nil
}

func openJSON(_ context.Context, file *io.SectionReader, o Options) (File, error) {
	return withoutSheets(json.Sheet(file, json.Options{Encoding: o.Encoding, RecordPath: o.RecordPath, Enclosing: o.Enclosing})), nil
}

func openJSONLines(_ context.Context, file *io.SectionReader, o Options) (File, error) {
	return withoutSheets(json.Sheet(file, json.Options{Encoding: o.Encoding, RecordPath: o.RecordPath, Enclosing: o.Enclosing, Lines: true})), nil
}

func openFixed(_ context.Context, file *io.SectionReader, o Options) (File, error) {
	options := fixed.Options{Columns: o.Positions, Encoding: o.Encoding, HeaderRow: o.HeaderRow, Trailer: o.Trailer}
	return withoutSheets(fixed.Sheet(file, options)), nil
}

// openXML reads a workbook of Excel 2003 as one, unless record_path asks for its elements.
func openXML(ctx context.Context, file *io.SectionReader, o Options) (File, error) {
	text, err := readMarkup(ctx, file, o)
	if err == nil && o.RecordPath == "" && excelxml.Matches(text.head) {
		return fileOf(excelxml.Open(ctx, text.all, o.TempDir, o.MaxBytes))
	}
	return withoutSheets(xml.Sheet(file, xml.Options{Encoding: o.Encoding, RecordPath: o.RecordPath, Enclosing: o.Enclosing})), nil
}

func openHTML(ctx context.Context, file *io.SectionReader, o Options) (File, error) {
	text, err := readMarkup(ctx, file, o)
	if err != nil {
		return File{}, err
	}
	return fileOf(htmltable.Open(ctx, text.all, o.TempDir, o.MaxBytes))
}

func openParquet(_ context.Context, file *io.SectionReader, o Options) (File, error) {
	opened, err := parquet.Open(file, o.MaxBytes)
	if err != nil {
		return File{}, err
	}
	return File{Document: format.WithoutSheets(opened.Sheet()), UnpackedBytes: opened.UnpackedBytes(), StatedRows: opened.Records()}, nil
}

func withoutSheets(whole format.Sheet) File { return File{Document: format.WithoutSheets(whole)} }

func fileOf(document *format.Document, err error) (File, error) { return File{Document: document}, err }
