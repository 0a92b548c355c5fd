// Package anomaly looks for the marks of an accident in a file that is well formed.
//
// A Detector observes the comparison and gathers evidence: exact counts of the changes, and a sample of rows.
// Samples and examples are chosen by hash, so the order in which the table is scanned has no effect.
//
// A check is a function from the evidence to findings. A false alarm is a fault too, so each says why ordinary
// data is unlikely to look that way. To add one, write it, give it a Kind, and add it to the list in checks.
package anomaly

import (
	"encoding/json"
	"fmt"
	"slices"

	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/schema"
	"sluice/shared/table"
	"sluice/shared/text"
)

type check func(*evidence) []finding.Finding

var checks = []check{
	cutShort,
	manyDeletions,
	eachColumn(movedValues),
	swappedColumns,
	eachColumn(emptiedColumn),
	eachColumn(filledDown),
	eachColumn(rescaledNumbers),
	damagedValues,
	eachColumn(changedProfile),
	resentFile,
	undoneDelta,
	renamedColumn,
	foreignKeys,
	excessiveWrites,
}

// eachColumn makes a check of one that looks at a single column, and returns nil if that is in order.
func eachColumn(checkColumn func(*evidence, *column) *finding.Finding) check {
	return func(e *evidence) []finding.Finding {
		var findings []finding.Finding
		for _, c := range e.columns {
			found := checkColumn(e, c)
			if found != nil {
				findings = append(findings, *found)
			}
		}
		return findings
	}
}

// Input is what is known before the comparison.
type Input struct {
	Method job.Method
	Table  *table.Table
	// Remembered is the dataset's catalog so far.
	Remembered schema.Catalog
	// Shared says that an application writes to the table too.
	Shared bool
}

// File identifies the file that was compared.
type File struct {
	Name   string
	SHA256 string
	// Bytes is the unpacked size.
	Bytes int64
}

// Report is what a Detector found.
type Report struct {
	// Unusual are the marks of an accident. They hold the file, unless it is forced or its method has allow_unusual.
	Unusual []finding.Finding
	// Watched are the changes in columns with on_change: hold. They hold a file that is not forced, and are never learned.
	Watched []finding.Finding
	// Alerts are the changes in columns with on_change: alert.
	Alerts []finding.Finding
}

// Report judges the evidence, once the comparison has ended.
func (d *Detector) Report(result *plan.Result, file File) Report {
	e := &d.evidence
	e.finish(result, file)
	d.unusual = nil
	d.habitual = nil
	for _, found := range e.findings() {
		if e.past.isHabit(found) {
			d.habitual = append(d.habitual, found)
		} else {
			d.unusual = append(d.unusual, found)
		}
	}
	return Report{
		Unusual: shorten(d.unusual),
		Watched: watchedChanges(d.watches, job.HoldOnChange),
		Alerts:  watchedChanges(d.watches, job.AlertOnChange),
	}
}

func (e *evidence) findings() []finding.Finding {
	if e.in.Method.Format == job.Listing { // nobody exported it, and a folder's files come and go as they like
		return nil
	}
	var findings []finding.Finding
	for _, check := range checks {
		findings = append(findings, check(e)...)
	}
	return findings
}

// maxFindings keeps a run's record and its alert small, however many columns an accident has touched.
const maxFindings = 10

func shorten(findings []finding.Finding) []finding.Finding {
	if len(findings) <= maxFindings {
		return findings
	}
	var columns []string
	for _, f := range findings[maxFindings:] {
		if f.Column != "" {
			columns = append(columns, f.Column)
		}
	}
	message := text.Count(len(findings)-maxFindings, "more finding")
	if len(columns) > 0 {
		message += fmt.Sprintf(", in the columns %s", text.List(slices.Compact(columns)))
	}
	return append(findings[:maxFindings:maxFindings], finding.Finding{Kind: finding.More, Message: message})
}

// Usual returns the Catalog.Usual of the dataset once the file is imported. It follows Report.
// Approved are the findings that a person has approved, if any.
func (d *Detector) Usual(approved []finding.Finding) json.RawMessage {
	var learned []finding.Finding
	for i, found := range d.unusual {
		shown := found
		if i >= maxFindings {
			shown = finding.Finding{Kind: finding.More}
		}
		if slices.ContainsFunc(approved, shown.IsSame) {
			learned = append(learned, found)
		}
	}
	return d.evidence.nextUsual(verdict{unusual: d.unusual, habitual: d.habitual, approved: learned}).encode()
}
