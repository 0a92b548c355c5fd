package source

import (
	"path"
	"strconv"
	"strings"
)

// Names yields the names that a moved file may take, best first: its own, then
// with its time, then with a count too. The extensions stay last.
func (f File) Names(yield func(string) bool) {
	name := path.Base(f.Path)
	cut := len(name)
	dot := strings.IndexByte(name[1:], '.')
	if dot >= 0 {
		cut = dot + 1
	}
	dated := name[:cut] + f.Modified.UTC().Format("-20060102T150405Z")
	if !yield(name) || !yield(dated+name[cut:]) {
		return
	}
	for count := 2; count <= maxNameAttempts; count++ {
		if !yield(dated + "-" + strconv.Itoa(count) + name[cut:]) {
			return
		}
	}
}

// maxNameAttempts ends the search on a server that says of every name that it is taken.
const maxNameAttempts = 1000
