package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

// check leaves index keys to DynamoDB, since indexes may have changed since the table was opened.
func (t *table) check(changes ...store.Change) error {
	info := t.info
	info.IndexKeys = nil
	return info.CheckChanges(changes...)
}

// appendKey appends a key that has been checked.
func (t *table) appendKey(body []byte, key string) []byte {
	fields, _ := t.info.KeyFields(key)
	return wire.AppendItem(body, "", fields...)
}

// openBatch starts the body of a batch request, up to the table's part.
func (t *table) openBatch(body []byte) []byte {
	body = append(body, `{"ReturnConsumedCapacity":"TOTAL","RequestItems":{`...)
	return append(record.AppendQuoted(body, t.name), ':')
}

var writeBodies = sync.Pool{New: func() any { return new([]byte) }}

func (t *table) Write(ctx context.Context, changes []store.Change) (store.Written, error) {
	if err := t.check(changes...); err != nil || len(changes) == 0 {
		return store.Written{}, err
	}
	// The SDK needs the table's name to choose an endpoint.
	input := &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{t.name: nil}}
	body := writeBodies.Get().(*[]byte)
	*body = t.appendWrites((*body)[:0], changes)
	result, err := t.parse(callBulk(ctx, t.tableClient, singleAttempt, "BatchWriteItem", t.client.BatchWriteItem, input, *body))
	if t.isSettling(err) {
		return store.Written{}, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	if err != nil {
		return failedWrite(err, changes...)
	}
	writeBodies.Put(body) // only now, since a request that failed may still be being sent
	written := store.Written{Units: result.units}
	done := changes
	if len(result.unprocessed) > 0 {
		done = slices.Clone(changes)
	}
	for _, item := range result.unprocessed {
		key := t.info.KeyOf(item)
		i := slices.IndexFunc(done, func(c store.Change) bool { return c.Key == key })
		if i < 0 {
			return store.Written{}, fmt.Errorf("table %s returned the key %.80q as unprocessed, but it was not sent", t.name, key)
		}
		written.Unprocessed = append(written.Unprocessed, done[i])
		done = slices.Delete(done, i, i+1)
	}
	if written.Units == 0 {
		written.Units = t.info.WriteUnits(done...)
	}
	return written, nil
}

func (t *table) appendWrites(body []byte, changes []store.Change) []byte {
	body = append(t.openBatch(body), '[')
	for _, change := range changes {
		switch {
		case change.Op == store.Delete:
			body = t.appendKey(append(body, `{"DeleteRequest":{"Key":`...), change.Key)
		case t.info.External:
			body = wire.AppendItem(append(body, `{"PutRequest":{"Item":`...), change.After)
		default:
			body = wire.AppendItem(append(body, `{"PutRequest":{"Item":`...), change.After, stringField(record.ID, change.Key))
		}
		body = append(body, "}},"...)
	}
	return append(wire.Close(body, ']'), "}}"...)
}

// failedWrite hands all the changes back if the request was throttled.
func failedWrite(err error, changes ...store.Change) (store.Written, error) {
	if errors.Is(err, errThrottled) {
		return store.Written{Unprocessed: slices.Clone(changes)}, nil
	}
	return store.Written{}, err
}
