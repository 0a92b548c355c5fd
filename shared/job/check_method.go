package job

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sluice/shared/format"
	"sluice/shared/notation"
	"sluice/shared/record"
	"sluice/shared/source"
)

// checkMethod checks a method apart from the others. Its action may be yet to be chosen.
func (p *problems) checkMethod(at settingPath, m *Method, table Table) {
	if table.Name == "" && m.Columns[record.ID].From != "" {
		p.addf(at.key("columns").key(record.ID), "this attribute holds each record's key; store the column under another name")
	}
	p.checkSelection(at, m)
	p.checkReading(at, m.Reading)
	p.checkShape(at, m)
}

// namesFiles tells the last segment of in/*.csv from that of in/2024-*.
var namesFiles = regexp.MustCompile(`\*.*\.\w+$`)

func (p *problems) checkSelection(at settingPath, m *Method) {
	p.checkRegex(at.key("file_match_regex"), m.FileMatchRegex)
	p.checkPatterns(at.key("path_pattern"), m.PathPattern)
	at = at.key("combine")
	ready := m.Combine.ReadyFile
	_, given := p.lines[at]
	lastSegment := m.Path[strings.LastIndexByte(m.Path, '/')+1:]
	switch {
	case m.Combine == Combine{}:
		if given && !p.unparsed[at.key("expect_files")] && !p.unparsed[at.key("ready_file")] {
			p.addf(at, "say when the snapshot is whole, with expect_files or ready_file")
		}
	case m.Action != Replace && m.Action != "":
		p.addf(at, "only replace_method loads several files as one; remove it")
	case m.Combine.ExpectFiles > 0 && ready != "":
		p.addf(at, "has both expect_files and ready_file; keep one")
	case strings.Contains(ready, "/"):
		p.addf(at.key("ready_file"), "give only the name; the file is looked for in the method's path")
	case ready != "" && namesFiles.MatchString(lastSegment) && !source.Glob(lastSegment, ready):
		p.addf(at.key("ready_file"), "path matches only %s, so %s would never be seen; "+
			"let path name the folder, and use file_match_regex", lastSegment, ready)
	}
}

func (p *problems) checkPatterns(at settingPath, patterns Patterns) {
	for i, expression := range patterns.Allow {
		p.checkRegex(at.key("allow").index(i), expression)
	}
	for i, expression := range patterns.Deny {
		p.checkRegex(at.key("deny").index(i), expression)
	}
}

func (p *problems) checkRegex(at settingPath, expression string) {
	_, err := regexp.Compile(norm.NFC.String(expression))
	if err == nil {
		return
	}
	remedy := `put \ before a character that is meant as itself`
	if strings.HasPrefix(expression, "*") {
		remedy = "this is a regular expression, so write .* for any text"
	} else if strings.Contains(expression, "(?") {
		remedy = "RE2 cannot look ahead or behind; exclude files with path_pattern.deny"
	}
	p.addf(at, "%s; %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "), remedy)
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
	if r.Format == TSV && r.Delimiter == "" && quote == "\t" {
		p.addf(at.key("quote"), "a tab separates the fields of tsv; give another character, or none")
	}
	if r.HeaderRow != nil && r.LastRow > 0 && r.LastRow <= *r.HeaderRow {
		p.addf(at.key("last_row"), "leaves no row under header_row %d; raise it", *r.HeaderRow)
	}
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

func (p *problems) checkShape(at settingPath, m *Method) {
	p.checkColumnNames(at.key("id_keys"), m.IDKeys)
	p.checkColumnNames(at.key("replace_within"), m.ReplaceWithin)
	names := slices.Sorted(maps.Keys(m.Columns))
	p.checkColumnNames(at.key("columns"), names)
	for _, name := range names {
		p.checkColumn(at.key("columns").key(name), m.Columns[name])
	}
	if m.OnlyListedColumns && len(names) == 0 {
		p.addf(at.key("columns"), "missing; only_listed_columns keeps the columns that are listed here")
	}
	if !slices.Contains([]string{"", ".", ","}, m.Decimal) {
		p.addf(at.key("decimal"), `%q is not a decimal mark; use "." or ","`, m.Decimal)
	}
	if len(m.ReplaceWithin) > 0 && !slices.Contains([]Action{"", Replace, Upsert}, m.Action) {
		p.addf(at.key("replace_within"), "goes with replace or upsert, not %s; remove it or change the action", m.Action)
	}
	when := m.DeleteWhen
	switch {
	case when.Column == "" && when.Values == nil:
	case m.Action == Replace || m.Action == Catalog:
		p.addf(at.key("delete_when"), "only for update_method; remove it")
	case when.Column == "":
		p.addf(at.key("delete_when").key("column"), "missing; name the column that holds the flag")
	case when.Values == nil:
		p.addf(at.key("delete_when").key("values"), "missing; list the values that mark a deletion")
	}
}

func (p *problems) checkColumn(at settingPath, c Column) {
	if c.Pad > 0 && c.Type != "" && c.Type != record.TypeString {
		p.addf(at.key("pad"), "a %s keeps no leading zeros; set type to string", c.Type)
	}
	if c.Format == "" {
		return
	}
	if _, err := notation.ParseFormat(c.Format); err != nil {
		p.addf(at.key("format"), "%q is no format, as %v; write it like DD.MM.YYYY or YYYY-MM-DD HH:mm:ss", c.Format, err)
	}
}

func (p *problems) checkColumnNames(at settingPath, names []string) {
	seen := map[string]bool{}
	for i, name := range names {
		if p.unparsed[at.index(i)] {
			continue
		}
		folded := record.FoldName(name)
		if folded == "" {
			p.addf(at, "a column's name is empty; remove it")
		} else if seen[folded] {
			p.addf(at, "names %q twice (letter case and outer spaces do not count); keep one", name)
		}
		seen[folded] = true
	}
}
