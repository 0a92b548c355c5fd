package dynamo

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"sluice/shared/store"
)

var projectAll = &types.Projection{ProjectionType: types.ProjectionTypeAll}

type index struct {
	store.TableIndex
	projectsAll, deleting bool
}

func (d description) indexes() (all []index) {
	projectsAll := func(p *types.Projection) bool { return valueOf(p).ProjectionType == types.ProjectionTypeAll }
	for _, x := range d.GlobalSecondaryIndexes {
		deleting := x.IndexStatus == types.IndexStatusDeleting
		ready := !deleting && x.IndexStatus != types.IndexStatusCreating
		all = append(all, index{
			TableIndex:  store.TableIndex{Name: valueOf(x.IndexName), Key: d.attributes(x.KeySchema), Ready: ready},
			projectsAll: projectsAll(x.Projection),
			deleting:    deleting,
		})
	}
	for _, x := range d.LocalSecondaryIndexes {
		all = append(all, index{
			TableIndex:  store.TableIndex{Name: valueOf(x.IndexName), Key: d.attributes(x.KeySchema), Ready: true},
			projectsAll: projectsAll(x.Projection),
		})
	}
	return all
}

// isBusy reports whether DynamoDB would refuse another change to the table's indexes.
func (d description) isBusy() bool {
	return d.TableStatus != types.TableStatusActive || slices.ContainsFunc(d.indexes(), func(x index) bool { return !x.Ready })
}

func isBusyError(err error) bool {
	return hasCode(err, "ResourceInUseException", "LimitExceededException")
}

func (t *table) SetIndexes(ctx context.Context, want []store.Index) (waiting []store.Index, err error) {
	d, err := t.dropIndexes(ctx, want)
	for i := 0; i < len(want) && err == nil; i++ {
		switch {
		case slices.ContainsFunc(d.indexes(), func(x index) bool { return x.Serves(want[i], t.info.Key) }):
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
func (t *table) dropIndexes(ctx context.Context, want []store.Index) (d description, err error) {
	err = t.await(ctx, "an index to be deleted", func() (done bool, err error) {
		d, err = t.describe(ctx)
		if err != nil {
			return false, err
		}
		unwanted := slices.DeleteFunc(d.indexes(), func(x index) bool {
			isWanted := slices.ContainsFunc(want, func(w store.Index) bool { return slices.Equal(x.Key, w.Key()) })
			return !strings.HasPrefix(x.Name, store.IndexPrefix) || isWanted && !x.deleting
		})
		if len(unwanted) == 0 || slices.ContainsFunc(unwanted, func(x index) bool { return x.deleting }) {
			return len(unwanted) == 0, nil
		}
		_, err = call(ctx, t.tableClient, schemaRetries, "UpdateTable", t.client.UpdateTable, &dynamodb.UpdateTableInput{
			TableName:                   &t.name,
			GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Delete: &types.DeleteGlobalSecondaryIndexAction{IndexName: &unwanted[0].Name}}},
		})
		if isBusyError(err) || hasCode(err, "ResourceNotFoundException") {
			return false, nil
		}
		return false, err
	})
	return d, err
}

func (t *table) addIndex(ctx context.Context, d description, want store.Index) error {
	info := d.info(t.info.External)
	_, err := call(ctx, t.tableClient, schemaRetries, "UpdateTable", t.client.UpdateTable, &dynamodb.UpdateTableInput{
		TableName:            &t.name,
		AttributeDefinitions: attributeDefinitions(slices.Concat(info.Key, info.IndexKeys, want.Key())),
		GlobalSecondaryIndexUpdates: []types.GlobalSecondaryIndexUpdate{{Create: &types.CreateGlobalSecondaryIndexAction{
			IndexName: new(want.IndexName()), KeySchema: keySchema(want.Key()), Projection: projectAll,
			ProvisionedThroughput: d.provisioned(),
		}}},
	})
	return err
}
