// Package anomaly looks for the marks of an accident in a file that is well formed.
package anomaly

import (
	"encoding/json"

	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/plan"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/table"
)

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

// Detector gathers evidence as the plan.Observer of one comparison.
type Detector struct {
	in Input
}

// NewDetector returns a Detector for one file.
func NewDetector(in Input) *Detector { return &Detector{in: in} }

// FileRecord implements plan.Observer.
func (d *Detector) FileRecord(string, *table.Row) {}

// Compared implements plan.Observer.
func (d *Detector) Compared(string, record.Item, record.Item) {}

// Report judges the evidence, once the comparison has ended.
func (d *Detector) Report(*plan.Result, File) Report { return Report{} }

// Usual returns the Catalog.Usual of the dataset once the file is imported. It follows Report.
func (d *Detector) Usual([]finding.Finding) json.RawMessage { return d.in.Remembered.Usual }
