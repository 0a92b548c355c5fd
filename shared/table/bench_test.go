package table_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"sluice/shared/table"
)

// suppliers returns a CSV file of ten columns and about 110 bytes a row.
func suppliers(rows int, mark, date string) string {
	random := rand.New(rand.NewPCG(1, 2))
	cities := []string{"Prague", "Oslo", "New York", "São Paulo", "Bonn"}
	var text strings.Builder
	text.WriteString("id;name;street;city;zip;email;since;limit;orders;active\n")
	for i := range rows {
		fmt.Fprintf(&text, "S%07d;Supplier %x;%d Main Street;%s;%05d;ap%d@example.com;%s;%d%s%02d;%d;%t\n",
			i, random.Uint32(), random.IntN(900), cities[random.IntN(len(cities))], random.IntN(99999), random.IntN(1e6),
			time.Unix(random.Int64N(2e9), 0).UTC().Format(date), random.IntN(1e5), mark, random.IntN(100), random.IntN(500), random.IntN(2) == 0)
	}
	return text.String()
}

// BenchmarkMillionRows times Read and one run through Rows.
func BenchmarkMillionRows(b *testing.B) {
	for _, c := range []struct {
		name, mark, date string
		profile          bool
	}{
		{"ISO", ".", time.DateOnly, false},
		{"profiled", ".", time.DateOnly, true},
		{"German", ",", "02.01.2006", false},
	} {
		b.Run(c.name, func(b *testing.B) {
			text := suppliers(1_000_000, c.mark, c.date)
			file, method, err := example{text: text, set: []string{"id_keys=id"}}.open(b)
			if err != nil {
				b.Fatal(err)
			}
			sheets, _ := file.Sheets()
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				read, err := table.Read(b.Context(), sheets, table.Options{Shape: method.Shape, Profile: c.profile})
				if err != nil || len(read.Warnings) > 0 {
					b.Fatal(err, read)
				}
				eachRow(b, read, func(row *table.Row) {
					if row.Disposition != table.Record {
						b.Fatal(row.Reason)
					}
				})
				read.Close()
			}
		})
	}
}
