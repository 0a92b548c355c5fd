package dynamo

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"golang.org/x/sync/errgroup"

	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

const (
	// maxReaders is more than a new table's read capacity needs. Each holds a page of a few megabytes.
	maxReaders     = 16
	bytesPerReader = 1 << 20
	maxGetKeys     = 100
	// fullPage is more rows than a page's megabyte can hold.
	fullPage = 1 << 20
)

// rowSink hands the pages of several readers to one caller, and adds up their read units.
type rowSink struct {
	each func(store.Row) error

	mu    sync.Mutex
	units float64
	err   error
}

func (s *rowSink) deliver(rows []store.Row, units float64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.units += units
	for i := 0; i < len(rows) && s.err == nil; i++ {
		s.err = s.each(rows[i])
	}
	return s.err
}

// readPages reads a Scan or Query to its end. Its fetch is given a nil limit for a full page.
func (t *table) readPages(ctx context.Context, sink *rowSink, consistent bool, fetch func(startKey sdkItem, limit *int32) (string, error)) error {
	var startKey sdkItem
	readPage := func(rows int) (int, float64, error) {
		var limit *int32
		if rows < fullPage {
			limit = new(int32(rows))
		}
		page, err := t.parse(fetch(startKey, limit))
		if err != nil {
			return 0, 0, err
		}
		if page.units == 0 {
			page.units = t.pageUnits(page.rows, consistent)
		}
		startKey = page.lastKey
		return len(page.rows), page.units, sink.deliver(page.rows, page.units)
	}
	for {
		if err := t.limit.read(ctx, "page", fullPage, readPage); err != nil || startKey == nil {
			return err
		}
	}
}

// pageUnits is for a server that does not say what a page cost.
func (t *table) pageUnits(rows []store.Row, consistent bool) float64 {
	size := 0
	for _, row := range rows {
		size += t.info.Size(row)
	}
	units := float64(record.ReadUnits(size))
	if !consistent {
		return units / 2
	}
	return units
}

func (t *table) Scan(ctx context.Context, expectedBytes int64, each func(store.Row) error) (float64, error) {
	sink := &rowSink{each: each}
	segments := int32(min(max(expectedBytes, t.info.Bytes)/bytesPerReader+1, int64(t.limit.readers())))
	readers, ctx := errgroup.WithContext(ctx)
	for segment := range segments {
		readers.Go(func() error {
			return t.readPages(ctx, sink, true, func(startKey sdkItem, limit *int32) (string, error) {
				input := &dynamodb.ScanInput{
					TableName: &t.name, ConsistentRead: new(true), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
					Segment: &segment, TotalSegments: &segments, ExclusiveStartKey: startKey, Limit: limit,
				}
				return callBulk(ctx, t.tableClient, readRetries, "Scan", t.client.Scan, input, nil)
			})
		})
	}
	err := readers.Wait()
	return sink.units, err
}

func (t *table) Get(ctx context.Context, keys []string, each func(store.Row) error) (float64, error) {
	sink := &rowSink{each: each}
	// No row has such a key, and DynamoDB would refuse the whole batch.
	keys = slices.DeleteFunc(store.Distinct(keys), func(key string) bool { return t.info.CheckKey(key) != nil })
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(t.limit.readers())
	for batch := range slices.Chunk(keys, maxGetKeys) {
		readers.Go(func() error { return t.getBatch(ctx, sink, batch) })
	}
	err := readers.Wait()
	return sink.units, err
}

// getBatch reads until no key is left. DynamoDB throttles the call itself unless it can read at least one.
func (t *table) getBatch(ctx context.Context, sink *rowSink, keys []string) error {
	// The SDK needs the table's name to choose an endpoint.
	input := &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{t.name: {Keys: []sdkItem{}}}}
	tries := 0
	readKeys := func(count int) (int, float64, error) {
		result, err := t.parse(callBulk(ctx, t.tableClient, readRetries, "BatchGetItem", t.client.BatchGetItem, input, t.getBody(keys[:count])))
		if err != nil {
			return 0, 0, err
		}
		read := count - len(result.unprocessed)
		if result.units == 0 {
			result.units = float64(read - len(result.rows))
			for _, row := range result.rows {
				result.units += float64(record.ReadUnits(t.info.Size(row)))
			}
		}
		keys = slices.Clip(keys[count:])
		for _, key := range result.unprocessed {
			keys = append(keys, t.info.KeyOf(key))
		}
		err = sink.deliver(result.rows, result.units)
		if err == nil && read < count {
			err = retryBackoff.Wait(ctx, tries)
			tries++
		}
		return read, result.units, err
	}
	for len(keys) > 0 {
		if err := t.limit.read(ctx, "keys", len(keys), readKeys); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) getBody(keys []string) []byte {
	body := append(t.openBatch(nil), `{"ConsistentRead":true,"Keys":[`...)
	for _, key := range keys {
		body = append(t.appendKey(body, key), ',')
	}
	return append(wire.Close(body, ']'), "}}}"...)
}

func (t *table) Find(ctx context.Context, query store.Query, each func(store.Row) error) (float64, error) {
	where, want := query.Where, query.Index()
	isPartitionKey := t.info.External && !want.IsSorted() && want.Attribute == t.info.Key[0]
	input := t.queryInput(where)
	input.ConsistentRead = &isPartitionKey // an index cannot be read consistently
	input.ReturnConsumedCapacity = types.ReturnConsumedCapacityTotal
	projectsAll := true
	if !isPartitionKey {
		d, err := t.describe(ctx)
		if err != nil {
			return 0, err
		}
		indexes := d.indexes()
		i := slices.IndexFunc(indexes, func(x index) bool { return x.Ready && x.Serves(want, t.info.Key) })
		if i < 0 {
			return 0, fmt.Errorf("table %s: index on %q: %w", t.name, where.Name, store.ErrNotFound)
		}
		input.IndexName = &indexes[i].Name
		projectsAll = indexes[i].projectsAll
	}
	if want.Check(where.Value) != nil {
		return 0, ctx.Err() // no row can have that value
	}
	sink := &rowSink{each: each}
	var keys []string
	if !projectsAll {
		sink.each = func(row store.Row) error {
			keys = append(keys, row.Key)
			return nil
		}
	}
	err := t.readPages(ctx, sink, isPartitionKey, func(startKey sdkItem, limit *int32) (string, error) {
		input.Limit = limit
		input.ExclusiveStartKey = startKey
		return callBulk(ctx, t.tableClient, readRetries, "Query", t.client.Query, input, nil)
	})
	if err != nil {
		return sink.units, err
	}
	units, err := t.Get(ctx, keys, func(row store.Row) error {
		if row.Item.Get(where.Name) != where.Value {
			return nil // the index lags
		}
		return each(row)
	})
	return sink.units + units, err
}
