package anomaly

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/shared/finding"
	"sluice/shared/job"
	"sluice/shared/record"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// watch counts the changes in a column that has on_change. A stored record that gains or loses the value has changed too.
type watch struct {
	name     string
	onChange job.OnChange
	// retyped is the column as it is now, if a declaration gives it another type.
	retyped *schema.Column
	pad     int
	changes tally
}

func newWatches(in Input) []*watch {
	var watches []*watch
	for _, declared := range slices.Sorted(maps.Keys(in.Method.Columns)) {
		w := &watch{name: declared, onChange: in.Method.Columns[declared].OnChange, pad: in.Method.Columns[declared].Pad}
		if w.onChange == "" {
			continue
		}
		// A column that the file lacks is watched as well, since a replace drops its values.
		for _, c := range slices.Concat(in.Remembered.Known(), in.Table.Columns) {
			if record.SameName(c.Name, declared) {
				w.name = c.Name
			}
		}
		for _, change := range in.Table.Changes {
			if change.Kind == schema.ColumnRetyped && change.Column.Name == w.name {
				w.retyped = &change.Column
			}
		}
		watches = append(watches, w)
	}
	return watches
}

func (w *watch) compare(key rowKey, before, after record.Item) {
	was, now := before.Get(w.name), after.Get(w.name)
	if was == now || isEmpty(was) && isEmpty(now) {
		return
	}
	isPadded := len(now.Text) == w.pad && was.Text != "" && strings.TrimLeft(was.Text, "0") == strings.TrimLeft(now.Text, "0")
	if isPadded {
		return
	}
	if w.retyped != nil {
		converted, err := schema.Convert(was, *w.retyped)
		if err == nil && converted == now {
			return
		}
	}
	w.changes.add(key, was, now)
}

func watchedChanges(watches []*watch, onChange job.OnChange) []finding.Finding {
	var findings []finding.Finding
	for _, w := range watches {
		if w.onChange != onChange || w.changes.rows == 0 {
			continue
		}
		findings = append(findings, finding.Finding{
			Kind:     finding.WatchedChange,
			Column:   w.name,
			Message:  fmt.Sprintf("column %s changes in %s, and has on_change: %s", text.Quote(w.name), text.Count(w.changes.rows, "row"), onChange),
			Rows:     w.changes.rows,
			Examples: w.changes.examples(),
		})
	}
	return findings
}
