package job

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/source"
)

// Overlap is evidence that two jobs take the same files.
type Overlap struct {
	// Example is a made-up path that both would take.
	Example string
	// Removes and OtherRemoves say which of them then delete or move it.
	Removes, OtherRemoves bool
}

func (o Overlap) losesFiles() bool { return o.Removes || o.OtherRemoves }

// Overlap finds a file that both jobs would take, and if possible one that either then removes.
// It goes by the settings alone. What it finds is certain, but it can miss what only unusual wildcards share.
func (j *Job) Overlap(other *Job) (overlap Overlap, found bool) {
	if !j.Credentials.sameStorage(other.Credentials) {
		return Overlap{}, false
	}
	for _, rule := range j.Rules {
		for _, otherRule := range other.Rules {
			candidate := Overlap{Removes: rule.removesFiles(), OtherRemoves: otherRule.removesFiles()}
			if found && !candidate.losesFiles() {
				continue
			}
			candidate.Example = j.sharedFile(rule.Methods.All(), other, otherRule.Methods.All())
			if candidate.Example == "" {
				continue
			}
			if candidate.losesFiles() {
				return candidate, true
			}
			overlap = candidate
			found = true
		}
	}
	return overlap, found
}

func (r *Rule) removesFiles() bool {
	return len(r.ResultActions.Success)+len(r.ResultActions.Failure) > 0
}

// sameStorage counts two accounts on one server as different, since each usually has a root of its own.
func (c Credentials) sameStorage(other Credentials) bool {
	return c.Type == other.Type && c.SameServer(other) && c.Username == other.Username && c.Bucket == other.Bucket && c.Endpoint == other.Endpoint
}

// SameServer reports whether the two have one SFTP host and port.
func (c Credentials) SameServer(other Credentials) bool {
	const sshPort = 22
	return strings.EqualFold(c.Host, other.Host) && cmp.Or(c.Port, sshPort) == cmp.Or(other.Port, sshPort)
}

// sharedFile returns a path that one of the methods and one of the other job's take, or "".
func (j *Job) sharedFile(methods []*Method, other *Job, otherMethods []*Method) string {
	for _, m := range methods {
		for _, otherMethod := range otherMethods {
			for _, example := range examplePaths(m.Selection, otherMethod.Selection) {
				taken, _ := j.Takes(m, example)
				takenByOther, _ := other.Takes(otherMethod, example)
				if taken && takenByOther {
					return example
				}
			}
		}
	}
	return ""
}

// examplePaths returns paths that both selections are likely to take.
func examplePaths(a, b Selection) []string {
	baseA, _ := source.Split(a.Path)
	baseB, _ := source.Split(b.Path)
	if !isWithin(baseA, baseB) && !isWithin(baseB, baseA) {
		return nil
	}
	name, found := commonMatch(a.nameRegex(), b.nameRegex())
	if !found {
		return nil
	}
	return slices.Compact([]string{path.Join(a.exampleFolder(), name), path.Join(b.exampleFolder(), name)})
}

// nameRegex returns a regular expression for the names that the selection takes.
func (s Selection) nameRegex() string {
	last := path.Base(s.Path)
	switch {
	case s.FileMatchRegex != "" && s.FileMatchRegex != ".*":
		return s.FileMatchRegex
	case namesFiles.MatchString(last):
		return strings.ReplaceAll(regexp.QuoteMeta(last), `\*`, `.+`)
	default:
		return `[^.].*`
	}
}

var fillWildcards = strings.NewReplacer("**", "", "*", "x")

func (s Selection) exampleFolder() string {
	folder := s.Path
	if namesFiles.MatchString(path.Base(folder)) {
		folder = path.Dir(folder)
	}
	return fillWildcards.Replace(folder)
}
