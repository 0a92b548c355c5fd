package inspect

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/table"
)

var (
	// stamp matches what changes from one delivery's name to the next: a date, a time or a counter.
	stamp      = regexp.MustCompile(`\d{4,}(?:[-_.T ]\d+)*|\d{1,2}(?:[-_.]\d{1,4}){2}`)
	digits     = regexp.MustCompile(`\d+`)
	separators = regexp.MustCompile(`[-_. {}]+`)
)

// Draft returns a job that replaces a dataset with files like the sample, from the sample's own folder,
// and what it found in the sample. Without a key in the sample's settings it takes the suggested one.
func Draft(ctx context.Context, sample input.Local) (_ *job.Job, found Table, err error) {
	err = withFile(ctx, sample, func(file *table.File, in inspection) error {
		sheet, err := file.OnlySheet(ctx)
		if err == nil {
			found, err = in.sheet(ctx, sheet)
		}
		return err
	})
	if err != nil {
		return nil, found, err
	}
	rule := sample.Rule
	method := rule.Methods.All()[0]
	if len(method.IDKeys) == 0 {
		method.IDKeys = found.SuggestedKey
	}
	if method.Action == "" {
		rule.Methods = job.Methods{Replace: method}
	}
	name := filepath.Base(sample.Path)
	method.Path = cmp.Or(method.Path, filepath.ToSlash(filepath.Dir(filepath.Clean(sample.Path))))
	method.FileMatchRegex = cmp.Or(method.FileMatchRegex, namesLike(name))
	orderByName(&method.Selection, name)
	rule.Dataset = cmp.Or(rule.Dataset, datasetOf(name))
	draft := job.Job{Credentials: job.Credentials{Type: job.Local}, Rules: []job.Rule{rule}}
	checked, err := job.Parse("draft", draft.JSON())
	return checked, found, err
}

// namesLike returns a regular expression for the name with any other stamp.
func namesLike(name string) string {
	var pattern strings.Builder
	end := 0
	for _, at := range stamp.FindAllStringIndex(name, -1) {
		pattern.WriteString(regexp.QuoteMeta(name[end:at[0]]))
		pattern.WriteString(digits.ReplaceAllLiteralString(regexp.QuoteMeta(name[at[0]:at[1]]), `[0-9]+`))
		end = at[1]
	}
	return pattern.String() + regexp.QuoteMeta(name[end:])
}

func datasetOf(name string) string {
	stem := (&job.Rule{Dataset: "{file}"}).DatasetFor(name, "")
	return cmp.Or(strings.Trim(separators.ReplaceAllString(stamp.ReplaceAllString(stem, ""), "-"), "-"), "dataset")
}
