package dynamosim

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

// DynamoDB's limits on a request.
const (
	maxGetKeys    = 100
	maxExpression = 4096
	maxOperators  = 300
)

// Request is a DynamoDB request of any operation.
type Request struct {
	Definition
	IndexName                    string
	Item, Key, ExclusiveStartKey Item

	ConditionExpression, KeyConditionExpression, UpdateExpression string
	FilterExpression, ProjectionExpression                        string
	ExpressionAttributeNames                                      map[string]string
	ExpressionAttributeValues                                     *Item
	Expected, AttributeUpdates                                    map[string]Clause

	ConsistentRead                bool
	ScanIndexForward              *bool
	Segment, TotalSegments, Limit int
	Select                        string

	ReturnConsumedCapacity string
	// Protection tells false from absent, which the Definition's field does not.
	Protection                       *bool `json:"DeletionProtectionEnabled"`
	GlobalSecondaryIndexUpdates      []struct{ Create, Delete *Index }
	PointInTimeRecoverySpecification struct{ PointInTimeRecoveryEnabled bool }

	// Gets are those of a BatchGetItem, by table, and Writes those of a BatchWriteItem.
	Gets   map[string]Gets `json:"RequestItems"`
	Writes []Write         `json:"-"`
}

// Gets is one table's part of a BatchGetItem.
type Gets struct {
	Keys           []Item
	ConsistentRead bool
}

// Write is one put or delete of a BatchWriteItem.
type Write struct {
	Table  string
	Item   record.Item // only the key, for a delete
	Delete bool
}

// ParseRequest reads the body of a request. Numbers that DynamoDB cannot hold are an error.
func ParseRequest(operation, body string) (*Request, error) {
	r := &Request{}
	if operation != "BatchWriteItem" {
		return r, json.Unmarshal([]byte(body), r)
	}
	r.Writes = make([]Write, 0, store.MaxBatch)
	d := wire.NewDecoder(body)
	for member := range d.Object() {
		if member != "RequestItems" {
			value := d.Raw()
			if member == "ReturnConsumedCapacity" {
				r.ReturnConsumedCapacity = strings.Trim(value, `"`)
			}
			continue
		}
		for table := range d.Object() {
			for range d.Array() {
				for kind := range d.Object() {
					for range d.Object() {
						r.Writes = append(r.Writes, Write{table, d.Item(), kind == "DeleteRequest"})
					}
				}
			}
		}
	}
	return r, d.Err()
}

// WritesJSON returns writes as the value of RequestItems or UnprocessedItems.
func WritesJSON(writes []Write) json.RawMessage {
	byTable := map[string][]json.RawMessage{}
	for _, write := range writes {
		opening := `{"PutRequest":{"Item":`
		if write.Delete {
			opening = `{"DeleteRequest":{"Key":`
		}
		byTable[write.Table] = append(byTable[write.Table], append(wire.AppendItem([]byte(opening), write.Item), "}}"...))
	}
	encoded, _ := json.Marshal(byTable)
	return encoded
}

// Tables returns the names of the tables that the request concerns.
func (r *Request) Tables() []string {
	if r.TableName != "" {
		return []string{r.TableName}
	}
	names := slices.Sorted(maps.Keys(r.Gets))
	for _, write := range r.Writes {
		if !slices.Contains(names, write.Table) {
			names = append(names, write.Table)
		}
	}
	return names
}

// Check refuses what DynamoDB would refuse of the request's part for that table.
func (r *Request) Check(table store.TableInfo) error {
	gets := r.Gets[table.Name].Keys
	if len(r.Writes) > store.MaxBatch || len(gets) > maxGetKeys {
		return errors.New("too many items in the batch")
	}
	keys := make([]string, 0, len(r.Writes)+len(gets))
	check := func(item record.Item, onlyKey bool) error {
		key := table.KeyOf(item)
		if slices.Contains(keys, key) {
			return fmt.Errorf("key %q is in the batch twice", key)
		}
		keys = append(keys, key)
		if onlyKey && len(item.Fields()) != len(table.Key) {
			return errors.New("the key does not match the table's")
		}
		return table.CheckItem(item)
	}
	var err error
	for _, write := range r.Writes {
		if write.Table == table.Name && err == nil {
			err = check(write.Item, write.Delete)
		}
	}
	for _, key := range append(gets, r.Key) {
		if key != "" && err == nil {
			err = check(record.Item(key), true)
		}
	}
	if r.Item != "" && err == nil {
		err = check(record.Item(r.Item), false)
	}
	if err != nil {
		return err
	}
	return r.checkExpressions()
}

var placeholder = regexp.MustCompile(`[#:]\w+`)

func (r *Request) checkExpressions() error {
	var used []string
	for _, expression := range []string{
		r.ConditionExpression, r.KeyConditionExpression, r.UpdateExpression, r.FilterExpression, r.ProjectionExpression,
	} {
		operators := strings.Count(expression, "=") + strings.Count(expression, "(") + strings.Count(expression, " AND ")
		if len(expression) > maxExpression || operators > maxOperators {
			return fmt.Errorf("an expression of %d bytes and %d operators is too large", len(expression), operators)
		}
		if expression != "" {
			used = append(used, placeholder.FindAllString(expression, -1)...)
		}
	}
	if len(used) > 0 && len(r.Expected)+len(r.AttributeUpdates) > 0 {
		return errors.New("expressions cannot be mixed with the older parameters")
	}
	defined := slices.Collect(maps.Keys(r.ExpressionAttributeNames))
	values := r.ExpressionAttributeValues
	if values != nil {
		if *values == "" {
			return errors.New("ExpressionAttributeValues must not be empty")
		}
		for name := range record.Item(*values).All() {
			defined = append(defined, name)
		}
	}
	used, defined = store.Distinct(used), store.Distinct(defined)
	if !slices.Equal(used, defined) {
		return fmt.Errorf("the expressions use %v, but the request defines %v", used, defined)
	}
	return nil
}

// Operation returns the name of the operation, if the request is for DynamoDB.
func Operation(r *http.Request) (string, bool) {
	return strings.CutPrefix(r.Header.Get("X-Amz-Target"), "DynamoDB_20120810.")
}
