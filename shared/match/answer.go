package match

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sluice/shared/dataset"
	"sluice/shared/fault"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// answer advances all the queries side by side, and reads the records that they want in one call between the rounds.
func (v *view) answer(ctx context.Context, request Request) ([]Answer, error) {
	lookups := make([]*lookup, len(request.Queries))
	columns := map[string]schema.Column{}
	for i, query := range request.Queries {
		item, err := v.queryItem(query, columns)
		if err != nil {
			return nil, err
		}
		lookups[i] = &lookup{view: v, query: item, limit: request.Limit, explain: request.Explain}
	}
	read := rows{}
	waiting := slices.Clone(lookups)
	for len(waiting) > 0 {
		advanceAll(waiting, read)
		var wanted []string
		for _, l := range waiting {
			if l.err != nil {
				return nil, fmt.Errorf("the dataset %q: %w", request.Dataset, l.err)
			}
			wanted = append(wanted, l.wanted...)
		}
		if err := read.fetch(ctx, v.table, wanted); err != nil {
			return nil, err
		}
		waiting = slices.DeleteFunc(waiting, func(l *lookup) bool { return l.done })
	}
	return v.encode(lookups, read)
}

func advanceAll(lookups []*lookup, read rows) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(lookups)) {
		workers.Go(func() {
			for n := int(taken.Add(1)); n <= len(lookups); n = int(taken.Add(1)) {
				lookups[n-1].advance(read)
			}
		})
	}
	workers.Wait()
}

func (r rows) fetch(ctx context.Context, table store.Table, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	for _, key := range keys {
		r[key] = nil
	}
	_, err := table.Get(ctx, keys, func(row store.Row) error {
		r[row.Key] = &row.Item
		return nil
	})
	return err
}

func (v *view) encode(lookups []*lookup, read rows) ([]Answer, error) {
	var line bytes.Buffer
	lines := dataset.NewLines(&line, columnNames(v.catalog))
	answers := make([]Answer, len(lookups))
	for i, l := range lookups {
		answers[i] = l.answer
		answers[i].Matches = make([]Match, len(l.matches))
		for j, found := range l.matches {
			line.Reset()
			if err := lines.Item(*read[found.Key]); err != nil {
				return nil, err
			}
			answers[i].Matches[j] = Match{Score: rounded(found.Score), Record: bytes.Clone(bytes.TrimSpace(line.Bytes()))}
		}
	}
	return answers, nil
}

// queryItem gives a query the form of a record. It remembers the columns that it has looked up in known.
func (v *view) queryItem(query Query, known map[string]schema.Column) (record.Item, error) {
	fields := make([]record.Field, 0, len(query))
	for _, name := range query.columns() {
		column, isKnown := known[name]
		if !isKnown {
			found, err := v.column(name)
			if err != nil {
				return "", err
			}
			column = found
			known[name] = found
		}
		if slices.ContainsFunc(fields, func(f record.Field) bool { return f.Name == column.Name }) {
			return "", fault.Settingsf("a query names the column %q twice; keep one", column.Name)
		}
		fields = append(fields, record.Field{Name: column.Name, Value: record.StringOf(storedText(query[name], column))})
	}
	return record.NewItem(fields), nil
}

func (v *view) column(name string) (schema.Column, error) {
	column, known := v.catalog.Column(name)
	if !known {
		return column, fault.Settingsf("%w", dataset.Unknown("column", name, columnNames(v.catalog)))
	}
	return column, nil
}

// storedText writes a number, date or truth value as its column stores it. What is none of those stays, and equals no stored one.
func storedText(typed string, column schema.Column) string {
	typed = strings.TrimSpace(typed)
	if typed == "" || column.Type == record.TypeString {
		return typed
	}
	number, _ := record.ParseNumber(typed)
	if column.Type == record.TypeNumber && number.Text == typed {
		return typed // 2.125 is what Sluice prints, also for files that would write 2125 so
	}
	value, err := schema.Convert(record.StringOf(typed), column)
	if err != nil {
		return typed
	}
	return value.String()
}

func columnNames(catalog schema.Catalog) []string {
	names := make([]string, len(catalog.Columns))
	for i, column := range catalog.Columns {
		names[i] = column.Name
	}
	return names
}
