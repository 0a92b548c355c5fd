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

// limitedFunction is a function that has a gigabyte of memory and polls an SFTP server.
type limitedFunction struct {
	*testbed
	outbox, temp string
}

func newLimitedFunction(b *testing.B) limitedFunction {
	c := limitedFunction{testbed: newTestbed(b), temp: b.TempDir()}
	c.outbox = c.putSFTPJob("replace_method").Root
	c.env = append(c.env, "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=1024", "TMPDIR="+c.temp)
	// The emulator would hold the large copies and plans in memory. Nothing here reads them back.
	c.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !r.URL.Query().Has("uploadId") {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("ETag", `"dropped"`)
		if r.Method == http.MethodPost {
			fmt.Fprint(w, "<CompleteMultipartUploadResult/>")
		}
	})
	return c
}

// pollFile makes the one run of a file, and reports what it took.
func (c limitedFunction) pollFile(what, file string) (run ledger.Summary, tempMB int64) {
	link := filepath.Join(c.outbox, filepath.Base(file))
	must(c.B, os.Link(file, link))
	must(c.B, os.Chtimes(link, time.Now(), time.Now()))
	defer os.Remove(link)

	done, peak := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for {
			select {
			case <-done:
				peak <- most >> 20
				return
			case <-time.After(100 * time.Millisecond):
				most = max(most, sizeOf(c.temp))
			}
		}
	}()
	m, runs := c.invoke("poll", `{"job": "feed"}`)
	close(done)
	tempMB = <-peak
	if len(runs) != 1 || sizeOf(c.temp) > 0 {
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
	in := input{shape: shape{name: "largest", columns: append([]column{{name: "notes", value: words(alphabet, 12)}}, suppliers.columns...)}, rows: run.Function.Limits.Rows}
	c := newLimitedFunction(b)
	for _, step := range []struct {
		what string
		in   input
	}{{what: "first load", in: in}, {what: "every row changed", in: in.delta(in.rows)}} {
		file := step.in.file(b, "csv")
		run, tempMB := c.pollFile(fmt.Sprintf("10 million rows in %d MB: %s", sizeOf(file)>>20, step.what), file)
		c.check(run, in.rows)
		report(b, "temporary storage", comparison{got: float64(tempMB), target: 10240, unit: " MB", atMost: true})
	}
}

func BenchmarkRefusals(b *testing.B) {
	c := newLimitedFunction(b)
	repeat := func(w io.Writer, pattern string, times int) {
		for i := range times {
			fmt.Fprintf(w, pattern, i)
		}
	}
	for _, excess := range []struct {
		what, name, message string
		write               func(io.Writer)
	}{
		{what: "too many rows", name: "rows.csv.gz", message: "rows", write: func(w io.Writer) {
			fmt.Fprint(w, "id,v\n")
			repeat(w, "%d,x\n", 2*run.Function.Limits.Rows)
		}},
		{what: "3 GB unpacked", name: "bytes.csv.gz", message: "limit", write: func(w io.Writer) {
			fmt.Fprint(w, "id,v\n")
			repeat(w, "%d,"+strings.Repeat("x", 1<<10)+"\n", 3<<20)
		}},
		{what: "a million columns", name: "columns.csv.gz", message: "columns", write: func(w io.Writer) {
			fmt.Fprint(w, "id")
			repeat(w, ",%.0x", million)
			fmt.Fprint(w, "\n1\n")
		}},
		{what: "a million levels of nesting", name: "levels.json.gz", message: "nest", write: func(w io.Writer) {
			fmt.Fprint(w, `[{"id": 1, "v": `)
			repeat(w, `{"%d":`, million)
		}},
		{what: "a row of 1 GB", name: "row.csv.gz", message: "4 MB", write: func(w io.Writer) {
			fmt.Fprint(w, "id,v\n1,")
			repeat(w, "%d"+strings.Repeat("x", 1<<10), 1<<20)
		}},
	} {
		file, err := os.Create(filepath.Join(b.TempDir(), excess.name))
		must(b, err)
		packer := gzip.NewWriter(file)
		out := bufio.NewWriter(packer)
		excess.write(out)
		for _, end := range []func() error{out.Flush, packer.Close, file.Close} {
			must(b, end())
		}
		run, _ := c.pollFile("refusing "+excess.what, file.Name())
		if run.Status != ledger.Failed || !strings.Contains(run.Error, excess.message) {
			b.Errorf("%s: got %+v", excess.what, run)
		}
	}
}
