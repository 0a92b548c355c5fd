//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// These have no targets. They are there to show the worst gap.

func BenchmarkFormats(b *testing.B) {
	for _, extension := range []string{"csv", "csv.gz", "zip", "xlsx", "json", "jsonl", "xml"} {
		b.Run(extension, func(b *testing.B) {
			tb := newTestbed(b)
			in := input{shape: suppliers, rows: 200_000}
			report(b, "read 100 rows", tb.run("sluice", "read", input{shape: suppliers, rows: 100}.file(b, extension)))
			report(b, "read 200,000 rows", tb.run("sluice", "read", in.file(b, extension), "--key", "id"))
			report(b, "first load", tb.load(in.file(b, extension), in.rows, replace...))
		})
	}
}

func BenchmarkShapes(b *testing.B) {
	for _, in := range []input{
		{shape: suppliers.widened(200), rows: 50_000},
		{shape: longTexts, rows: 50_000},
		{shape: shape{name: "100-KB-items", columns: []column{{name: "text", value: words(latin, 14_000)}}}, rows: 2_000},
		{shape: shape{name: "non-Latin", columns: []column{{name: "名前", value: words("東京大阪商事工業物産電機", 2)}, {name: "адрес", value: words("абвгдежзиклмнопрстуя", 6)}}}, rows: 500_000},
		{shape: shape{name: "no-key", columns: suppliers.columns}, rows: 500_000},
	} {
		b.Run(in.name, func(b *testing.B) {
			tb := newTestbed(b)
			flags := replace
			changes := in.rows / 100
			if in.name == "no-key" {
				flags = nil
				changes *= 2
			}
			plain, _ := tb.runPlainLoader(in)
			report(b, fmt.Sprint(in.rows, " rows: the plain loader"), plain)
			report(b, "first load", tb.load(in.file(b, "csv"), in.rows, flags...))
			report(b, "refresh", tb.load(in.changed().file(b, "csv"), changes, flags...))
		})
	}
}

func BenchmarkCommands(b *testing.B) {
	for name, start := range map[string]func(*testing.B) *testbed{"stack": newTestbed, "embedded": embedded} {
		for _, rows := range []int{1000, million} {
			b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
				tb := start(b)
				in := input{shape: suppliers, rows: rows}
				changed, delta := rows/100, in.delta(rows/100).file(b, "csv")
				report(b, "first load", tb.load(in.file(b, "csv"), rows, replace...))
				report(b, "replace, 1% changed", tb.load(in.changed().file(b, "csv"), changed, replace...))
				report(b, "show", tb.sluice("show", "d-2", "--json"))
				report(b, "rollback", tb.sluice("rollback", "d"))
				report(b, "update of 1%", tb.load(delta, changed, "--action", "update"))
				report(b, "delete of 1%", tb.load(delta, changed, "--action", "delete"))
				report(b, "insert of 1%", tb.load(delta, changed, "--action", "insert"))
				report(b, "upsert of all rows, 1% changed", tb.load(in.changed().changed().file(b, "csv"), changed))
				report(b, "get", tb.sluice("get", "d", "S00000007"))
				report(b, "find by a scan", tb.sluice("find", "d", "city=Lyon", "terms=7"))
				for _, format := range []string{"jsonl", "csv", "xlsx"} {
					report(b, "export as "+format, tb.sluice("export", "d", "-o", filepath.Join(b.TempDir(), "d."+format)))
				}
				for _, command := range [][]string{{"describe", "d"}, {"datasets"}, {"runs"}, {"report"}} {
					report(b, command[0], tb.sluice(command...))
				}
			})
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	tb := newTestbed(b)
	in := input{shape: suppliers, rows: 100}
	tb.putJob("", "update_method: {path: in, id_keys: [id]}")
	report(b, "poll: cold start and a first file of 100 rows", tb.poll(in.file(b, "csv"), in.rows))

	file := in.delta(100).file(b, "xlsx")
	tb.upload(file)
	m, runs := tb.invoke("upload", fmt.Sprintf(`{"detail-type": "Object Created", "source": "aws.s3", "detail": {"bucket": {"name": "%s-inbox"}, "object": {"key": "in/%s"}}}`, tb.stack, filepath.Base(file)))
	tb.check(runs[0], in.rows)
	report(b, "upload: cold start and a workbook of 100 changes", m)

	for _, what := range []string{"schedule: cold start and the job's first tick", "schedule: cold start and an idle tick"} {
		used := tb.meter()
		m, _ = tb.invoke("schedule", fmt.Sprintf(`{"time": %q}`, time.Now().Format(time.RFC3339)))
		_, control := used()
		report(b, fmt.Sprintf("%s, %.0f read units", what, control.ReadUnits), m)
	}
}
