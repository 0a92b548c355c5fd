//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice/internal/dynamosim"
	"sluice/internal/sftptest"
	"sluice/shared/ledger"
	"sluice/shared/source/sftp"
	"sluice/shared/store/dynamo"
)

const million = 1_000_000

var replace = []string{"--key", "id", "--action", "replace"}

func eachSize(b *testing.B, run func(*testbed, input), sizes ...int) {
	for _, rows := range sizes {
		b.Run(fmt.Sprint(rows), func(b *testing.B) { run(newTestbed(b), input{shape: suppliers, rows: rows}) })
	}
}

// median takes turns between the candidates, so that a slow spell of the machine hits them alike.
func median(candidates ...func() measurement) []measurement { return medianOf(3, candidates...) }

func medianOf(rounds int, candidates ...func() measurement) (medians []measurement) {
	taken := make([][]measurement, len(candidates))
	for range rounds {
		for i, candidate := range candidates {
			taken[i] = append(taken[i], candidate())
		}
	}
	for _, all := range taken {
		slices.SortFunc(all, func(a, b measurement) int { return int(1e6 * (a.seconds - b.seconds)) })
		medians = append(medians, all[rounds/2])
	}
	return medians
}

func BenchmarkRefresh(b *testing.B) {
	eachSize(b, func(b *testbed, in input) {
		b.load(in.file(b.B, "csv"), in.rows, replace...)
		tomorrow := in.changed().file(b.B, "csv")
		b.sim.SetLimits(newTable)
		used := b.meter()
		ours := b.load(tomorrow, in.rows/100, replace...)
		data, control := used()
		plain, rewritten := b.runPlainLoader(in.changed())
		report(b.B, "1% changed, at a new table's capacity: Sluice", ours)
		report(b.B, "the plain loader", plain)
		report(b.B, "faster by", comparison{got: plain.seconds / ours.seconds, target: map[int]float64{million: 25, 100_000: 15}[in.rows], unit: "x"})
		report(b.B, fmt.Sprintf("cheaper by, with %.0f read and %.0f ledger write units", data.ReadUnits+control.ReadUnits, control.WriteUnits),
			comparison{got: dollars(rewritten) / dollars(data, control), target: 50, unit: "x"})
		report(b.B, "write units for each changed row", comparison{got: data.WriteUnits / float64(in.rows/100), target: 1, atMost: true})
	}, 100_000, million)
}

func BenchmarkFirstLoadAtCapacity(b *testing.B) {
	eachSize(b, func(b *testbed, in input) {
		file := in.file(b.B, "csv")
		b.sim.SetLimits(newTable)
		ours := b.load(file, in.rows, replace...)
		report(b.B, "Sluice", ours)
		report(b.B, "share of the cap, from start to end", comparison{got: 100 * float64(in.rows) / ours.seconds / float64(newTable.WriteCapacity), target: 95, unit: "%"})
	}, million)
}

// onNewStack does the work on a stack of its own, which is gone before the next.
func onNewStack(b *testing.B, work func(*testbed) measurement) func() measurement {
	return func() (m measurement) {
		b.Run("once", func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			m = work(newTestbed(b))
		})
		if m.seconds == 0 { // it failed, or -bench left it out
			b.SkipNow()
		}
		return m
	}
}

func BenchmarkFirstLoad(b *testing.B) {
	for _, c := range []struct {
		in     input
		target float64
	}{
		{in: input{shape: suppliers, rows: 400_000}, target: 1},
		{in: input{shape: suppliers, rows: million}, target: 1},
		{in: input{shape: suppliers.widened(200), rows: 50_000}, target: 1},
		{in: input{shape: longTexts, rows: 50_000}, target: 0.6},
	} {
		in := c.in
		b.Run(fmt.Sprint(in.name, "-", in.rows), func(b *testing.B) {
			took := median(
				onNewStack(b, func(b *testbed) measurement { return b.load(in.file(b.B, "csv"), in.rows, replace...) }),
				onNewStack(b, func(b *testbed) measurement {
					m, _ := b.runPlainLoader(in)
					return m
				}),
			)
			report(b, fmt.Sprintf("%d rows of %s, no cap: Sluice", in.rows, in.name), took[0])
			report(b, "the plain loader", took[1])
			report(b, "faster by", comparison{got: took[1].seconds / took[0].seconds, target: c.target, unit: "x"})
		})
	}
}

