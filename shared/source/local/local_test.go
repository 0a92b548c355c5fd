package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice/internal/sourcetest"
	"sluice/shared/source"
	"sluice/shared/source/local"
)

func TestContract(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) (source.Source, sourcetest.Storage) {
		root := t.TempDir()
		return local.New(root), sourcetest.Folder(root)
	})
}

func TestPathsOutsideTheRoot(t *testing.T) {
	top := filepath.ToSlash(t.TempDir())
	folder := sourcetest.Folder(top)
	folder.Put(t, "in/a.csv", "a")
	folder.Put(t, "jobs/job.json", "{}")
	from := local.New(top + "/jobs")
	sourcetest.WantListed(t, from, "../in", "../in/a.csv")
	sourcetest.WantListed(t, from, top+"/*/*.csv", top+"/in/a.csv")
	sourcetest.Must(t, from.Move(t.Context(), sourcetest.Only(t, from, top+"/in"), top+"/done"))
	sourcetest.WantFiles(t, folder, sourcetest.Files{"done/a.csv": "a", "jobs/job.json": "{}"})
}

func TestLinksAreFollowedButCannotLoop(t *testing.T) {
	root := t.TempDir()
	sourcetest.Folder(root).Put(t, "in/a.csv", "a")
	for link, target := range map[string]string{"b.csv": "a.csv", "broken.csv": "nowhere", "self.csv": "self.csv", "again": "."} {
		sourcetest.Must(t, os.Symlink(target, filepath.Join(root, "in", link)))
	}
	from := local.New(root)
	sourcetest.WantListed(t, from, "in/**", "in/a.csv", "in/b.csv")
	sourcetest.WantContent(t, from, sourcetest.Only(t, from, "in/*/b.csv"), "a")
}

func TestPathThatNamesAFile(t *testing.T) {
	root := t.TempDir()
	sourcetest.Folder(root).Put(t, "a.csv", "a")
	if _, err := local.New(root).List(t.Context(), "a.csv"); err == nil || !strings.Contains(err.Error(), "path must name a folder") {
		t.Errorf("List: %v", err)
	}
}
