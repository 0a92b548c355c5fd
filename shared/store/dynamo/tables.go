package dynamo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

const (
	// Any on-demand table takes that many units a second.
	newTableReads, newTableWrites = 12000, 4000
	// settlingTime is how long the faults around a table's creation are taken to pass.
	settlingTime = time.Minute
	maxWait      = 10 * time.Minute
)

type tables struct {
	client *dynamodb.Client
	prefix string
}

type table struct {
	tableClient
	info  store.TableInfo
	limit *readLimit
	// created is zero unless this process has just made the table.
	created time.Time
}

func (t *table) Info() store.TableInfo { return t.info }

func (t tables) clientFor(name store.TableName) tableClient {
	if name.External {
		return tableClient{client: t.client, name: name.Name}
	}
	return tableClient{client: t.client, name: t.prefix + name.Name}
}

// await repeats step until it is done or fails.
func (c tableClient) await(ctx context.Context, what string, step func() (done bool, err error)) error {
	for start, tries := time.Now(), 0; ; tries++ {
		done, err := step()
		if done || err != nil {
			return err
		}
		if err := retryBackoff.Wait(ctx, tries/2); err != nil {
			return fmt.Errorf("table %s: waiting for %s: %w", c.name, what, err)
		}
		if time.Since(start) > maxWait {
			return fmt.Errorf("table %s: still waiting for %s after %s; try again later", c.name, what, maxWait)
		}
	}
}

func (t tables) Open(ctx context.Context, name store.TableName) (store.Table, error) {
	opened, err := t.open(ctx, name)
	if err != nil {
		return nil, err
	}
	return opened, nil
}

func (t tables) open(ctx context.Context, name store.TableName) (*table, error) {
	c := t.clientFor(name)
	var d description
	err := c.await(ctx, "DynamoDB to create or delete it", func() (done bool, err error) {
		d, err = c.describe(ctx)
		return d.TableStatus != types.TableStatusCreating && d.TableStatus != types.TableStatusDeleting, err
	})
	if err != nil {
		return nil, err
	}
	info := d.info(name.External)
	if !name.External && !slices.Equal(info.Key, store.OwnKey()) {
		return nil, fmt.Errorf("table %s was not made by Sluice, since its key is not the string _id: "+
			"import into it with table.name, or choose another dataset name", c.name)
	}
	return &table{tableClient: c, info: info}, nil
}

func (t tables) Create(ctx context.Context, name store.TableName, indexes []store.Index) (store.Table, error) {
	if name.External {
		return t.Open(ctx, name)
	}
	c := t.clientFor(name)
	var opened *table
	began := time.Now()
	missing := false
	err := c.await(ctx, "DynamoDB to create it", func() (done bool, err error) {
		opened, err = t.open(ctx, name)
		if !errors.Is(err, store.ErrNotFound) {
			return true, err
		}
		missing = true
		_, err = call(ctx, c, schemaRetries, "CreateTable", c.client.CreateTable, c.definition(indexes))
		// The table may be in use because another has made it, or because DescribeTable lags.
		inUse := hasCode(err, "ResourceInUseException")
		// Only so many tables may be in the making at once. The quota of tables gives the same error, for good.
		crowded := hasCode(err, "LimitExceededException") && time.Since(began) < settlingTime
		if inUse || crowded {
			return false, nil
		}
		return false, err
	})
	if err != nil {
		return nil, err
	}
	if missing {
		opened.created = time.Now()
	}
	err = c.await(ctx, "point-in-time recovery", func() (bool, error) {
		done, err := c.enableRecovery(ctx)
		if opened.isSettling(err) {
			return false, nil
		}
		return done, err
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// isSettling reports whether err only means that not all of DynamoDB knows the new table yet.
func (t *table) isSettling(err error) bool {
	return errors.Is(err, store.ErrNotFound) && time.Since(t.created) < settlingTime
}

func (c tableClient) definition(indexes []store.Index) *dynamodb.CreateTableInput {
	input := &dynamodb.CreateTableInput{
		TableName:                 &c.name,
		KeySchema:                 keySchema(store.OwnKey()),
		BillingMode:               types.BillingModePayPerRequest,
		DeletionProtectionEnabled: new(true),
	}
	attributes := store.OwnKey()
	for _, want := range indexes {
		attributes = append(attributes, want.Key()...)
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: new(want.IndexName()), KeySchema: keySchema(want.Key()), Projection: projectAll,
		})
	}
	input.AttributeDefinitions = attributeDefinitions(attributes)
	return input
}

func keySchema(key []store.Attribute) []types.KeySchemaElement {
	elements := make([]types.KeySchemaElement, len(key))
	for i, attribute := range key {
		elements[i] = types.KeySchemaElement{AttributeName: &attribute.Name, KeyType: types.KeyTypeHash}
		if attribute.Sort {
			elements[i].KeyType = types.KeyTypeRange
		}
	}
	return elements
}

func attributeDefinitions(attributes []store.Attribute) (definitions []types.AttributeDefinition) {
	for i, a := range attributes {
		if !slices.ContainsFunc(attributes[:i], func(earlier store.Attribute) bool { return earlier.Name == a.Name && earlier.Kind == a.Kind }) {
			kind := types.ScalarAttributeType(wire.Tag(a.Kind))
			definitions = append(definitions, types.AttributeDefinition{AttributeName: &a.Name, AttributeType: kind})
		}
	}
	return definitions
}

// enableRecovery looks first, so as not to reset a recovery period that the user has chosen.
func (c tableClient) enableRecovery(ctx context.Context) (done bool, err error) {
	now, err := call(ctx, c, schemaRetries, "DescribeContinuousBackups", c.client.DescribeContinuousBackups,
		&dynamodb.DescribeContinuousBackupsInput{TableName: &c.name})
	if err != nil {
		return false, err
	}
	recovery := valueOf(valueOf(now.ContinuousBackupsDescription).PointInTimeRecoveryDescription)
	if recovery.PointInTimeRecoveryStatus == types.PointInTimeRecoveryStatusEnabled {
		return true, nil
	}
	_, err = call(ctx, c, schemaRetries, "UpdateContinuousBackups", c.client.UpdateContinuousBackups, &dynamodb.UpdateContinuousBackupsInput{
		TableName:                        &c.name,
		PointInTimeRecoverySpecification: &types.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: new(true)},
	})
	if hasCode(err, "ContinuousBackupsUnavailableException") { // for a moment after the table is made
		return false, nil
	}
	return true, err
}

