package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

const batchSize = 64

// cursor reads one leaf column of a row group, a value at a time. The library's own row reader
// gathers a whole row first, however long its lists are, so it could not keep the limit on a row.
type cursor struct {
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	batch  []parquet.Value
	at     int
}

func (c *cursor) open(chunk parquet.ColumnChunk) {
	*c = cursor{pages: chunk.Pages(), batch: make([]parquet.Value, 0, batchSize)}
}

// peek returns the next value, which is valid until the following one is asked for. At the column's end it returns io.EOF.
func (c *cursor) peek() (*parquet.Value, error) {
	for c.at == len(c.batch) {
		if err := c.fill(); err != nil {
			return nil, err
		}
	}
	return &c.batch[c.at], nil
}

func (c *cursor) fill() error {
	if c.values == nil {
		c.release()
		page, err := c.pages.ReadPage()
		if err != nil {
			return err
		}
		c.page = page
		c.values = page.Values()
	}
	n, err := c.values.ReadValues(c.batch[:batchSize])
	c.batch = c.batch[:n]
	c.at = 0
	switch {
	case errors.Is(err, io.EOF):
		c.values = nil
		return nil
	case err == nil && n == 0:
		return io.ErrNoProgress
	default:
		return err
	}
}

func (c *cursor) release() {
	if c.page != nil {
		parquet.Release(c.page)
		c.page = nil
	}
}

func (c *cursor) close() error {
	c.release()
	return c.pages.Close()
}
