package input

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/shared/source"
)

func TestEachListedFileHasAKeyOfItsOwn(t *testing.T) {
	want := map[string]string{
		"a.txt":          "a.txt",
		"a.txt ":         "a.txt%20",
		" only\t":        "%20only%09",
		"b%20":           "b%20",
		"b ":             "b%2520",
		"in/caf\u00e9":   "in/caf\u00e9",
		"in/cafe\u0301":  "in/cafe%CC%81",
		"a lone e\u0301": "a lone e\u0301",
		"m\xfc":          "m%FC",
		"m\xf6":          "m%F6",
	}
	var members []ListingMember
	for path := range want {
		members = append(members, ListingMember{File: source.File{Path: path}})
	}
	got := map[string]string{}
	previous := ""
	for _, member := range withListedPaths(members) {
		got[member.File.Path] = member.path
		if member.path <= previous {
			t.Errorf("%q comes after %q", member.path, previous)
		}
		previous = member.path
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("listed paths (-want +got):\n%s", diff)
	}
}
