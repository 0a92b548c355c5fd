package dynamo

import (
	"context"
	"sync"

	"sluice/shared/internal/pace"
	"sluice/shared/store"
)

const (
	// A limited table is read in about that many requests a second, so that the load is even.
	limitedRequests = 5
	// unitsPerReader is a modest guess at what one reader uses in a second.
	unitsPerReader = 500
)

// readLimit paces a table's reads, and sizes each request by what the rows have cost so far. A nil readLimit allows all.
type readLimit struct {
	pacer pace.Pacer

	mutex sync.Mutex
	// unitsPerRow is as in the last answer to each operation, since a scan shares a unit among small rows.
	unitsPerRow map[string]float64
}

func (t *table) LimitReads(unitsPerSecond int) store.Table {
	limited := *t
	limited.limit = &readLimit{pacer: pace.Pacer{UnitsPerSecond: float64(unitsPerSecond)}, unitsPerRow: map[string]float64{}}
	return &limited
}

// readers returns how many requests are worth making at once.
func (l *readLimit) readers() int {
	if l == nil {
		return maxReaders
	}
	return min(int(l.pacer.UnitsPerSecond)/unitsPerReader+1, maxReaders)
}

// read waits for a request's turn, and has it ask for as many rows as fit, up to most.
// The request returns how many it read, and their units.
func (l *readLimit) read(ctx context.Context, operation string, most int, request func(rows int) (int, float64, error)) error {
	if l == nil {
		_, _, err := request(most)
		return err
	}
	rows, estimate := l.nextRequest(operation, most)
	if err := l.pacer.Wait(ctx, estimate); err != nil {
		return err
	}
	rows, units, err := request(rows)
	l.pacer.Adjust(units - estimate)
	if rows > 0 && units > 0 {
		l.mutex.Lock()
		l.unitsPerRow[operation] = units / float64(rows)
		l.mutex.Unlock()
	}
	return err
}

func (l *readLimit) nextRequest(operation string, most int) (rows int, units float64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	unitsPerRow, known := l.unitsPerRow[operation]
	if !known {
		return 1, 1 // one row may cost a hundred units
	}
	share := max(l.pacer.UnitsPerSecond/limitedRequests, 1)
	rows = min(max(int(share/unitsPerRow), 1), most)
	return rows, float64(rows) * unitsPerRow
}
