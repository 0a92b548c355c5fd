// Package dynamo is a stack's store: the ledger and the tables in DynamoDB, and blobs in the work bucket.
package dynamo

import (
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"sluice/shared/store"
)

// idleConnections lets every writer of an import keep its connection.
const idleConnections = 256

// New returns the store of the named stack. It makes no call.
func New(cfg aws.Config, stack, workBucket string) store.Store {
	client := dynamodb.NewFromConfig(cfg, func(o *dynamodb.Options) {
		o.Retryer = aws.NopRetryer{} // see retryPolicy
		o.RetryMaxAttempts = 0
		o.APIOptions = append(slices.Clip(o.APIOptions), markCredentialErrors)
		o.HTTPClient = configureHTTP(o.HTTPClient, func(c *awshttp.BuildableClient) *awshttp.BuildableClient {
			return c.WithTransportOptions(func(t *http.Transport) {
				t.MaxIdleConns, t.MaxIdleConnsPerHost = idleConnections, idleConnections
				t.WriteBufferSize = 64 << 10 // most batches leave in one piece
			})
		})
	})
	return store.Store{
		Entries: entries{table: tableClient{client: client, name: stack + ".control"}},
		Blobs:   newBlobs(cfg, workBucket),
		Tables:  tables{client: client, prefix: stack + ".data."},
	}
}

// configureHTTP adjusts the SDK's own HTTP client, which holds settings such as AWS_CA_BUNDLE. Any other is left alone.
func configureHTTP(client aws.HTTPClient, tune func(*awshttp.BuildableClient) *awshttp.BuildableClient) aws.HTTPClient {
	buildable, ok := client.(*awshttp.BuildableClient)
	if ok {
		return tune(buildable)
	}
	return client
}
