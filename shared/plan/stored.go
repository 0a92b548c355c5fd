package plan

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"sluice/shared/fault"
	"sluice/shared/store"
)

// storedRows reads into a spill the part of a table that a file can affect.
type storedRows struct {
	target Target
	spill  *spill

	size      store.Size
	omitted   omissions
	scanned   bool
	readUnits float64
}

// readBeside stages the file's rows, and scans the table meanwhile or looks their keys up afterwards.
// The two sides share nothing, so they can run at once.
func (s *storedRows) readBeside(ctx context.Context, rows *spill, stage stageFunc, needsScan bool) error {
	if s.target.Table == nil {
		s.scanned = true
		s.omitted.reset()
		return stage(ctx, rows)
	}
	tooLarge := s.checkSize(s.target.Size)
	if needsScan && tooLarge != nil {
		return tooLarge
	}
	needsCount := s.target.Recount || s.omitted.anyUnknown()
	if needsScan || needsCount && tooLarge == nil {
		both, ctx := errgroup.WithContext(ctx)
		both.Go(func() error { return s.scan(ctx) })
		both.Go(func() error { return stage(ctx, rows) })
		return both.Wait()
	}
	if err := stage(ctx, rows); err != nil {
		return err
	}
	// A lookup costs a read unit a key, and a scan one for each 4 KB.
	// Others may have filled an external table since it was measured.
	scanIsCheaper := !s.target.Mode.External() && int64(rows.count)*4096 > s.target.Size.Bytes
	if scanIsCheaper && tooLarge == nil {
		return s.scan(ctx)
	}
	return s.lookUp(ctx, rows)
}

func (s *storedRows) checkSize(size store.Size) error {
	limit := s.target.ScanLimit
	if size.Rows <= limit.Rows && size.Bytes <= limit.Bytes {
		return nil
	}
	return fault.Refusalf("the file must be compared with the whole table, which holds at least %d rows in %d MB, "+
		"and the limit here is %d rows in %d MB; import the file from the command line, whose limits are five times a function's",
		size.Rows, size.Bytes>>20, limit.Rows, limit.Bytes>>20)
}

func (s *storedRows) add(row store.Row) error {
	return s.spill.add(&entry{key: row.Key, item: row.Item})
}

func (s *storedRows) scan(ctx context.Context) error {
	info := s.target.Table.Info()
	s.size = store.Size{}
	s.omitted.reset()
	s.scanned = true
	units, err := s.target.Table.Scan(ctx, s.target.Size.Bytes, func(row store.Row) error {
		s.omitted.change("", row.Item)
		s.size.Rows++
		s.size.Bytes += int64(info.Size(row))
		if err := s.checkSize(s.size); err != nil {
			return err
		}
		return s.add(row)
	})
	s.readUnits += units
	return err
}

func (s *storedRows) lookUp(ctx context.Context, rows *spill) error {
	const keysAtOnce = 5000
	var keys []string
	for partition := range partitions {
		err := rows.each(partition, func(e entry) error {
			if !e.op.isMarker() {
				keys = append(keys, strings.Clone(e.key)) // so that the block can go
			}
			return nil
		})
		if err != nil {
			return err
		}
		isLast := partition == partitions-1
		if len(keys) == 0 || len(keys) < keysAtOnce && !isLast {
			continue
		}
		units, err := s.target.Table.Get(ctx, keys, s.add)
		s.readUnits += units
		if err != nil {
			return err
		}
		keys = keys[:0]
	}
	return nil
}
