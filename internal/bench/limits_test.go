//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"sluice/internal/awstest"
	"sluice/shared/ledger"
	"sluice/shared/run"
)

// capped is a function that has a gigabyte of memory and polls an SFTP server.
type capped struct {
	*bed
	outbox, temp string
}

func newCapped(b *testing.B) capped {
	c := capped{bed: newBed(b), temp: b.TempDir()}
	c.outbox = c.putSFTPJob("replace_method").Root
	c.env = append(c.env, "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=1024", "TMPDIR="+c.temp)
	// The emulator would hold the large copies and plans in memory. Nothing here reads them back.
	c.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !r.URL.Query().Has("uploadId") {
			next.ServeHTTP(w, r)
		} else if w.Header().Set("ETag", `"dropped"`); r.Method == http.MethodPost {
			fmt.Fprint(w, "<CompleteMultipartUploadResult/>")
		}
	})
	return c
}

// take makes the one run of a file, and reports what it took.
func (c capped) take(what, file string) (run ledger.Summary, tempMB int64) {
	link := filepath.Join(c.outbox, filepath.Base(file))
	must(c.B, os.Link(file, link))
	must(c.B, os.Chtimes(link, time.Now(), time.Now()))
	defer os.Remove(link)

	done, peak := make(chan struct{}), make(chan int64)
	go func() {
		for most := int64(0); ; most = max(most, sizeOf(c.temp)) {
			select {
			case <-done:
				peak <- most >> 20
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	m, runs := c.invoke("poll", `{"job": "feed"}`)
	close(done)
	if tempMB = <-peak; len(runs) != 1 || sizeOf(c.temp) > 0 {
		c.Fatalf("got the runs %+v, and %d bytes of temporary files were left", runs, sizeOf(c.temp))
	}
	report(c.B, what, m)
	return runs[0], tempMB
}

func sizeOf(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() { // files come and go meanwhile
			size += info.Size()
		}
		return nil
	})
	return size
}

func BenchmarkLargestFile(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(25)) // the simulator holds the whole table
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	in := input{shape: shape{"largest", append([]column{{"notes", false, words(alphabet, 12)}}, suppliers.columns...)}, rows: run.Function.Limits.Rows}
	c := newCapped(b)
	for _, step := range []struct {
		what string
		in   input
	}{{"first load", in}, {"every row changed", in.delta(in.rows)}} {
		file := step.in.file(b, "csv")
		run, tempMB := c.take(fmt.Sprintf("10 million rows in %d MB: %s", sizeOf(file)>>20, step.what), file)
		c.check(run, in.rows)
		report(b, "temporary storage", against{got: float64(tempMB), target: 10240, unit: " MB", most: true})
	}
}

func BenchmarkRefusals(b *testing.B) {
	c := newCapped(b)
	repeat := func(w io.Writer, pattern string, times int) {
		for i := range times {
			fmt.Fprintf(w, pattern, i)
		}
	}
	for _, excess := range []struct {
		what, name, says string
		write            func(io.Writer)
	}{
		{"too many rows", "rows.csv.gz", "rows", func(w io.Writer) { fmt.Fprint(w, "id,v\n"); repeat(w, "%d,x\n", 2*run.Function.Limits.Rows) }},
		{"3 GB unpacked", "bytes.csv.gz", "limit", func(w io.Writer) { fmt.Fprint(w, "id,v\n"); repeat(w, "%d,"+strings.Repeat("x", 1<<10)+"\n", 3<<20) }},
		{"a million columns", "columns.csv.gz", "columns", func(w io.Writer) { fmt.Fprint(w, "id"); repeat(w, ",%.0x", million); fmt.Fprint(w, "\n1\n") }},
		{"a million levels of nesting", "levels.json.gz", "nest", func(w io.Writer) { fmt.Fprint(w, `[{"id": 1, "v": `); repeat(w, `{"%d":`, million) }},
		{"a row of 1 GB", "row.csv.gz", "4 MB", func(w io.Writer) { fmt.Fprint(w, "id,v\n1,"); repeat(w, "%d"+strings.Repeat("x", 1<<10), 1<<20) }},
	} {
		file, err := os.Create(filepath.Join(b.TempDir(), excess.name))
		must(b, err)
		packer := gzip.NewWriter(file)
		out := bufio.NewWriter(packer)
		excess.write(out)
		for _, end := range []func() error{out.Flush, packer.Close, file.Close} {
			must(b, end())
		}
		if run, _ := c.take("refusing "+excess.what, file.Name()); run.Status != ledger.Failed || !strings.Contains(run.Error, excess.says) {
			b.Errorf("%s: got %+v", excess.what, run)
		}
	}
}
