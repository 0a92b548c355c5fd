package job

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"sluice/shared/format"
	"sluice/shared/source"
)

func (j *Job) methods() iter.Seq[*Method] {
	return func(yield func(*Method) bool) {
		for i := range j.Rules {
			for _, m := range j.Rules[i].Methods.All() {
				if !yield(m) {
					return
				}
			}
		}
	}
}

// Takes reports whether one of the job's methods imports the file at filePath, and if not, why.
func (j *Job) Takes(m *Method, filePath string) (ok bool, whyNot string) {
	filePath = source.Clean(filePath)
	switch {
	case !source.Match(m.Path, filePath):
		return false, "it is outside path"
	case m.IsReadyFile(filePath):
		return false, "it is the ready_file"
	case m.IsSidecar(filePath):
		return false, "it is another file's marker or checksum"
	case m.FileMatchRegex != "" && !matches(anchored{expression: m.FileMatchRegex, whole: true}, path.Base(filePath)):
		return false, "its name does not match file_match_regex"
	case m.FileMatchRegex == "" && isHiddenOrTemporary(m, filePath):
		return false, "it is a hidden, lock or partial-upload file, which only a file_match_regex takes"
	case !m.PathPattern.Admits(j.pathForms(filePath)...):
		return false, "path_pattern leaves it out"
	case j.wasMoved(m, filePath):
		return false, "it is in a folder that result_actions move files to"
	}
	return true, ""
}

// pathForms are the forms of a clean path that a path_pattern is matched against.
func (j *Job) pathForms(filePath string) []string {
	if j.Credentials.Type == S3 {
		return []string{filePath, "/" + filePath, "s3://" + j.Credentials.Bucket + "/" + filePath}
	}
	return []string{filePath, "/" + filePath}
}

// temporaryExtensions mark partial uploads and lock files.
var temporaryExtensions = []string{
	".part", ".partial", ".filepart", ".tmp", ".temp", ".crdownload", ".download", ".uploading", ".inprogress", ".lock", ".lck", ".swp",
}

func isHiddenOrTemporary(m *Method, filePath string) bool {
	name := strings.ToLower(path.Base(filePath))
	if format.IsSystemFile(name) || strings.HasSuffix(name, "~") || strings.HasSuffix(name, "_$folder$") ||
		slices.Contains(temporaryExtensions, path.Ext(name)) || name == "_success" {
		return true
	}
	// A hidden folder hides its files, unless the method's path names it.
	return strings.Count("/"+filePath, "/.") > strings.Count("/"+source.Clean(m.Path), "/.")
}

// wasMoved reports whether only a wildcard leads the method into a folder that files are moved to.
func (j *Job) wasMoved(m *Method, filePath string) bool {
	for i := range j.Rules {
		actions := j.Rules[i].ResultActions
		for _, action := range slices.Concat(actions.Success, actions.Failure) {
			folder := source.Clean(action.Path)
			if action.Type == MoveFile && source.IsWithin(filePath, folder) {
				base, _ := source.Split(m.Path)
				if !source.IsWithin(base, folder) {
					return true
				}
			}
		}
	}
	return false
}

// IsReadyFile reports whether the file at filePath says that the method's snapshot is whole.
func (m *Method) IsReadyFile(filePath string) bool {
	return m.Combine.ReadyFile != "" && source.Glob(m.Combine.ReadyFile, path.Base(filePath)) && source.Match(m.Path, filePath)
}

// Watches reports whether an upload to that key concerns the job, paused or not.
func (j *Job) Watches(bucket, key string) bool {
	if j.Credentials.Type != S3 || j.Credentials.Bucket != bucket || strings.HasSuffix(key, "/") {
		return false
	}
	for m := range j.methods() {
		taken, _ := j.Takes(m, key)
		if taken || (m.IsReadyFile(key) || m.watchesSidecar(key)) && !j.wasMoved(m, source.Clean(key)) {
			return true
		}
	}
	return false
}

// Settle returns how long a file must stay unchanged before the method takes it.
func (j *Job) Settle(m *Method) time.Duration {
	switch {
	case m.SettleSeconds != nil:
		return time.Duration(*m.SettleSeconds) * time.Second
	case j.Credentials.Type == SFTP:
		return 30 * time.Second
	case j.Credentials.Type == Local:
		return 2 * time.Second
	default:
		return 0
	}
}

// PerSheet reports whether each worksheet has a dataset of its own.
func (r *Rule) PerSheet() bool { return strings.Contains(r.Dataset, "{sheet}") }

// TakesAllSheets reports whether one of the rule's methods makes a dataset of each sheet.
func (r *Rule) TakesAllSheets(m *Method) bool { return r.PerSheet() || m.Action == Catalog }

// DatasetForSheet returns the dataset of one of a file's sheets, given the file's own dataset.
// In a format without sheets, {sheet} is the file's name.
func (r *Rule) DatasetForSheet(dataset, filePath, sheet string) string {
	if !r.PerSheet() {
		return dataset + "." + sheet
	}
	return r.DatasetFor(filePath, cmp.Or(sheet, stem(path.Base(filePath))))
}

// DatasetFor fills in the placeholders of the dataset's name. With an empty
// sheet, {sheet} stays. The folder of a file at the top is called "root".
func (r *Rule) DatasetFor(filePath, sheet string) string {
	return placeholder.ReplaceAllStringFunc(r.Dataset, func(name string) string {
		folder, file := path.Split(source.Clean(filePath))
		switch {
		case name == "{file}":
			return norm.NFC.String(stem(file))
		case name == "{folder}" && folder == "":
			return "root"
		case name == "{folder}":
			return norm.NFC.String(path.Base(folder))
		case sheet != "":
			return norm.NFC.String(sheet)
		default:
			return name
		}
	})
}

// formatExtensions can stand inside a wrapper's: prices.2024.zip has none.
var formatExtensions = regexp.MustCompile(`(?i)\.[a-z][a-z]{1,5}$`)

// stem returns a file's name without its extension and those of its wrappers.
func stem(name string) string {
	for format.IsWrapperExtension(path.Ext(name)) && name != path.Ext(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	extension := formatExtensions.FindString(name)
	if extension != name {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// Admits reports whether an allow expression, if there is any, matches the start
// of one of the candidates, and no deny expression does.
func (p Patterns) Admits(candidates ...string) bool {
	matchesOne := func(expression string) bool {
		return slices.ContainsFunc(candidates, func(text string) bool { return matches(anchored{expression: expression}, text) })
	}
	return !slices.ContainsFunc(p.Deny, matchesOne) && (len(p.Allow) == 0 || slices.ContainsFunc(p.Allow, matchesOne))
}

// anchored is a regular expression that must match from the start of a text, or all of it.
type anchored struct {
	expression string
	whole      bool
}

// compiled maps an anchored to its *regexp.Regexp, so that the settings stay plain values.
var compiled sync.Map

// matches compares composed letters, since macOS writes the ä of a file's name as two characters.
func matches(a anchored, text string) bool {
	cached, found := compiled.Load(a)
	if !found {
		re, err := regexp.Compile(norm.NFC.String(a.expression))
		if err != nil {
			return false
		}
		re.Longest()
		cached, _ = compiled.LoadOrStore(a, re)
	}
	text = norm.NFC.String(text)
	span := cached.(*regexp.Regexp).FindStringIndex(text)
	return span != nil && span[0] == 0 && (!a.whole || span[1] == len(text))
}
