package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/shared/fuzzy"
	"sluice/shared/match"
)

func DescribeValues(values match.Query) string {
	var pairs []string
	for _, column := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%s=%q", column, values[column]))
	}
	return strings.Join(pairs, " ")
}

func (p Printer) Answer(label string, answer match.Answer) {
	switch {
	case len(answer.Missing) > 0:
		p.Out.Line("%snone, since each step needs a column that the query lacks: %s", label, strings.Join(answer.Missing, ", "))
	case answer.Result == fuzzy.None:
		p.Out.Line("%snone", label)
	default:
		p.Out.Line("%s%s, by step %d", label, answer.Result, answer.Step)
	}
	for _, found := range answer.Matches {
		p.Out.Line("  %.2f  %s", found.Score, found.Record)
	}
	if answer.More {
		p.Out.Line("  and more; raise --limit to see them")
	}
	for _, step := range answer.Explain {
		p.printStep(step)
	}
}

func (p Printer) printStep(step match.StepTrace) {
	if step.Missing != "" {
		p.Out.Line("step %d: skipped, since the query has no %s", step.Step, step.Missing)
		return
	}
	thresholds := ""
	if step.MinScore != nil {
		thresholds = fmt.Sprintf(" (min_score %v, margin %v)", *step.MinScore, *step.Margin)
	}
	p.Out.Line("step %d: %s for %s%s", step.Step, step.Result, DescribeValues(step.Query), thresholds)
	for _, candidate := range step.Candidates {
		p.Out.Line("  %.2f  key %s", candidate.Score, candidate.Key)
		for _, column := range candidate.Columns {
			switch {
			case column.Score == nil:
				p.Out.Line("        %s: not counted, since one side is empty", column.Column)
			case column.Difference != "":
				p.Out.Line("        %s: %.2f for %q, since %s", column.Column, *column.Score, column.Record, column.Difference)
			default:
				p.Out.Line("        %s: %.2f for %q", column.Column, *column.Score, column.Record)
			}
		}
	}
}
