package store

import "fmt"

// NewerFormat is the error for something that a later release has stored.
func NewerFormat(version int) error {
	return fmt.Errorf("its format %d is from a newer Sluice: upgrade Sluice", version)
}
