package dynamo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/record"
	"sluice/shared/store"
)

// DynamoDB's limits on an expression.
const (
	maxExpression = 4096
	maxOperators  = 300
)

func (t *table) Patch(ctx context.Context, change store.Change) (store.Written, error) {
	key, err := t.info.KeyFields(change.Key)
	if err != nil || change.Op == store.Insert {
		err = t.check(change)
	}
	if err != nil {
		return store.Written{}, err
	}
	var written store.Written
	if change.Op != store.Update || change.Before != change.After {
		consumed, err := t.writeConditionally(ctx, change, key)
		written.Units = cmp.Or(consumedUnits(consumed), t.info.WriteUnits(change)) // a failed condition is charged too
		if err == nil {
			return written, nil
		}
		if !conditionFailed(err) {
			return failedWrite(err, change)
		}
	}
	// The row is not as expected, perhaps because an earlier attempt has changed it.
	input := &dynamodb.GetItemInput{TableName: &t.name, Key: toSDKItem(key...), ConsistentRead: new(true)}
	found, err := t.parse(callBulk(ctx, t.tableClient, singleAttempt, "GetItem", t.client.GetItem, input, nil))
	if err != nil {
		return failedWrite(err, change)
	}
	var stored store.Row
	if len(found.rows) > 0 {
		stored = found.rows[0]
	}
	// A row of Sluice's own may be only its key, which is not in Item.
	exists := stored.Item != "" || !t.info.External && stored.Key != ""
	written.Conflict = !change.IsApplied(stored.Item, exists)
	return written, nil
}

// writeConditionally makes the one call that a change needs.
func (t *table) writeConditionally(ctx context.Context, change store.Change, key []record.Field) (*types.ConsumedCapacity, error) {
	const total = types.ReturnConsumedCapacityTotal
	expected, updates := patchFields(change, key)
	p, fits := withExpressions(expected, updates)
	if !fits {
		p = withLegacyParameters(expected, updates)
	}
	switch change.Op {
	case store.Insert:
		fields := change.After.Fields()
		if !t.info.External {
			fields = append(fields, key...)
		}
		out, err := call(ctx, t.tableClient, singleAttempt, "PutItem", t.client.PutItem, &dynamodb.PutItemInput{
			TableName: &t.name, Item: toSDKItem(fields...), ReturnConsumedCapacity: total,
			ConditionExpression: p.condition, ExpressionAttributeNames: p.names,
		})
		return valueOf(out).ConsumedCapacity, err
	case store.Update:
		out, err := call(ctx, t.tableClient, singleAttempt, "UpdateItem", t.client.UpdateItem, &dynamodb.UpdateItemInput{
			TableName: &t.name, Key: toSDKItem(key...), ReturnConsumedCapacity: total,
			ConditionExpression: p.condition, ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
			UpdateExpression: p.update, Expected: p.legacyExpected, AttributeUpdates: p.legacyUpdates,
		})
		return valueOf(out).ConsumedCapacity, err
	default:
		out, err := call(ctx, t.tableClient, singleAttempt, "DeleteItem", t.client.DeleteItem, &dynamodb.DeleteItemInput{
			TableName: &t.name, Key: toSDKItem(key...), ReturnConsumedCapacity: total,
			ConditionExpression: p.condition, ExpressionAttributeNames: p.names, ExpressionAttributeValues: p.values,
			Expected: p.legacyExpected,
		})
		return valueOf(out).ConsumedCapacity, err
	}
}

// patchFields returns the values that the row must have, and those to set. Either may be absent.
// The partition key is expected first: it has its value exactly when the row exists.
func patchFields(change store.Change, key []record.Field) (expected, updates []record.Field) {
	if change.Op == store.Insert {
		return []record.Field{{Name: key[0].Name}}, nil
	}
	expected = []record.Field{key[0]}
	for _, d := range record.Diff(change.Before, change.After) {
		if change.Op == store.Delete && slices.ContainsFunc(key, func(f record.Field) bool { return f.Name == d.Name }) {
			continue
		}
		expected = append(expected, record.Field{Name: d.Name, Value: d.Before})
		if change.Op == store.Update {
			updates = append(updates, record.Field{Name: d.Name, Value: d.After})
		}
	}
	return expected, updates
}

// patchParameters hold a condition and an update, either as expressions or in DynamoDB's legacy parameters.
type patchParameters struct {
	condition, update *string
	names             map[string]string
	values            sdkItem

	legacyExpected map[string]types.ExpectedAttributeValue
	legacyUpdates  map[string]types.AttributeValueUpdate
}

func withExpressions(expected, updates []record.Field) (parameters patchParameters, fits bool) {
	var p placeholders
	var conditions, sets, removes, actions []string
	for i, field := range expected {
		if i == 0 && field.Value.Kind != record.Absent {
			conditions = append(conditions, "attribute_exists("+p.addName(field.Name)+")")
		} else {
			conditions = append(conditions, p.addEquals(field.Name, field.Value))
		}
	}
	for _, field := range updates {
		if field.Value.Kind == record.Absent {
			removes = append(removes, p.addName(field.Name))
		} else {
			sets = append(sets, p.addName(field.Name)+" = "+p.addValue(field.Value))
		}
	}
	if sets != nil {
		actions = append(actions, "SET "+strings.Join(sets, ", "))
	}
	if removes != nil {
		actions = append(actions, "REMOVE "+strings.Join(removes, ", "))
	}
	condition := strings.Join(conditions, " AND ")
	update := strings.Join(actions, " ")
	// The update is never the longer of the two.
	fits = len(condition) <= maxExpression && 2*len(conditions) <= maxOperators
	return patchParameters{condition: &condition, update: &update, names: p.names, values: p.values}, fits
}

// withLegacyParameters says the same as withExpressions in parameters for which DynamoDB states no limit.
// Splitting the change would show readers half a record, and a shorter condition could overwrite another's work.
func withLegacyParameters(expected, updates []record.Field) patchParameters {
	p := patchParameters{
		legacyExpected: map[string]types.ExpectedAttributeValue{},
		legacyUpdates:  map[string]types.AttributeValueUpdate{},
	}
	for _, field := range expected {
		if field.Value.Kind == record.Absent {
			p.legacyExpected[field.Name] = types.ExpectedAttributeValue{ComparisonOperator: types.ComparisonOperatorNull}
		} else {
			p.legacyExpected[field.Name] = types.ExpectedAttributeValue{
				ComparisonOperator: types.ComparisonOperatorEq,
				AttributeValueList: []types.AttributeValue{toSDKValue(field.Value)},
			}
		}
	}
	for _, field := range updates {
		if field.Value.Kind == record.Absent {
			p.legacyUpdates[field.Name] = types.AttributeValueUpdate{Action: types.AttributeActionDelete}
		} else {
			p.legacyUpdates[field.Name] = types.AttributeValueUpdate{Action: types.AttributeActionPut, Value: toSDKValue(field.Value)}
		}
	}
	return p
}
