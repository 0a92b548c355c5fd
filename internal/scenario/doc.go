// Package scenario tests the engine as a whole, from dropped files to stored rows, on a store in memory.
package scenario
