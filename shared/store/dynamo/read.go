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

// readPages reads a Scan or Query to its end.
func (t *table) readPages(sink *rowSink, consistent bool, fetch func(startKey sdkItem) (string, error)) error {
	var startKey sdkItem
	for {
		page, err := t.parse(fetch(startKey))
		if err != nil {
			return err
		}
		if page.units == 0 {
			size := 0
			for _, row := range page.rows {
				size += t.info.Size(row)
			}
			page.units = float64(record.ReadUnits(size))
			if !consistent {
				page.units /= 2
			}
		}
		if err := sink.deliver(page.rows, page.units); err != nil || page.lastKey == nil {
			return err
		}
		startKey = page.lastKey
	}
}

func (t *table) Scan(ctx context.Context, expectedBytes int64, each func(store.Row) error) (float64, error) {
	sink := &rowSink{each: each}
	segments := int32(min(max(expectedBytes, t.info.Bytes)/bytesPerReader+1, maxReaders))
	readers, ctx := errgroup.WithContext(ctx)
	for segment := range segments {
		readers.Go(func() error {
			return t.readPages(sink, true, func(startKey sdkItem) (string, error) {
				input := &dynamodb.ScanInput{
					TableName: &t.name, ConsistentRead: new(true), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
					Segment: &segment, TotalSegments: &segments, ExclusiveStartKey: startKey,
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
	readers.SetLimit(maxReaders)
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
	for tries := 0; ; tries++ {
		result, err := t.parse(callBulk(ctx, t.tableClient, readRetries, "BatchGetItem", t.client.BatchGetItem, input, t.getBody(keys)))
		if err != nil {
			return err
		}
		if result.units == 0 {
			result.units = float64(len(keys) - len(result.unprocessed) - len(result.rows))
			for _, row := range result.rows {
				result.units += float64(record.ReadUnits(t.info.Size(row)))
			}
		}
		if err := sink.deliver(result.rows, result.units); err != nil || len(result.unprocessed) == 0 {
			return err
		}
		keys = nil
		for _, key := range result.unprocessed {
			keys = append(keys, t.info.KeyOf(key))
		}
		if err := retryBackoff.Wait(ctx, tries); err != nil {
			return err
		}
	}
}

func (t *table) getBody(keys []string) []byte {
	body := append(t.openBatch(64*len(keys)), `{"ConsistentRead":true,"Keys":[`...)
	for _, key := range keys {
		body = append(t.appendKey(body, key), ',')
	}
	return append(wire.Close(body, ']'), "}}}"...)
}

func (t *table) Find(ctx context.Context, where record.Field, each func(store.Row) error) (float64, error) {
	attribute := store.Attribute{Name: where.Name, Kind: where.Value.Kind}
	isPartitionKey := t.info.External && attribute == t.info.Key[0]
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
		i := slices.IndexFunc(indexes, func(x index) bool { return x.ready && x.covers(attribute, t.info.Key) })
		if i < 0 {
			return 0, fmt.Errorf("table %s: index on %q: %w", t.name, where.Name, store.ErrNotFound)
		}
		input.IndexName = &indexes[i].name
		projectsAll = indexes[i].projectsAll
	}
	if attribute.Check(where.Value) != nil {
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
	err := t.readPages(sink, isPartitionKey, func(startKey sdkItem) (string, error) {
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
