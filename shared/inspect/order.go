package inspect

import (
	"slices"
	"strings"

	"sluice/shared/filename"
	"sluice/shared/job"
)

// orderByName orders a method's files by the date in the sample's name, if that can be read in only one way.
func orderByName(selection *job.Selection, name string) {
	formats := filename.Formats(name)
	if len(formats) != 1 || selection.OrderBy != "" || selection.NameDate != "" {
		return
	}
	startsWithYear := !slices.Contains(filename.YearLast, formats[0])
	firstNumber := name[strings.IndexAny(name, "0123456789"):]
	isFirstNumber := strings.HasPrefix(firstNumber, formats[0].Find(name)[:4])
	if startsWithYear && isFirstNumber {
		selection.OrderBy = job.ByName
	} else {
		selection.NameDate = formats[0]
	}
}
