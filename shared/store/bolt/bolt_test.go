package bolt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"sluice/internal/storetest"
	"sluice/shared/record"
	"sluice/shared/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t testing.TB, dir string) (store.Store, io.Closer) {
	t.Helper()
	s, closer, err := Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, closer.Close()) })
	return s, closer
}

func TestContract(t *testing.T) {
	s, _ := opened(t, t.TempDir())
	storetest.Run(t, storetest.Subject{Store: s, NoIndexes: true}, "external keys", "binary keys", "patch", "wide update", "wide delete")
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		s, closer := opened(b, b.TempDir())
		storetest.Load(b, s, 1_000_000)
		must(b, closer.Close())
	}
}

// testdata/format1 was left by a process that died with changes in its journal. It must never be made again.
func TestFormat1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	s, _ := opened(t, dir)
	table := storetest.Create(t, s, "suppliers")
	want := storetest.Rows{"1": storetest.Item("name", "Müller AG", "limit", "2500.5"), "3": storetest.Item("name", "Novák")}
	got := storetest.Scan(t, table)
	if !maps.Equal(got, want) {
		t.Errorf("rows: %q", got)
	}
	keys := table.Info().IndexKeys
	if len(keys) != 1 || keys[0] != (store.Attribute{Name: "name", Kind: record.String}) {
		t.Errorf("indexes: %v", keys)
	}
	entry, err := s.Entries.Get(t.Context(), "samples", "first")
	if err != nil || entry.Version != "v1" || string(entry.Body) != `{"n":1}` {
		t.Errorf("entry: %+v, %v", entry, err)
	}
	blob := storetest.ReadBlob(t, s.Blobs, "catalogs/suppliers", 0, -1)
	if blob != "{}" {
		t.Errorf("blob: %q", blob)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	s, closer := opened(t, dir)
	must(t, s.Entries.(entries).db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) }))
	must(t, closer.Close())
	for range 2 { // the refusal releases the lock
		if _, _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "format 2 is from a newer Sluice") {
			t.Fatalf("got %v", err)
		}
	}
}

func TestOpenWaitsForTheLock(t *testing.T) {
	dir := t.TempDir()
	_, holder := opened(t, dir)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, _, err := Open(ctx, dir); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "another Sluice process") {
		t.Fatalf("got %v", err)
	}
	time.AfterFunc(300*time.Millisecond, func() { _ = holder.Close() })
	opened(t, dir)
}

func TestExpiry(t *testing.T) {
	const day = 24 * time.Hour
	dir := filepath.Join(t.TempDir(), "store")
	s, closer := opened(t, dir)
	cases := []struct {
		name             string
		age              time.Duration
		retired, expires bool
	}{
		{"plans/a/old", 91 * day, true, true}, {"plans/a/recent", 89 * day, true, false}, {"plans/b/unfinished", 999 * day, false, false},
		{"files/a/old", 401 * day, false, true}, {"files/b/recent", 399 * day, false, false},
		{"catalogs/a", 999 * day, false, false}, {"content/a", 999 * day, false, false},
	}
	age := func(path string, age time.Duration) { must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age))) }
	for _, c := range cases {
		storetest.PutBlob(t, s.Blobs, c.name, "content")
		path := filepath.Join(dir, blobsFolder, c.name)
		age(path, c.age)
		if c.retired {
			must(t, s.Blobs.MarkForExpiry(t.Context(), c.name))
			age(path+retiredSuffix, c.age)
		}
	}
	must(t, closer.Close())
	partial := filepath.Join(dir, blobsFolder, partialPrefix+"1")
	must(t, os.WriteFile(partial, nil, 0o600))

	opened(t, dir)
	gone := map[string]bool{"files/a": true, "plans/a/old" + retiredSuffix: true, filepath.Base(partial): true}
	for _, c := range cases {
		gone[c.name] = c.expires
	}
	for name, want := range gone {
		if _, err := os.Stat(filepath.Join(dir, blobsFolder, name)); errors.Is(err, fs.ErrNotExist) != want {
			t.Errorf("%s: want gone %v, got %v", name, want, err)
		}
	}
}

func TestFilesArePrivateAndStayInside(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s, _ := opened(t, dir)
	storetest.PutBlob(t, s.Blobs, "plans/a/b", "plan")
	must(t, s.Blobs.MarkForExpiry(t.Context(), "plans/a/b"))
	if _, err := s.Blobs.Open(t.Context(), "../"+databaseFile, 0, -1); err == nil {
		t.Error("a blob's name led out of its folder")
	}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

// Large items make a merge take several transactions, and a failing context cuts it short between them.
func TestAMergeCutShortIsDoneAgain(t *testing.T) {
	dir := t.TempDir()
	s, closer := opened(t, dir)
	tbl, want := storetest.Create(t, s, "t"), storetest.Rows{}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 150 {
		change := store.Change{Op: store.Delete, Key: fmt.Sprint(random.IntN(40))}
		delete(want, change.Key)
		if random.IntN(4) > 0 {
			change.Op, change.After = store.Insert, storetest.Item("n", fmt.Sprint(i), "text", strings.Repeat("x", 200_000))
			want[change.Key] = change.After
		}
		_, err := tbl.Write(t.Context(), []store.Change{change})
		must(t, err)
	}
	if err := tbl.(table).mergeJournal(&endsAfter{Context: t.Context(), looks: 2}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the merge was not cut short: %v", err)
	}
	must(t, closer.Close())

	s, _ = opened(t, dir)
	tbl = storetest.Create(t, s, "t")
	size := 0
	for key, item := range want {
		size += tbl.Info().Size(store.Row{Key: key, Item: item})
	}
	info := tbl.Info()
	if !maps.Equal(storetest.Scan(t, tbl), want) || info.Rows != int64(len(want)) || info.Bytes != int64(size) {
		t.Errorf("the rows differ, or %d rows of %d bytes are not %d of %d", info.Rows, info.Bytes, len(want), size)
	}
}

type endsAfter struct {
	context.Context
	looks int
}

func (e *endsAfter) Err() error {
	e.looks--
	if e.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestConfirmedWritesSurviveAKill(t *testing.T) {
	const variable = "SLUICE_TEST_WRITE_UNTIL_KILLED"
	dir := os.Getenv(variable)
	if dir != "" {
		writeUntilKilled(t, dir)
	}
	dir = t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+dir)
	output, err := writer.StdoutPipe()
	must(t, errors.Join(err, writer.Start()))
	var confirmed []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		confirmed = append(confirmed, lines.Text())
		if len(confirmed) == 500 {
			must(t, writer.Process.Kill())
		}
	}
	err = writer.Wait()
	if len(confirmed) < 500 {
		t.Fatalf("the writer ended early (%v): %q", err, confirmed)
	}
	s, _ := opened(t, dir)
	rows := storetest.Scan(t, storetest.Create(t, s, "t"))
	for _, key := range confirmed {
		if rows[key] != storetest.Item("key", key) {
			t.Errorf("key %s is lost", key)
		}
	}
}

func writeUntilKilled(t *testing.T, dir string) {
	s, _ := opened(t, dir)
	table := storetest.Create(t, s, "t")
	for writer := range 16 {
		go func() {
			for i := 0; ; i++ {
				key := fmt.Sprint(writer, "/", i)
				if _, err := table.Write(t.Context(), []store.Change{{Op: store.Insert, Key: key, After: storetest.Item("key", key)}}); err != nil {
					panic(err)
				}
				fmt.Println(key)
			}
		}()
	}
	for {
		time.Sleep(10 * time.Millisecond)
		storetest.Get(t, table, "any") // so that the kill may meet a merge
	}
}
