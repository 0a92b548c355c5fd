// Package recordpath decides where the records of a JSON or XML document are.
package recordpath

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/record"
)

// Whole is the record_path of the document itself.
const Whole = "."

// Candidate is a list that could be the records.
type Candidate struct {
	Path []string
	// Beside names the plain fields of the objects around the list.
	Beside []string
	Empty  bool
}

var (
	// recordsName is what only wrappers call a list. An order has items, so that word is not here.
	recordsName = regexp.MustCompile(`(?i)^(data|records?|results?|rows?|value|entry|entries)$`)
	// metadataName is what they call their other lists.
	metadataName = regexp.MustCompile(`(?i)^(errors?|warnings?|_?links?|columns|fields|headers?)$`)
	// identityName marks an object as a record in its own right.
	identityName = regexp.MustCompile(`^(?i:id|key|code|sku|number|name|.*_(id|no|number|code))$|[a-z](Id|ID|No|Number|Code)$`)
)

// IsOwned reports whether the list belongs to something that is a record in its own right.
func (c Candidate) IsOwned() bool {
	return !recordsName.MatchString(c.name()) && slices.ContainsFunc(c.Beside, identityName.MatchString)
}

func (c Candidate) name() string { return c.Path[len(c.Path)-1] }

// Choose returns the index of the candidate that evidently holds the records,
// or -1 if the document is itself one record. It refuses where there is doubt.
func Choose(candidates []Candidate) (int, error) {
	var possible []int
	isRecord := false
	for i, c := range candidates {
		owned := c.IsOwned()
		isRecord = isRecord || owned
		if !metadataName.MatchString(c.name()) && (!owned || !c.Empty) {
			possible = append(possible, i)
		}
	}
	switch {
	case len(possible) == 1 && !isRecord:
		return possible[0], nil
	case len(possible) == 0 && (isRecord || len(candidates) == 0) && !slices.ContainsFunc(candidates, func(c Candidate) bool { return !c.Empty }):
		return -1, nil
	default:
		return 0, NotEvident(candidates)
	}
}

// NotEvident refuses a file whose records could be in several places.
func NotEvident(candidates []Candidate) error {
	return fault.Refusalf("it is not clear where the records are; set `record_path` to %s", choices(candidates))
}

// Missing refuses a record_path that leads nowhere.
func Missing(path string, candidates []Candidate) error {
	return fault.Refusalf("`record_path` %q does not lead to one place in the file; set it to %s", path, choices(candidates))
}

func choices(candidates []Candidate) string {
	var paths []string
	for _, c := range candidates {
		paths = append(paths, strings.Join(c.Path, "."))
	}
	whole := fmt.Sprintf("%q for the whole file as one record", Whole)
	if paths == nil {
		return whole
	}
	return List(paths) + ", or to " + whole
}

// LeftOut warns of what lies beside the records, if anything does.
func LeftOut(records string, others []string) []string {
	if len(others) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the records are taken from %q, which leaves out %s; `record_path` chooses the place", records, List(others))}
}

// Shown is how many names a message lists.
const Shown = 12

// List quotes the first few names.
func List(names []string) string {
	var quoted []string
	for _, name := range names[:min(Shown, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.100q", name))
	}
	if len(names) > Shown {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

var pathSpelling = strings.NewReplacer("[*]", "", "[]", "", "/", ".")

// Normalize writes a record_path, or a name in one, with dots alone. Whole becomes empty.
func Normalize(path string) string {
	return strings.Trim(strings.TrimPrefix(pathSpelling.Replace(strings.TrimSpace(path))+".", "$."), ".")
}

// TooDeep refuses a record whose values are nested past DynamoDB's limit.
func TooDeep(line int) error {
	return fault.Refusalf("line %d: values are nested deeper than DynamoDB's limit of %d levels; flatten them", line, record.MaxDepth)
}
