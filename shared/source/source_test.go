package source_test

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/source"
)

// tree has the folders a and b and the file x.csv in every folder, three levels deep.
func tree(asked *[]string) source.ReadFolder {
	return func(_ context.Context, query source.Query) (files []source.File, folders []string, err error) {
		*asked = append(*asked, query.Folder+query.Prefix+"…")
		if strings.Count(query.Folder, "/") < 3 {
			folders = []string{query.Folder + "a/", query.Folder + "b/"}
		}
		return []source.File{{Path: query.Folder + "x.csv"}}, folders, nil
	}
}

func TestWalkAsksForNoMoreThanItNeeds(t *testing.T) {
	for _, c := range []struct{ pattern, top, want string }{
		{"", "", "…"},
		{"a/b", "a/b/", "a/b/…"},
		{"a/x*.csv", "a/", "a/x…"},
		{"*/b/*.csv", "", "… a/b… b/b… a/b/… b/b/…"},
		{"a*/*.csv", "", "a… a/…"},
		{"a/b/**", "a/b/", "a/b/… a/b/a/… a/b/b/…"},
	} {
		var asked []string
		_, err := source.Walk(t.Context(), c.pattern, c.top, tree(&asked))
		got := strings.Join(asked, " ")
		if err != nil || got != c.want {
			t.Errorf("%q asked for %s (%v), want %s", c.pattern, got, err, c.want)
		}
	}
}

func TestWalkMissesNothingThatMatches(t *testing.T) {
	everything, _ := source.Walk(t.Context(), "**", "", tree(new([]string)))
	if len(everything) != 15 {
		t.Fatalf("the tree has %d files", len(everything))
	}
	segments := []string{"", "a", "*", "b*", "**", "*.csv", "x.csv"}
	for _, first := range segments {
		for _, second := range segments {
			for _, third := range segments {
				pattern := first + "/" + second + "/" + third
				base, _ := source.Split(pattern)
				if strings.Contains(base, ".csv") {
					continue
				}
				want := slices.DeleteFunc(slices.Clone(everything), func(f source.File) bool { return !source.Match(pattern, f.Path) })
				got, err := source.Walk(t.Context(), pattern, strings.TrimPrefix(base+"/", "/"), tree(new([]string)))
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("%q found %v (%v), want %v", pattern, got, err, want)
				}
			}
		}
	}
}

func TestWalkPassesOverOnlyAFolderThatVanished(t *testing.T) {
	for cause, wantErr := range map[error]bool{fs.ErrNotExist: false, fs.ErrPermission: true} {
		_, err := source.Walk(t.Context(), "**", "", func(ctx context.Context, query source.Query) ([]source.File, []string, error) {
			if query.Folder == "a/" {
				return nil, nil, fmt.Errorf("reading: %w", cause)
			}
			return tree(new([]string))(ctx, query)
		})
		if (err != nil) != wantErr {
			t.Errorf("after %v: %v", cause, err)
		}
	}
}

func TestNames(t *testing.T) {
	modified := time.Date(2024, 3, 25, 12, 30, 0, 0, time.FixedZone("CET", 3600))
	for path, want := range map[string][]string{
		"in/a.csv.gz": {"a.csv.gz", "a-20240325T113000Z.csv.gz", "a-20240325T113000Z-2.csv.gz"},
		".a":          {".a", ".a-20240325T113000Z", ".a-20240325T113000Z-2"},
	} {
		diff := cmp.Diff(want, slices.Collect(source.File{Path: path, Modified: modified}.Names)[:3])
		if diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}
