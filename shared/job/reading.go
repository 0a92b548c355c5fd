package job

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"sluice/shared/format"
)

// Format is a file format.
type Format string

// Without a format, the file's extension gives it.
const (
	CSV     Format = "csv"
	TSV     Format = "tsv"
	Fixed   Format = "fixed"
	XLSX    Format = "xlsx"
	XLSM    Format = "xlsm"
	XLS     Format = "xls"
	ODS     Format = "ods"
	HTML    Format = "html"
	JSON    Format = "json"
	JSONL   Format = "jsonl"
	XML     Format = "xml"
	Parquet Format = "parquet"
	Listing Format = "listing"
)

// Footer says whether the rows that end a table may be totals and notes.
type Footer string

// Without a setting, a footer is looked for.
const (
	FooterAuto Footer = "auto"
	FooterNone Footer = "none"
)

// Reading says how bytes become rows.
type Reading struct {
	Format           Format   `json:"file_format,omitempty" doc:"The format. listing imports the files themselves as records. Default: from the file's extension."`
	ZipMember        string   `json:"zip_member,omitempty" doc:"A regular expression that chooses the data file of a zip archive, by its path or its name. Default: the only file."`
	Encoding         string   `json:"encoding,omitempty" doc:"The encoding of text without a byte-order mark, such as windows-1250. Default: utf-8."`
	Delimiter        string   `json:"delimiter,omitempty" doc:"CSV: the character between the fields; write tab for a tab. Default: found from the file."`
	Quote            *string  `json:"quote,omitempty" doc:"CSV: the quote character, or empty for none. Default: the double quote."`
	Escape           string   `json:"escape,omitempty" doc:"CSV: the character that makes the next quote, delimiter or line end ordinary text, such as a backslash. Default: none; a quote is doubled."`
	FillShortRows    bool     `json:"fill_short_rows,omitempty" doc:"CSV: a row may lack its last fields, which are then empty."`
	HeaderRow        *int     `json:"header_row,omitempty" min:"0" doc:"The row that names the columns, from 1; 0 for none. In fixed width, the last line before the records. Default: found from the file."`
	LastRow          int      `json:"last_row,omitempty" min:"1" doc:"The last row to read, from 1. Default: the end of the table."`
	Footer           Footer   `json:"footer,omitempty" doc:"none makes every row under the header a record. auto leaves out totals and notes. Default: as auto, but a first or last row that may as well be a record refuses the file."`
	Trailer          string   `json:"trailer,omitempty" doc:"A regular expression for the control line that closes a whole file. A count that it captures must equal the rows read; a group named lines counts all lines, and one named taken the rows that where takes."`
	Sheet            string   `json:"sheet,omitempty" doc:"The worksheet to read."`
	WorksheetPattern Patterns `json:"worksheet_pattern,omitzero" doc:"Narrows the worksheets by their name, or by file.Sheet."`
	ActiveSheetOnly  bool     `json:"active_sheet_only,omitempty" doc:"Read only the worksheet that was open when the workbook was saved."`
	RecordPath       string   `json:"record_path,omitempty" doc:"JSON and XML: where the records are, as names joined by dots, or a lone dot for the whole file as one record. In JSON, a last * takes each member of an object, with its name as the column key. In XML, a bar parts several paths. Default: found from the file."`
	IncludeContent   bool     `json:"include_content,omitempty" doc:"For a listing: also store each file's sha256 and content."`
	Dynamic          *bool    `json:"dynamic,omitempty" doc:"Accepted and not used: types are always detected."`
}

// normalize gives the usual spelling to what is often written otherwise.
func (r *Reading) normalize() {
	if r.Delimiter == `\t` || strings.EqualFold(r.Delimiter, "tab") {
		r.Delimiter = "\t"
	}
}

func (p *problems) checkReading(at settingPath, r Reading) {
	if _, err := format.Encoding(r.Encoding); err != nil {
		p.addf(at.key("encoding"), "%q is not known; use a name such as utf-8, utf-16le, windows-1250, iso-8859-2 or shift_jis", r.Encoding)
	}
	quote := `"`
	if r.Quote != nil {
		quote = *r.Quote
	}
	if utf8.RuneCountInString(quote) > 1 || strings.ContainsAny(quote, "\r\n") {
		p.addf(at.key("quote"), "%q cannot quote a field; give one character, or none", quote)
	}
	if strings.ContainsAny(r.Delimiter, "\r\n"+quote) {
		p.addf(at.key("delimiter"), "%q holds a line break or the quote; give the character between the fields", r.Delimiter)
	}
	if utf8.RuneCountInString(r.Escape) > 1 || strings.ContainsAny(r.Escape, "\r\n"+r.Delimiter) {
		p.addf(at.key("escape"), "%q cannot escape a quote; give one character that is not the delimiter, such as a backslash", r.Escape)
	}
	if r.Format == TSV && r.Delimiter == "" && quote == "\t" {
		p.addf(at.key("quote"), "a tab separates the fields of tsv; give another character, or none")
	}
	if r.HeaderRow != nil && r.LastRow > 0 && r.LastRow <= *r.HeaderRow {
		p.addf(at.key("last_row"), "must be greater than header_row, which is %d", *r.HeaderRow)
	}
	p.checkRegex(at.key("zip_member"), r.ZipMember)
	p.checkTrailer(at.key("trailer"), r.Trailer)
	p.checkPatterns(at.key("worksheet_pattern"), r.WorksheetPattern)
	if r.Sheet != "" && r.ActiveSheetOnly {
		p.addf(at.key("active_sheet_only"), "sheet already chooses the worksheet; keep one")
	}
	if r.IncludeContent && r.Format != Listing {
		p.addf(at.key("include_content"), "only for a listing; set file_format to listing, or remove it")
	}
}

// checkTrailer also tries the expression in a group, as it is used. An open \Q would take in the closing bracket.
func (p *problems) checkTrailer(at settingPath, expression string) {
	p.checkRegex(at, expression)
	_, alone := regexp.Compile(expression)
	_, grouped := regexp.Compile("(?:" + expression + ")")
	if alone == nil && grouped != nil {
		p.addf(at, `\Q is not closed; end the literal text with \E`)
	}
}
