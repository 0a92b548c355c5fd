package awstest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/sivchari/kumo"

	"sluice/internal/dynamosim"
)

// KumoURL starts the process's one kumo. Its services are global, so a second server would rewire them while they are in use.
var KumoURL = sync.OnceValue(func() string { return kumo.NewServer().URL })

var kumoProxy = sync.OnceValue(func() http.Handler { return proxyTo(KumoURL()) })

// Kumo's services call one another at a fixed address through the default transport, as Step Functions
// does for a Lambda task. Those calls must reach our kumo, not whatever listens there.
func init() {
	transport := http.DefaultTransport.(*http.Transport)
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == "localhost:4566" {
			address = strings.TrimPrefix(KumoURL(), "http://")
		}
		return dial(ctx, network, address)
	}
}

// kumoTenant is one test's use of kumo. It makes up for what kumo lacks, and remembers what to remove.
type kumoTenant struct {
	mu        sync.Mutex
	made      []Call
	recovered map[string]bool // the tables with point-in-time recovery
	deletions map[string]int  // by table
}

func startKumo(t testing.TB) http.Handler {
	k := &kumoTenant{recovered: map[string]bool{}, deletions: map[string]int{}}
	t.Cleanup(func() {
		for _, call := range k.made {
			remove(call)
		}
	})
	return k
}

func (k *kumoTenant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	operation, ok := dynamosim.Operation(r)
	if ok && unsupportedByKumo(operation, r) {
		err := errors.New("kumo would get this request wrong: start the server with awstest.FullDynamoDB")
		dynamosim.Invalid(err).Send(w, http.StatusBadRequest)
		return
	}
	call := identify(r, bodyOf(r))
	k.mu.Lock()
	switch call.Operation {
	case "CreateTable", "CreateBucket", "PutParameter", "CreateSecret":
		k.made = append(k.made, call)
	case "UpdateContinuousBackups":
		k.recovered[call.Resource] = true
	case "DeleteTable":
		k.recovered[call.Resource] = false
		k.deletions[call.Resource]++
	}
	recovered := k.recovered[call.Resource]
	k.mu.Unlock()

	switch call.Operation {
	case "UpdateContinuousBackups", "DescribeContinuousBackups":
		dynamosim.Answer(w, http.StatusOK, dynamosim.BackupsJSON(recovered))
	case "DescribeTable":
		k.describeTable(call.Resource, w, r)
	default:
		kumoProxy().ServeHTTP(w, r)
	}
}

var tableID = regexp.MustCompile(`"TableId":"[^"]*"`)

// describeTable keeps a table's ID, which kumo makes up anew for each answer.
func (k *kumoTenant) describeTable(name string, w http.ResponseWriter, r *http.Request) {
	k.mu.Lock() // also for the call, in which kumo writes under a read lock
	answer := recordResponse(kumoProxy(), r)
	id := fmt.Sprintf(`"TableId":"%s-%d"`, name, k.deletions[name])
	k.mu.Unlock()
	dynamosim.Answer(w, answer.Code, tableID.ReplaceAllLiteral(answer.Body.Bytes(), []byte(id)))
}

var notInWord = regexp.MustCompile(`\W`)

// unsupportedByKumo reports whether the request changes indexes or has the older conditions, which kumo ignores,
// or has names that kumo breaks when it pastes them into an expression: odd ones, or so many that "#1" meets "#10".
func unsupportedByKumo(operation string, r *http.Request) bool {
	if strings.HasPrefix(operation, "Batch") {
		return false
	}
	request, _ := dynamosim.ParseRequest(operation, string(bodyOf(r))) // the strict layer has parsed it
	names := slices.Collect(maps.Values(request.ExpressionAttributeNames))
	return operation == "UpdateTable" || request.Expected != nil || len(names) > 36 || slices.ContainsFunc(names, notInWord.MatchString)
}

// remove undoes a call. Errors mean that the call failed, or that the test has undone it.
func remove(call Call) {
	ctx := context.Background()
	config := ConfigFor(KumoURL())
	name := &call.Resource
	config.HTTPClient = http.DefaultClient
	switch call.Operation {
	case "CreateTable":
		_, _ = dynamodb.NewFromConfig(config).DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: name})
	case "PutParameter":
		_, _ = ssm.NewFromConfig(config).DeleteParameter(ctx, &ssm.DeleteParameterInput{Name: name})
	case "CreateSecret":
		_, _ = secretsmanager.NewFromConfig(config).DeleteSecret(ctx,
			&secretsmanager.DeleteSecretInput{SecretId: name, ForceDeleteWithoutRecovery: new(true)})
	case "CreateBucket":
		client := s3.NewFromConfig(config)
		for emptyPage(ctx, client, name) {
		}
		_, _ = client.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: name})
	}
}

// emptyPage deletes a page of a bucket's versions, and reports whether there are more.
func emptyPage(ctx context.Context, client *s3.Client, bucket *string) bool {
	page, err := client.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: bucket})
	if err != nil {
		return false
	}
	drop := func(key, version *string) {
		if version != nil && *version == "null" {
			version = nil
		}
		_, failure := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: bucket, Key: key, VersionId: version})
		err = errors.Join(err, failure)
	}
	for _, version := range page.Versions {
		drop(version.Key, version.VersionId)
	}
	for _, marker := range page.DeleteMarkers {
		drop(marker.Key, marker.VersionId)
	}
	return err == nil && page.IsTruncated != nil && *page.IsTruncated
}
