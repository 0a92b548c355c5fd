package input

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/shared/record"
)

// listedMember is a member with the text of its path column.
type listedMember struct {
	ListingMember
	path string
}

// withListedPaths gives each member a key of its own, and sorts them by it. Reading a key trims and normalises it,
// so outer white space is percent-encoded, as is all but visible ASCII in a path that would become another's.
func withListedPaths(members []ListingMember) []listedMember {
	listed := make([]listedMember, len(members))
	uses := map[string]int{}
	for i, member := range members {
		listed[i] = listedMember{ListingMember: member, path: encodeOuterSpace(member.File.Path)}
		uses[keyOf(listed[i].path)]++
	}
	for i := range listed {
		member := &listed[i]
		key := keyOf(member.path)
		if uses[key] == 1 || key == member.File.Path {
			continue
		}
		member.path = percentEncode(member.File.Path)
		for uses[member.path] > 0 {
			member.path = percentEncode(member.path)
		}
		uses[member.path]++
	}
	slices.SortFunc(listed, func(a, b listedMember) int { return strings.Compare(a.path, b.path) })
	return listed
}

// keyOf returns the key that a path gives. Like JSON, the conversion to runes replaces each byte that is not UTF-8.
func keyOf(path string) string { return record.KeyText(string([]rune(path))) }

func encodeOuterSpace(path string) string {
	inner := strings.TrimSpace(path)
	start := len(path) - len(strings.TrimLeftFunc(path, unicode.IsSpace))
	return percentEncode(path[:start]) + inner + percentEncode(path[start+len(inner):])
}

// percentEncode leaves visible ASCII as it is, which no escaping function of net/url does.
func percentEncode(text string) string {
	var encoded strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b == '%' || b >= utf8.RuneSelf-1 {
			fmt.Fprintf(&encoded, "%%%02X", b)
		} else {
			encoded.WriteByte(b)
		}
	}
	return encoded.String()
}
