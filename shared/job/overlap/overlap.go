// Package overlap finds out from their settings whether two jobs would take the same files.
package overlap

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/job"
	"sluice/shared/source"
)

// Evidence shows that two jobs take the same files.
type Evidence struct {
	// Example is a made-up path that both would take.
	Example string
	// Removes and OtherRemoves say which of them then delete or move it.
	Removes, OtherRemoves bool
}

func (e Evidence) losesFiles() bool { return e.Removes || e.OtherRemoves }

// Find looks for a file that both jobs would take, and if possible one that either then removes.
// What it finds is certain, but it can miss what only unusual wildcards share.
func Find(j, other *job.Job) (evidence Evidence, found bool) {
	if !sameStorage(j.Credentials, other.Credentials) {
		return Evidence{}, false
	}
	for _, rule := range j.Rules {
		for _, otherRule := range other.Rules {
			candidate := Evidence{Removes: removesFiles(rule), OtherRemoves: removesFiles(otherRule)}
			if found && !candidate.losesFiles() {
				continue
			}
			candidate.Example = sharedFile(j, rule.Methods.All(), other, otherRule.Methods.All())
			if candidate.Example == "" {
				continue
			}
			if candidate.losesFiles() {
				return candidate, true
			}
			evidence = candidate
			found = true
		}
	}
	return evidence, found
}

func removesFiles(rule job.Rule) bool {
	return len(rule.ResultActions.Success)+len(rule.ResultActions.Failure) > 0
}

// sameStorage counts two accounts on one server as different, since each usually has a root of its own.
func sameStorage(a, b job.Credentials) bool {
	return a.Type == b.Type && a.SameServer(b) && a.Username == b.Username && a.Bucket == b.Bucket && a.Endpoint == b.Endpoint
}

// sharedFile returns a path that one of the methods and one of the other job's take, or "".
func sharedFile(j *job.Job, methods []*job.Method, other *job.Job, otherMethods []*job.Method) string {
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
func examplePaths(a, b job.Selection) []string {
	baseA, _ := source.Split(a.Path)
	baseB, _ := source.Split(b.Path)
	if !source.IsWithin(baseA, baseB) && !source.IsWithin(baseB, baseA) {
		return nil
	}
	name, found := commonMatch(nameRegex(a), nameRegex(b))
	if !found {
		return nil
	}
	return slices.Compact([]string{path.Join(exampleFolder(a), name), path.Join(exampleFolder(b), name)})
}

// nameRegex returns a regular expression for the names that the selection takes.
func nameRegex(s job.Selection) string {
	switch {
	case s.FileMatchRegex != "" && s.FileMatchRegex != ".*":
		return s.FileMatchRegex
	case s.PathNamesFiles():
		return strings.ReplaceAll(regexp.QuoteMeta(path.Base(s.Path)), `\*`, `.+`)
	default:
		return `[^.].*`
	}
}

var fillWildcards = strings.NewReplacer("**", "", "*", "x")

func exampleFolder(s job.Selection) string {
	folder := s.Path
	if s.PathNamesFiles() {
		folder = path.Dir(folder)
	}
	return fillWildcards.Replace(folder)
}
