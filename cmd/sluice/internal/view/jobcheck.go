package view

import (
	"cmp"
	"strings"

	"sluice/cmd/sluice/internal/terminal"
	"sluice/shared/inbox"
	"sluice/shared/text"
)

func (p Printer) JobCheck(result inbox.CheckResult) {
	var times []string
	for _, next := range result.NextRuns {
		times = append(times, next.Format(terminal.TimeLayout)) // in the job's own zone
	}
	p.Out.Fact("Job", result.Job)
	if result.Paused {
		p.Out.Fact("Paused", "enabled is false")
	}
	p.Out.Fact("Next", cmp.Or(strings.Join(times, ", "), "no schedule; it runs by hand or, on Amazon S3, on uploads and each hour"))
	for _, method := range result.Methods {
		var rows [][]string
		taken := 0
		for _, file := range method.Files {
			fate := "not taken: " + file.WhyNot
			if file.WhyNot == "" {
				fate = "into " + file.Dataset
				taken++
			}
			if file.WhyNot == "" && file.StorageClass != "" {
				fate += ", but it is archived in " + file.StorageClass + " and must be restored first"
			}
			rows = append(rows, []string{file.Path, text.Grouped(int(file.Size)), terminal.FormatTime(file.Modified), fate})
		}
		p.Out.Blank()
		folder := cmp.Or(method.Path, "the root")
		if len(rows) == 0 {
			p.Out.Line("%s of %s finds no files in %s", method.Method, method.Rule, folder)
			continue
		}
		p.Out.Line("%s of %s takes %s of %s in %s", method.Method, method.Rule, text.Grouped(taken), text.Count(len(rows), "file"), folder)
		p.Out.Table([]terminal.Column{{Title: "FILE"}, {Title: "BYTES", Right: true}, {Title: "MODIFIED"}, {Title: "RESULT"}}, rows)
	}
}
