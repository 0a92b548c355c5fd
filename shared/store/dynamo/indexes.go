package dynamo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/store"
)

// indexPrefix marks the indexes that Sluice made. It touches no others.
const indexPrefix = "sluice."

var (
	projectAll    = &types.Projection{ProjectionType: types.ProjectionTypeAll}
	invalidInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// IndexName returns the name of Sluice's index on a column: "sluice.COLUMN", or, where
// DynamoDB cannot take that, what it can take of it and a hash.
func IndexName(column string) string {
	const longest = 200
	valid := invalidInName.ReplaceAllString(column, "_")
	if valid == column && len(valid) <= longest {
		return indexPrefix + column
	}
	hash := sha256.Sum256([]byte(column))
	return fmt.Sprintf("%s%.*s.%x", indexPrefix, longest, valid, hash[:4])
}

type index struct {
	name            string
	key             []store.Attribute
	projectsAll     bool
	ready, deleting bool
}

func (d description) indexes() (all []index) {
	projectsAll := func(p *types.Projection) bool { return valueOf(p).ProjectionType == types.ProjectionTypeAll }
	for _, x := range d.GlobalSecondaryIndexes {
		deleting := x.IndexStatus == types.IndexStatusDeleting
		ready := !deleting && x.IndexStatus != types.IndexStatusCreating
		all = append(all, index{
			name: valueOf(x.IndexName), key: d.attributes(x.KeySchema), projectsAll: projectsAll(x.Projection), ready: ready, deleting: deleting,
		})
	}
	for _, x := range d.LocalSecondaryIndexes {
		all = append(all, index{name: valueOf(x.IndexName), key: d.attributes(x.KeySchema), projectsAll: projectsAll(x.Projection), ready: true})
	}
	return all
}

// covers reports whether the index has every row with a value for attribute. It leaves out
// the rows that lack any of its keys, so the others must be keys of the table.
func (x index) covers(attribute store.Attribute, tableKey []store.Attribute) bool {
	return x.key[0] == attribute && !slices.ContainsFunc(x.key[1:], func(other store.Attribute) bool {
		return !other.Sort || !slices.ContainsFunc(tableKey, func(key store.Attribute) bool { return key.Name == other.Name })
	})
}

// isBusy reports whether DynamoDB would refuse another change to the table's indexes.
func (d description) isBusy() bool {
	return d.TableStatus != types.TableStatusActive || slices.ContainsFunc(d.indexes(), func(x index) bool { return !x.ready })
}

func isBusyError(err error) bool {
	return hasCode(err, "ResourceInUseException", "LimitExceededException")
}

func (t *table) SetIndexes(ctx context.Context, want []store.Attribute) (waiting []store.Attribute, err error) {
	d, err := t.dropIndexes(ctx, want)
	for i := 0; i < len(want) && err == nil; i++ {
		switch {
		case slices.ContainsFunc(d.indexes(), func(x index) bool { return x.covers(want[i], t.info.Key) }):
		case d.isBusy():
			waiting = append(waiting, want[i])
		default:
			err = t.addIndex(ctx, d, want[i])
			if isBusyError(err) {
				waiting, err = append(waiting, want[i]), nil
			}
			if err == nil {
				d, err = t.describe(ctx)
			}
		}
	}
	return waiting, err
}

// dropIndexes waits until Sluice's unwanted indexes are gone, since each refuses other kinds of value while it lasts.
func (t *table) dropIndexes(ctx context.Context, want []store.Attribute) (d description, err error) {
	err = t.await(ctx, "an index to be deleted", func() (done bool, err error) {
		d, err = t.describe(ctx)
		if err != nil {
			return false, err
		}
		unwanted := slices.DeleteFunc(d.indexes(), func(x index) bool {
			return !strings.HasPrefix(x.name, indexPrefix) || slices.Contains(want, x.key[0]) && !x.deleting
		})
		if len(unwanted) == 0 || slices.ContainsFunc(unwanted, func(x index) bool { return x.deleting }) {
			return len(unwanted) == 0, nil
		}
		_, err = call(ctx, t.tableClient, schemaRetries, "UpdateTable", t.client.UpdateTable, &dynamodb.UpdateTableInput{
			TableName:                   &t.name,
			GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Delete: &types.DeleteGlobalSecondaryIndexAction{IndexName: &unwanted[0].name}}},
		})
		if isBusyError(err) || hasCode(err, "ResourceNotFoundException") {
			return false, nil
		}
		return false, err
	})
	return d, err
}

func (t *table) addIndex(ctx context.Context, d description, attribute store.Attribute) error {
	info := d.info(t.info.External)
	_, err := call(ctx, t.tableClient, schemaRetries, "UpdateTable", t.client.UpdateTable, &dynamodb.UpdateTableInput{
		TableName:            &t.name,
		AttributeDefinitions: attributeDefinitions(slices.Concat(info.Key, info.IndexKeys, []store.Attribute{attribute})),
		GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Create: &types.CreateGlobalSecondaryIndexAction{
			IndexName: new(IndexName(attribute.Name)), KeySchema: keySchema(attribute), Projection: projectAll,
			ProvisionedThroughput: d.provisioned(),
		}}},
	})
	return err
}
