package job

import (
	"regexp"
	"strings"

	"sluice/shared/filename"
	"sluice/shared/source"
)

// Selection says which files a method takes.
type Selection struct {
	Path           string              `json:"path,omitempty" doc:"A folder, not recursive. With * (within a name) or ** (any depth) it matches a file's folder or its whole path. Default: the root."`
	FileMatchRegex string              `json:"file_match_regex,omitempty" doc:"A regular expression (RE2) for the whole file name. Default: every file but hidden, lock and partial-upload files."`
	OrderBy        Order               `json:"order_by,omitempty" doc:"Whether files are ordered by modified time or by name. Setting name on one method applies it to all methods of the dataset. Default: modified."`
	NameDate       filename.DateFormat `json:"name_date,omitempty" doc:"Order the files by a date in their names, written like DDMMYYYY or YYYY-MM-DD_HHmm."`
	PathPattern    Patterns            `json:"path_pattern,omitzero" doc:"Narrows the files by their whole path."`
	SettleSeconds  *int                `json:"settle_seconds,omitempty" min:"0" max:"86400" doc:"How long a file must stay unchanged before it is taken. Default: 30 on SFTP, 2 in a local folder, 0 on S3."`
	ExpectEvery    string              `json:"expect_every,omitempty" doc:"As the rule's expect_every, but only this method's files count. So hourly deltas do not hide a missing snapshot."`
	ReadySuffix    string              `json:"ready_suffix,omitempty" doc:"Take a file only once its marker is there: with .done, a.csv waits for a.csv.done or a.done."`
	ChecksumSuffix string              `json:"checksum_suffix,omitempty" doc:"The suffix of a checksum file, such as .sha256 or .md5. A file is taken only if it matches its checksum."`
	Combine        Combine             `json:"combine,omitzero" doc:"For replace_method: load several files as one snapshot."`
}

// Order is what tells a newer file from an older one.
type Order string

// The default order is ByModified.
const (
	ByModified Order = "modified"
	ByName     Order = "name"
)

// Patterns are regular expressions that narrow a choice.
type Patterns struct {
	Allow []string `json:"allow,omitempty" doc:"Regular expressions, matched from the start, of which one must match. Default: all is allowed."`
	Deny  []string `json:"deny,omitempty" doc:"Regular expressions, matched from the start, of which none may match."`
}

// Combine says when the parts of a snapshot are all there.
type Combine struct {
	ExpectFiles int    `json:"expect_files,omitempty" min:"1" doc:"The snapshot is whole when this many files are there."`
	ReadyFile   string `json:"ready_file,omitempty" doc:"The snapshot is whole when a file of this name, which may hold *, is there."`
}

var filePattern = regexp.MustCompile(`\*[^/]*\.\w+$`)

// PathNamesFiles tells a path such as in/*.csv from one that names folders, such as in/2024-*.
func (s Selection) PathNamesFiles() bool { return filePattern.MatchString(s.Path) }

func (p *problems) checkSelection(at settingPath, m *Method) {
	if m.NameDate != "" {
		if err := m.NameDate.Check(); err != nil {
			p.addf(at.key("name_date"), "%q is not a date format: %v", m.NameDate, err)
		}
		if m.OrderBy == ByModified {
			p.addf(at.key("name_date"), "orders the files by name, and order_by is modified; keep one")
		}
	}
	p.checkSidecars(at, m)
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
	case ready != "" && m.PathNamesFiles() && !source.Glob(lastSegment, ready):
		p.addf(at.key("ready_file"), "path matches only %s, so %s would never be seen; "+
			"let path name the folder, and use file_match_regex", lastSegment, ready)
	}
}
