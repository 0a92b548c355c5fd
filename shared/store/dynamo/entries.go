package dynamo

import (
	"context"
	"iter"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/record"
	"sluice/shared/store"
)

// The attributes of the ledger's items, all strings.
const (
	partitionName = "pk"
	keyName       = "sk"
	versionName   = "version"
	bodyName      = "body"
)

// firstPageSize saves a caller who wants only the latest few entries the cost of a full page.
const firstPageSize = 25

type entries struct{ table tableClient }

func entryKey(partition, key string) sdkItem {
	return toSDKItem(stringField(partitionName, partition), stringField(keyName, key))
}

func entryOf(item sdkItem) store.Entry {
	text := func(name string) string {
		value, _ := item[name].(*types.AttributeValueMemberS)
		return valueOf(value).Value
	}
	return store.Entry{Partition: text(partitionName), Key: text(keyName), Version: text(versionName), Body: []byte(text(bodyName))}
}

func (e entries) Get(ctx context.Context, partition, key string) (store.Entry, error) {
	input := &dynamodb.GetItemInput{TableName: &e.table.name, Key: entryKey(partition, key), ConsistentRead: new(true)}
	found, err := call(ctx, e.table, ledgerRetries, "GetItem", e.table.client.GetItem, input)
	if err != nil || len(found.Item) == 0 {
		return store.Entry{Partition: partition, Key: key}, err
	}
	return entryOf(found.Item), nil
}

func (e entries) List(ctx context.Context, partition string, descending bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		input := e.table.queryInput(stringField(partitionName, partition))
		input.ConsistentRead = new(true)
		input.ScanIndexForward = new(!descending)
		if descending {
			input.Limit = new(int32(firstPageSize))
		}
		for {
			page, err := call(ctx, e.table, listRetries, "Query", e.table.client.Query, input)
			if err != nil {
				yield(store.Entry{}, err)
				return
			}
			for _, item := range page.Items {
				if !yield(entryOf(item), nil) {
					return
				}
			}
			if len(page.LastEvaluatedKey) == 0 {
				return
			}
			input.ExclusiveStartKey = page.LastEvaluatedKey
			input.Limit = nil
		}
	}
}

func (e entries) CompareAndSwap(ctx context.Context, entry store.Entry, old string) error {
	if len(entry.Body) > store.MaxBody {
		return store.EntryTooLarge(entry)
	}
	var p placeholders
	condition := p.addEquals(versionName, versionValue(old))
	if entry.Version != old {
		condition += " OR " + p.addEquals(versionName, versionValue(entry.Version))
	}
	var err error
	if entry.Version == "" {
		_, err = call(ctx, e.table, ledgerRetries, "DeleteItem", e.table.client.DeleteItem, &dynamodb.DeleteItemInput{
			TableName:           &e.table.name,
			Key:                 entryKey(entry.Partition, entry.Key),
			ConditionExpression: &condition, ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		})
	} else {
		_, err = call(ctx, e.table, ledgerRetries, "PutItem", e.table.client.PutItem, &dynamodb.PutItemInput{
			TableName: &e.table.name,
			Item: toSDKItem(stringField(partitionName, entry.Partition), stringField(keyName, entry.Key),
				stringField(versionName, entry.Version), stringField(bodyName, string(entry.Body))),
			ConditionExpression: &condition, ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
		})
	}
	if conditionFailed(err) {
		return store.ErrConflict
	}
	return err
}

func versionValue(version string) record.Value {
	if version == "" {
		return record.Value{}
	}
	return record.StringOf(version)
}