func BenchmarkWorkbook(b *testing.B) {
	tb := embedded(b)
	in := input{shape: suppliers, rows: 200_000}
	book := in.file(b, "xlsx")
	took := median(func() measurement { return tb.run("sluice", "read", book) }, func() measurement { return tb.run("baseline", "rows", book) })
	if took[0].lines != in.rows || strings.TrimSpace(string(took[1].last)) != fmt.Sprint(10*(in.rows+1)) {
		b.Fatalf("read %d rows, and excelize %s cells", took[0].lines, took[1].last)
	}
	report(b, "2 million cells: sluice read", took[0])
	report(b, "excelize's iterator", took[1])
	report(b, "faster by", comparison{got: took[1].seconds / took[0].seconds, target: 6.5, unit: "x"})
}

func BenchmarkDelta(b *testing.B) {
	eachSize(b, func(b *testbed, in input) {
		b.load(in.file(b.B, "csv"), in.rows, replace...)
		used, scans := b.meter(), b.scans.Load()
		ours := b.load(in.delta(100).file(b.B, "csv"), 100)
		data, _ := used()
		report(b.B, fmt.Sprintf("100 rows, for %.0f read and %.0f write units", data.ReadUnits, data.WriteUnits), ours)
		report(b.B, "scans", comparison{got: float64(b.scans.Load() - scans), atMost: true})
	}, 100_000, million)
}

func BenchmarkIdlePoll(b *testing.B) {
	const files = 50_000
	tb := newTestbed(b)
	tb.addHandledFiles(tb.putSFTPJob("update_method"), files)
	for _, what := range []string{"the first poll to find nothing new among 50,000 files", "each later one"} {
		calls := tb.calls.Load()
		m, runs := tb.invoke("poll", `{"job": "feed"}`)
		if len(runs) > 0 {
			b.Fatalf("got the runs %+v", runs)
		}
		report(b, what, m)
		report(b, "calls to the ledger", comparison{got: float64(tb.calls.Load() - calls), target: files / 1000, atMost: true})
	}
}

// addHandledFiles fills the folder with empty files that the job has had. Importing each would take most of an hour.
func (b *testbed) addHandledFiles(server *sftptest.Server, files int) {
	for i := range files {
		path := filepath.Join(server.Root, fmt.Sprintf("delta-%05d.csv", i))
		must(b.B, os.WriteFile(path, nil, 0o600))
	}
	b.sim.SetLimits(dynamosim.Limits{})
	defer b.sim.SetLimits(uncapped)
	source, err := sftp.Dial(b.Context(), server.Credentials, server.Secrets)
	must(b.B, err)
	defer source.Close()
	listed, err := source.List(b.Context(), "")
	must(b.B, err)
	records := ledger.New(dynamo.New(b.aws.Config, b.stack, "").Entries)
	for _, file := range listed {
		done := ledger.File{}.Next(file.Path, file.Version, file.Modified, time.Now())
		done.Outcomes = []ledger.Outcome{{MethodID: "d#update_method#1", Dataset: "d", Number: 1, Status: ledger.Succeeded}}
		_, err := records.PutFile(b.Context(), "feed", ledger.File{}, done)
		must(b.B, err)
	}
}

func BenchmarkScale(b *testing.B) {
	measure := func(in input) (first, refresh measurement) {
		b.Run(fmt.Sprint(in.rows, "x", len(in.columns)+1), func(b *testing.B) {
			tb := newTestbed(b)
			tb.putJob("", "replace_method: {path: in, id_keys: [id]}")
			first = tb.poll(in.file(b, "csv"), in.rows)
			refresh = tb.poll(in.changed().file(b, "csv"), in.rows/100)
			report(b, "in the function: first load", first)
			report(b, "refresh", refresh)
			limit := map[int]float64{million: 256, 10 * million: 512}[in.rows]
			if limit > 0 {
				report(b, "peak memory", comparison{got: float64(max(first.peakMB, refresh.peakMB)), target: limit, unit: " MB", atMost: true})
			}
		})
		return first, refresh
	}
	for _, pair := range []struct {
		what         string
		small, large input
	}{
		{what: "rows", small: input{shape: suppliers, rows: million}, large: input{shape: suppliers, rows: 10 * million}},
		{what: "columns", small: input{shape: suppliers, rows: 200_000}, large: input{shape: suppliers.widened(100), rows: 200_000}},
	} {
		smallFirst, smallRefresh := measure(pair.small)
		largeFirst, largeRefresh := measure(pair.large)
		if smallFirst.seconds > 0 && largeFirst.seconds > 0 {
			report(b, "ten times the "+pair.what+": first load", comparison{got: largeFirst.seconds / smallFirst.seconds, target: 12, unit: "x", atMost: true})
			report(b, "refresh", comparison{got: largeRefresh.seconds / smallRefresh.seconds, target: 12, unit: "x", atMost: true})
		}
	}
}
