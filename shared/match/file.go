package match

import (
	"context"
	"fmt"
	"os"
	"slices"

	"sluice/shared/fault"
	"sluice/shared/input"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/table"
	"sluice/shared/text"
)

// File is a file with a query in each record.
type File struct {
	// Columns are those of the queries, in the file's order.
	Columns  []string
	Warnings []string

	files *input.Set
	table *table.Table
	keep  []string
}

// FileQuery is one record of a File.
type FileQuery struct {
	Query Query
	// Row is its line or row in the file.
	Row int
	// Kept are its values that are no part of the query.
	Kept Query
}

// OpenFile reads and checks all of the file, and keeps its values as they were typed. The columns in keep are no part of the queries.
func OpenFile(ctx context.Context, workspace input.Workspace, local input.Local, keep []string) (*File, error) {
	method := local.Method()
	if method.Format == job.Listing {
		return nil, fault.Settingsf("a listing holds no queries; name a file")
	}
	method.InferTypes = new(false)
	if method.Footer == "" {
		method.Footer = job.FooterNone // a supplier may be called Total
	}
	f, err := readFile(ctx, workspace, local, keep)
	info, statErr := os.Stat(local.Path)
	canReadAgain := statErr == nil && info.Mode().IsRegular()
	if !fault.IsRefusal(err) || method.Encoding != "" || !canReadAgain {
		return f, err
	}
	// One garbled query must not stop the others. Naming the encoding takes such text as it stands,
	// but cannot come first, since it would overrule one that the file declares.
	method.Encoding = "utf-8"
	f, secondErr := readFile(ctx, workspace, local, keep)
	if secondErr != nil {
		return nil, err
	}
	return f, nil
}

func readFile(ctx context.Context, workspace input.Workspace, local input.Local, keep []string) (*File, error) {
	method := local.Method()
	files, err := local.InPlace(ctx, workspace, nil)
	if err != nil {
		return nil, err
	}
	t, err := files.ReadOrEmpty(ctx, "", table.Options{Shape: method.Shape, KeepBlank: true})
	if err != nil {
		files.Close()
		return nil, err
	}
	f := &File{Warnings: t.Warnings, files: files, table: t, keep: keep}
	if err := f.check(ctx); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) isKept(column string) bool {
	return slices.ContainsFunc(f.keep, func(name string) bool { return record.SameName(name, column) })
}

func (f *File) check(ctx context.Context) error {
	var all []string
	for _, column := range f.table.Columns {
		all = append(all, column.Name)
	}
	for _, name := range f.keep {
		if len(all) > 0 && !slices.ContainsFunc(all, func(column string) bool { return record.SameName(name, column) }) {
			return fault.Settingsf("%s has no column %q to keep; its columns are %s", f.files.Name(), name, text.List(all))
		}
	}
	f.Columns = slices.DeleteFunc(all, f.isKept)
	return f.queries(ctx, func(FileQuery) error { return nil })
}

// queries yields a query for each record, in order.
func (f *File) queries(ctx context.Context, yield func(FileQuery) error) error {
	kept := make([]bool, len(f.table.Columns))
	for i, column := range f.table.Columns {
		kept[i] = f.isKept(column.Name)
	}
	return f.table.Rows(ctx, func(row *table.Row) error {
		switch row.Disposition {
		case table.Record:
			query, err := f.queryOf(row, kept)
			if err != nil {
				return fmt.Errorf("%s: %w", f.table.Place(row.Part, row.Number), err)
			}
			return yield(query)
		case table.Rejected: // without it, the later answers would be taken for those of other records
			return fault.Refusalf("%s: %s", f.table.Place(row.Part, row.Number), row.Reason)
		default:
			return nil
		}
	})
}

func (f *File) queryOf(row *table.Row, kept []bool) (FileQuery, error) {
	query := FileQuery{Query: Query{}, Row: row.Number}
	if len(f.keep) > 0 {
		query.Kept = Query{}
	}
	for i, value := range row.Values {
		name := f.table.Columns[i].Name
		switch {
		case kept[i]:
			query.Kept[name] = value.String()
		case value.Kind == record.List || value.Kind == record.Map:
			return query, fault.Settingsf("the value for %q must be text or a number, not %s", name, text.Quote(value.String()))
		default:
			query.Query[name] = value.String()
		}
	}
	return query, query.Query.Check()
}

// Close removes the temporary files.
func (f *File) Close() {
	_ = f.table.Close() // what is left goes with the workspace
	f.files.Close()
}

// Answer yields each record's answer, in order. The request gives all but the queries.
func (f *File) Answer(ctx context.Context, matcher *Matcher, request Request, yield func(FileQuery, Answer) error) error {
	batchSize := min(MaxQueries, MaxMatches/max(request.Limit, DefaultLimit))
	var batch []FileQuery
	flush := func() error {
		request.Queries = make([]Query, len(batch))
		for i, query := range batch {
			request.Queries[i] = query.Query
		}
		response, err := matcher.Match(ctx, request)
		if err != nil {
			return err
		}
		for i, answer := range response.Answers {
			if err := yield(batch[i], answer); err != nil {
				return err
			}
		}
		batch = batch[:0]
		return nil
	}
	err := f.queries(ctx, func(query FileQuery) error {
		batch = append(batch, query)
		if len(batch) < batchSize {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush() // even without queries, so that an unknown dataset is an error
}
