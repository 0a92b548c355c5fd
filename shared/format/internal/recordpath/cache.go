package recordpath

import "sync/atomic"

// Cache remembers where a file's records are, which takes a pass over the file to find.
type Cache[T any] struct{ found atomic.Pointer[T] }

// Get calls find until that has succeeded once. Unlike sync.OnceValues it keeps no error, which may be a cancellation.
func (c *Cache[T]) Get(find func() (T, error)) (T, error) {
	found := c.found.Load()
	if found != nil {
		return *found, nil
	}
	value, err := find()
	if err == nil {
		c.found.Store(&value)
	}
	return value, err
}
