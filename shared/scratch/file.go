package scratch

import "os"

// Discard closes and removes a temporary file, if there is one. What it cannot remove goes with its Folder.
func Discard(file *os.File) {
	if file != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
