// Package sourcetest holds every source.Source to the same contract.
package sourcetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/shared/source"
)

// Run tests the sources that open returns, each on an empty storage of its own.
func Run(t *testing.T, open func(*testing.T) (source.Source, Storage)) {
	for _, c := range []struct {
		name string
		test func(*testing.T, source.Source, Storage)
	}{
		{"patterns", patterns},
		{"missing folder", missingFolder},
		{"long listing", longListing},
		{"sizes", sizes},
		{"odd names", oddNames},
		{"another version is left alone", anotherVersion},
		{"a file that is gone", goneFile},
		{"move never overwrites", moveNeverOverwrites},
		{"ended context", endedContext},
	} {
		t.Run(c.name, func(t *testing.T) {
			from, storage := open(t)
			c.test(t, from, storage)
			Must(t, from.Close())
		})
	}
}

func patterns(t *testing.T, from source.Source, storage Storage) {
	files := Files{}
	for _, path := range []string{"top.csv", "in/a.csv", "in/b.txt", "in/eu/c.csv", "in/eu/old/d.csv", "in/us/e.csv", "inbox/f.csv", "in[1]/g.csv"} {
		files[path] = path
		storage.Put(t, path, path)
	}
	for pattern, want := range map[string]string{
		"":            "top.csv",
		".":           "top.csv",
		"in":          "in/a.csv in/b.txt",
		"./in//":      "in/a.csv in/b.txt",
		"in/eu":       "in/eu/c.csv",
		"in[1]":       "in[1]/g.csv",
		"in[1]/*":     "in[1]/g.csv",
		"in/*.csv":    "in/a.csv",
		"in/*":        "in/a.csv in/b.txt in/eu/c.csv in/us/e.csv",
		"in/*/*.csv":  "in/eu/c.csv in/us/e.csv",
		"in/e*/old":   "in/eu/old/d.csv",
		"in*/f.csv":   "inbox/f.csv",
		"in/**":       "in/a.csv in/b.txt in/eu/c.csv in/eu/old/d.csv in/us/e.csv",
		"in/**/*.csv": "in/a.csv in/eu/c.csv in/eu/old/d.csv in/us/e.csv",
		"**/old":      "in/eu/old/d.csv",
	} {
		WantListed(t, from, pattern, strings.Fields(want)...)
	}
	WantListed(t, from, "in/*.xml")
	WantFiles(t, storage, files)
}

func missingFolder(t *testing.T, from source.Source, storage Storage) {
	_, hasFolders := storage.(Folder)
	for _, pattern := range []string{"nowhere", "nowhere/**"} {
		files, err := from.List(t.Context(), pattern)
		if len(files) > 0 || hasFolders && !errors.Is(err, source.ErrNoFolder) || !hasFolders && err != nil {
			t.Errorf("List(%q) = %v, %v", pattern, files, err)
		}
	}
}

func longListing(t *testing.T, from source.Source, storage Storage) {
	const pastOnePage = 1010
	var want []string
	for i := range pastOnePage {
		want = append(want, fmt.Sprintf("in/a+b %d.csv", i))
		storage.Put(t, want[i], "")
	}
	WantListed(t, from, "in", want...)
}

func sizes(t *testing.T, from source.Source, storage Storage) {
	for _, size := range []int{0, 1, 32<<10 - 1, 32 << 10, 32<<10 + 1, 3<<20 + 7} {
		storage.Put(t, "in/a.csv", Noise(size))
		file := Only(t, from, "in")
		if file.Size != int64(size) || file.Modified.Year() < 2024 {
			t.Errorf("a file of %d bytes is listed as %+v", size, file)
		}
		again := Only(t, from, "in")
		if again != file {
			t.Errorf("listed as %+v and then as %+v", file, again)
		}
		WantContent(t, from, file, Noise(size))
	}
}

func oddNames(t *testing.T, from source.Source, storage Storage) {
	names := []string{"März a+b.csv", "100%20 & more.csv", "a#b=c;d'e.csv", "[1]{2}.csv", ".hidden", "no extension", "仕入先.xlsx", "a.csv.part"}
	_, hasFolders := storage.(Folder)
	if hasFolders {
		names = append(names, "M\xe4rz.csv") // Latin-1, which no key on S3 can be
	}
	for _, name := range names {
		storage.Put(t, "é +/"+name, name)
		file := Only(t, from, "é +")
		if file.Path != "é +/"+name {
			t.Fatalf("%q is listed as %q", name, file.Path)
		}
		WantContent(t, from, file, name)
		Must(t, from.Move(t.Context(), file, "done/ü +/"))
		WantFiles(t, storage, Files{"done/ü +/" + name: name})
		Must(t, from.Delete(t.Context(), Only(t, from, "done/**")))
		WantFiles(t, storage, nil)
	}
}

func anotherVersion(t *testing.T, from source.Source, storage Storage) {
	for _, newer := range []string{"new", "longer", ""} {
		storage.Put(t, "in/a.csv", "old")
		old := Only(t, from, "in")
		storage.Put(t, "in/a.csv", newer)
		_, fetchErr := Read(t, from, old)
		for i, err := range []error{fetchErr, from.Delete(t.Context(), old), from.Move(t.Context(), old, "done")} {
			if !errors.Is(err, source.ErrChanged) || !strings.Contains(err.Error(), "listed: "+old.Version+"; found: ") {
				t.Errorf("call %d after a change to %q: %v; want ErrChanged with both versions", i, newer, err)
			}
		}
		WantFiles(t, storage, Files{"in/a.csv": newer})
		WantContent(t, from, Only(t, from, "in"), newer)
	}
}

func goneFile(t *testing.T, from source.Source, storage Storage) {
	storage.Put(t, "in/a.csv", "a")
	file := Only(t, from, "in")
	Must(t, from.Move(t.Context(), file, "done"))
	if _, err := Read(t, from, file); !errors.Is(err, source.ErrChanged) {
		t.Errorf("Fetch: %v; want ErrChanged", err)
	}
	Must(t, from.Move(t.Context(), file, "done"))
	Must(t, from.Delete(t.Context(), file))
	WantFiles(t, storage, Files{"done/a.csv": "a"})
}

func moveNeverOverwrites(t *testing.T, from source.Source, storage Storage) {
	storage.Put(t, "in/a.csv.gz", "moved")
	file := Only(t, from, "in")
	names, want := slices.Collect(file.Names), Files{}
	for _, name := range names[:2] {
		want["done/"+name] = "earlier"
		storage.Put(t, "done/"+name, "earlier")
	}
	Must(t, from.Move(t.Context(), file, "done"))
	want["done/"+names[2]] = "moved"
	WantFiles(t, storage, want)
}

func endedContext(t *testing.T, from source.Source, storage Storage) {
	storage.Put(t, "in/a.csv", "a")
	file := Only(t, from, "in")
	into, err := os.Create(filepath.Join(t.TempDir(), "copy"))
	Must(t, err)
	defer into.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, listErr := from.List(ctx, "in")
	for i, err := range []error{listErr, from.Fetch(ctx, file, into), from.Delete(ctx, file), from.Move(ctx, file, "done")} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d: %v; want context.Canceled", i, err)
		}
	}
	WantFiles(t, storage, Files{"in/a.csv": "a"})
	WantContent(t, from, file, "a")
}
