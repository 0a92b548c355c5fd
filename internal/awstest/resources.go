package awstest

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo/wire"
)

// CreateBucket makes a bucket.
func (s *Server) CreateBucket(t testing.TB, name string) {
	t.Helper()
	if _, err := s3.NewFromConfig(s.Config).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name}); err != nil {
		t.Fatal(err)
	}
}

// CreateLedger makes the ledger's table of a stack.
func (s *Server) CreateLedger(t testing.TB, stack string) {
	t.Helper()
	s.CreateTable(t, store.TableInfo{
		Name: stack + ".control",
		Key:  []store.Attribute{{Name: "pk", Kind: record.String}, {Name: "sk", Kind: record.String, Sort: true}},
	})
}

// CreateTable makes a table as a user would, with info's Name and Key, provisioned if it has a WriteCapacity.
// For each of IndexKeys it has an index "by-NAME" that holds only keys.
func (s *Server) CreateTable(t testing.TB, info store.TableInfo) {
	t.Helper()
	input := &dynamodb.CreateTableInput{TableName: &info.Name, BillingMode: types.BillingModePayPerRequest}
	units := int64(info.WriteCapacity)
	if units > 0 {
		input.BillingMode = types.BillingModeProvisioned
		input.ProvisionedThroughput = &types.ProvisionedThroughput{ReadCapacityUnits: &units, WriteCapacityUnits: &units}
	}
	schema := func(key ...store.Attribute) (elements []types.KeySchemaElement) {
		for i, attribute := range key {
			elements = append(elements, types.KeySchemaElement{AttributeName: &attribute.Name, KeyType: []types.KeyType{"HASH", "RANGE"}[i]})
			input.AttributeDefinitions = append(input.AttributeDefinitions,
				types.AttributeDefinition{AttributeName: &attribute.Name, AttributeType: types.ScalarAttributeType(wire.Tag(attribute.Kind))})
		}
		return elements
	}
	input.KeySchema = schema(info.Key...)
	for _, attribute := range info.IndexKeys {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: new("by-" + attribute.Name), KeySchema: schema(attribute), ProvisionedThroughput: input.ProvisionedThroughput,
			Projection: &types.Projection{ProjectionType: types.ProjectionTypeKeysOnly},
		})
	}
	if _, err := dynamodb.NewFromConfig(s.Config).CreateTable(t.Context(), input); err != nil {
		t.Fatal(err)
	}
}