type description types.TableDescription

func (c tableClient) describe(ctx context.Context) (description, error) {
	out, err := call(ctx, c, schemaRetries, "DescribeTable", c.client.DescribeTable, &dynamodb.DescribeTableInput{TableName: &c.name})
	if err != nil {
		return description{}, err
	}
	return description(valueOf(out.Table)), nil
}

func (d description) info(external bool) store.TableInfo {
	info := store.TableInfo{
		Name: valueOf(d.TableName), External: external, Key: d.attributes(d.KeySchema),
		ID:           cmp.Or(valueOf(d.TableId), valueOf(d.CreationDateTime).UTC().Format(time.RFC3339Nano)),
		ARN:          valueOf(d.TableArn),
		ReadCapacity: int(d.readCapacity()), WriteCapacity: int(d.writeCapacity()),
		Rows: valueOf(d.ItemCount), Bytes: valueOf(d.TableSizeBytes),
	}
	for _, x := range d.indexes() {
		info.AddIndex(x.TableIndex)
	}
	return info
}

// provisioned returns the capacity of a table that is not on demand.
func (d description) provisioned() *types.ProvisionedThroughput {
	capacity := valueOf(d.ProvisionedThroughput)
	if valueOf(d.BillingModeSummary).BillingMode == types.BillingModePayPerRequest || valueOf(capacity.WriteCapacityUnits) == 0 {
		return nil
	}
	return &types.ProvisionedThroughput{ReadCapacityUnits: capacity.ReadCapacityUnits, WriteCapacityUnits: capacity.WriteCapacityUnits}
}

func (d description) writeCapacity() int64 {
	capacity := d.provisioned()
	if capacity != nil {
		return *capacity.WriteCapacityUnits
	}
	warm := cmp.Or(valueOf(valueOf(d.WarmThroughput).WriteUnitsPerSecond), newTableWrites)
	return atMost(warm, valueOf(d.OnDemandThroughput).MaxWriteRequestUnits)
}

func (d description) readCapacity() int64 {
	capacity := d.provisioned()
	if capacity != nil {
		return valueOf(capacity.ReadCapacityUnits)
	}
	warm := cmp.Or(valueOf(valueOf(d.WarmThroughput).ReadUnitsPerSecond), newTableReads)
	return atMost(warm, valueOf(d.OnDemandThroughput).MaxReadRequestUnits)
}

// atMost applies an on-demand table's maximum, which is missing or -1 if there is none.
func atMost(units int64, maximum *int64) int64 {
	if valueOf(maximum) > 0 {
		return min(units, *maximum)
	}
	return units
}

func (d description) attributes(key []types.KeySchemaElement) []store.Attribute {
	attributes := make([]store.Attribute, len(key))
	for i, element := range key {
		attributes[i] = store.Attribute{Name: valueOf(element.AttributeName), Sort: element.KeyType == types.KeyTypeRange}
		for _, defined := range d.AttributeDefinitions {
			if valueOf(defined.AttributeName) == attributes[i].Name {
				attributes[i].Kind = wire.KindOf(string(defined.AttributeType))
			}
		}
	}
	return attributes
}

// valueOf returns what p points to, or the zero value.
func valueOf[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
