package dynamo

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"sluice/shared/store"
)

func (b blobs) Delete(ctx context.Context, name string) error {
	_, err := b.downloads.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.bucket, Key: &name})
	return b.explain("DeleteObject", name, err)
}

func (t tables) Delete(ctx context.Context, name string) error {
	opened, err := t.open(ctx, store.TableName{Name: name}) // which refuses a table that Sluice has not made
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	c := opened.tableClient
	return c.await(ctx, "DynamoDB to delete it", func() (bool, error) {
		err := c.requestDeletion(ctx)
		if hasCode(err, "ResourceInUseException") { // it is being changed or deleted
			return false, nil
		}
		if errors.Is(err, store.ErrNotFound) {
			return true, nil
		}
		return true, err
	})
}

func (c tableClient) requestDeletion(ctx context.Context) error {
	described, err := c.describe(ctx)
	if err != nil {
		return err
	}
	if valueOf(described.DeletionProtectionEnabled) {
		unprotect := &dynamodb.UpdateTableInput{TableName: &c.name, DeletionProtectionEnabled: new(false)}
		if _, err := call(ctx, c, schemaRetries, "UpdateTable", c.client.UpdateTable, unprotect); err != nil {
			return err
		}
	}
	_, err = call(ctx, c, schemaRetries, "DeleteTable", c.client.DeleteTable, &dynamodb.DeleteTableInput{TableName: &c.name})
	return err
}
