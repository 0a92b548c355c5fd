package recordpath

import "strings"

// Enclosing is a name such as ../../customer/id, for a value around a record.
type Enclosing struct {
	// Up is 1 for the element or object that holds the record.
	Up int
	// Path leads down from there, with dots between its names.
	Path string
}

// ParseEnclosing reads such a name.
func ParseEnclosing(name string) Enclosing {
	name = strings.TrimSpace(name)
	up := 0
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
		up++
	}
	return Enclosing{Up: up, Path: strings.ReplaceAll(name, "/", ".")}
}

// CutName returns the rest of a Path that starts with the name, in any letter case. The name may hold dots itself.
func CutName(path, name string) (rest string, found bool) {
	if len(path) < len(name) || !strings.EqualFold(path[:len(name)], name) {
		return "", false
	}
	if len(path) == len(name) {
		return "", true
	}
	return strings.CutPrefix(path[len(name):], ".")
}
