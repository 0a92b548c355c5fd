package importer

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/plan"
	"sluice/shared/table"
)

// LocalFile is a file that a person hands over, or a folder if the method's format is listing.
type LocalFile struct {
	Path string
	// Rule has one method. Without an action it is upsert where there is a key, else replace.
	Rule    job.Rule
	Secrets job.Secrets
}

// Options are a person's choices for one import.
type Options struct {
	// Force lifts the guards against an empty file, many deletions, missing columns and changed padding.
	Force  bool
	DryRun bool
}

// Import takes a file into the dataset that its rule names. The file counts as arriving now, and is always compared.
func (im *Importer) Import(ctx context.Context, file LocalFile, options Options) ([]Result, error) {
	return im.within(ctx, func(ctx context.Context, s *session) error {
		rule := &file.Rule
		parcel, err := s.parcelOf(ctx, file, options.DryRun)
		if err != nil {
			return err
		}
		absolute, err := filepath.Abs(file.Path)
		if err != nil {
			return err
		}
		// {folder} is the file's folder, however the path was typed.
		rule.Dataset = rule.DatasetFor(filepath.ToSlash(absolute), "")
		dataset, err := s.Ledger.Dataset(ctx, rule.Dataset)
		if err != nil {
			return err
		}
		if rule.Table.Name == "" && dataset.Table.External && dataset.Catalog != "" {
			rule.Table = job.Table{Name: dataset.Table.Name, Exclusive: !dataset.Shared}
		}
		return s.deliver(ctx, delivery{parcel: parcel, rule: rule, dataset: rule.Dataset, force: options.Force, dryRun: options.DryRun})
	})
}

func (s *session) parcelOf(ctx context.Context, file LocalFile, dryRun bool) (*parcel, error) {
	method := file.Rule.Methods.All()[0]
	info, err := os.Stat(file.Path)
	if err != nil {
		return nil, fault.Settingsf("%w", err)
	}
	if listing := method.Format == job.Listing; listing && !info.IsDir() {
		return nil, fault.Settingsf("%s is a file, and a listing is of a folder; name the folder", file.Path)
	} else if !listing && info.IsDir() {
		return nil, fault.Settingsf("%s is a folder; name a file, or import the folder's listing with --set file_format=listing", file.Path)
	}
	// The copy is what is read and kept, whatever becomes of the file meanwhile.
	one := &part{KeptFile: ledger.KeptFile{Path: filepath.ToSlash(file.Path)}, size: info.Size(), fetch: func(_ context.Context, into *os.File) error {
		from, err := os.Open(file.Path)
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(into, from)
		return err
	}}
	if info.IsDir() {
		one.fetch, err = s.localLister(ctx, file.Path, method, dryRun)
	}
	return &parcel{session: s, method: method, secrets: file.Secrets, parts: []*part{one}}, err
}

func (s *session) localLister(ctx context.Context, folder string, method *job.Method, dryRun bool) (_ func(context.Context, *os.File) error, err error) {
	selection := *method
	selection.Path = filepath.ToSlash(filepath.Join(folder, method.Path))
	p := &pass{session: s, dryRun: dryRun, job: &job.Job{
		Credentials: job.Credentials{Type: job.Local},
		Rules:       []job.Rule{{Methods: job.Methods{Replace: &selection}}},
	}}
	if p.source, err = s.Connect(ctx, p.job, job.Secrets{}); err != nil {
		return nil, err
	}
	found, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	var files []*arrival
	for _, listed := range found.listed {
		files = listed
	}
	return p.lister(errand{taker: &taker{method: method}}, files), nil
}

// Read checks and types a file as for a new dataset and, unless it is refused, yields its records in file order.
// It needs no store.
func (im *Importer) Read(ctx context.Context, file LocalFile, yield func(*table.Table, *table.Row) error) (summary ledger.Summary, err error) {
	_, err = im.within(ctx, func(ctx context.Context, s *session) error {
		parcel, err := s.parcelOf(ctx, file, true)
		if err != nil {
			return err
		}
		defer parcel.close()
		method := *parcel.method
		if method.Format == job.Listing {
			completeListing(&method)
		} else if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() {
			parcel.parts[0].local, parcel.parts[0].fetch = file.Path, nil // nothing is kept, so no copy is needed
		}
		if err := settleAction(&method, false); err != nil {
			return err
		}
		if err := parcel.fetch(ctx); err != nil {
			return err
		}
		summary = ledger.Summary{File: parcel.name(), Action: method.Action, Started: time.Now().UTC()}
		t, err := parcel.readTable(ctx, "", table.Options{Shape: method.Shape, KeysOnly: method.Action == job.Delete})
		if err != nil {
			return err
		}
		defer t.Close()
		preview := plan.New(s.dir, plan.Target{})
		defer preview.Close()
		err = preview.Preview(ctx, plan.File{Table: t, Method: method}, func(row *table.Row) error { return yield(t, row) })
		summary.Counts, summary.Warnings = preview.Counts, append(t.Warnings, preview.Warnings...)
		return err
	})
	return summary, err
}
