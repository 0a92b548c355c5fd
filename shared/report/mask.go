package report

import (
	"sluice/shared/ledger"
	"sluice/shared/text"
)

// columnNames returns those that the page lists, which a message may therefore quote.
func (p *page) columnNames() []string {
	var names []string
	for _, d := range p.Detailed.Shown {
		for _, c := range d.Schema.Columns.Shown {
			names = append(names, c.Name)
		}
	}
	return names
}

// maskUnprovenHeaders takes the column names out of what is said of a keyless dataset's refused files.
// No key column shows that such a file has a header, so the names may be its first record.
func (p *page) maskUnprovenHeaders() {
	for _, t := range p.Troubles.Shown {
		if t.Kind == fileRefused && t.Dataset.isKeyless() {
			t.Cause = text.MaskColumnNames(t.Cause)
		}
	}
	for _, d := range p.Detailed.Shown {
		if !d.isKeyless() {
			continue
		}
		if len(d.Runs) > 0 && d.Runs[0].Status == ledger.Failed {
			d.Warnings = limited[string]{}
		}
		for _, f := range d.Failures.Shown {
			f.Run.Error = text.MaskColumnNames(f.Run.Error)
			for i, rejected := range f.Rejects.Shown {
				f.Rejects.Shown[i].Reason = text.MaskColumnNames(rejected.Reason)
			}
		}
	}
}

// isKeyless is also true of a dataset whose catalog has not been read.
func (d *datasetView) isKeyless() bool { return d.Stored.Catalog != "" && len(d.Schema.Keys) == 0 }
