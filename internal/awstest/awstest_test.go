package awstest_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	events "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/google/go-cmp/cmp"

	"sluice/internal/awstest"
	"sluice/shared/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantNeeds(t *testing.T, server *awstest.Server, want ...string) {
	t.Helper()
	var got []string
	for _, call := range server.Calls() {
		for _, need := range call.Needs {
			got = append(got, need.Action+" "+strings.Replace(need.Resource, "us-east-1:123456789012", "…", 1))
		}
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Error(diff)
	}
}

// Running twice with the same names shows that a test leaves nothing behind.
func TestServesAndRecords(t *testing.T) {
	t.Run("first", servesAndRecords)
	t.Run("again", servesAndRecords)
}

func servesAndRecords(t *testing.T) {
	server, ctx := awstest.Start(t), t.Context()
	parameters, secrets := ssm.NewFromConfig(server.Config), secretsmanager.NewFromConfig(server.Config)
	objects, tables := s3.NewFromConfig(server.Config), dynamodb.NewFromConfig(server.Config)

	must(parameters.PutParameter(ctx, &ssm.PutParameterInput{Name: new("/s/jobs/a"), Value: new("job"), Type: "String"}))
	listed := must(parameters.GetParametersByPath(ctx, &ssm.GetParametersByPathInput{Path: new("/s/jobs/")}))
	must(secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: new("s/jobs/a"), SecretString: new("secret")}))
	secret := must(secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: new("s/jobs/a")}))

	server.CreateBucket(t, "inbox")
	must(objects.PutObject(ctx, &s3.PutObjectInput{Bucket: new("inbox"), Key: new("März a+b"), Body: strings.NewReader("file")}))
	must(objects.CopyObject(ctx, &s3.CopyObjectInput{Bucket: new("inbox"), Key: new("copy"), CopySource: new("inbox/M%C3%A4rz%20a%2Bb")}))
	object := must(objects.GetObject(ctx, &s3.GetObjectInput{Bucket: new("inbox"), Key: new("copy")}))
	defer object.Body.Close()

	server.CreateTable(t, store.TableInfo{Name: "rows", Key: store.OwnKey()})
	must(tables.BatchWriteItem(ctx, puts("rows", item("1"))))
	row := must(tables.GetItem(ctx, &dynamodb.GetItemInput{TableName: new("rows"), Key: item("1")}))

	got := fmt.Sprintf("%s %s %s %d", *listed.Parameters[0].Value, *secret.SecretString, must(io.ReadAll(object.Body)), len(row.Item))
	if got != "job secret file 1" {
		t.Errorf("got %q", got)
	}
	wantNeeds(t, server,
		"ssm:PutParameter arn:aws:ssm:…:parameter/s/jobs/a",
		"ssm:GetParametersByPath arn:aws:ssm:…:parameter/s/jobs",
		"secretsmanager:CreateSecret arn:aws:secretsmanager:…:secret:s/jobs/a-AbCdEf",
		"secretsmanager:GetSecretValue arn:aws:secretsmanager:…:secret:s/jobs/a-AbCdEf",
		"s3:CreateBucket arn:aws:s3:::inbox",
		"s3:PutObject arn:aws:s3:::inbox/März a+b",
		"s3:PutObject arn:aws:s3:::inbox/copy",
		"s3:GetObject arn:aws:s3:::inbox/März a+b",
		"s3:GetObject arn:aws:s3:::inbox/copy",
		"dynamodb:CreateTable arn:aws:dynamodb:…:table/rows",
		"dynamodb:BatchWriteItem arn:aws:dynamodb:…:table/rows",
		"dynamodb:GetItem arn:aws:dynamodb:…:table/rows",
	)
}

func TestAccept(t *testing.T) {
	server, ctx := awstest.Start(t), t.Context()
	var accepted []func() []awstest.Call
	for _, operation := range []string{"Invoke", "Publish", "PutEvents", "StartExecution"} {
		accepted = append(accepted, server.Accept(operation))
	}
	const machine = "arn:aws:states:us-east-1:123456789012:stateMachine:apply"
	payload := new("payload")
	must(lambda.NewFromConfig(server.Config).Invoke(ctx, &lambda.InvokeInput{FunctionName: new("s-poll"), InvocationType: "Event", Payload: []byte(*payload)}))
	must(sns.NewFromConfig(server.Config).Publish(ctx, &sns.PublishInput{TopicArn: new("arn:aws:sns:us-east-1:123456789012:alerts"), Message: payload}))
	must(eventbridge.NewFromConfig(server.Config).PutEvents(ctx, &eventbridge.PutEventsInput{Entries: []events.PutEventsRequestEntry{{Detail: payload}}}))
	started := must(sfn.NewFromConfig(server.Config).StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: new(machine), Name: new("run"), Input: payload}))
	if !strings.HasSuffix(*started.ExecutionArn, ":execution:apply:run") {
		t.Errorf("started %s", *started.ExecutionArn)
	}
	for i, calls := range accepted {
		got := calls()
		if len(got) != 1 || !strings.Contains(string(got[0].Body), *payload) {
			t.Errorf("operation %d: %+v", i, got)
		}
	}
	wantNeeds(t, server,
		"lambda:InvokeFunction arn:aws:lambda:…:function:s-poll",
		"sns:Publish arn:aws:sns:…:alerts",
		"events:PutEvents arn:aws:events:…:event-bus/default",
		"states:StartExecution arn:aws:states:…:stateMachine:apply",
	)
}

type attributes = map[string]types.AttributeValue

func item(key string, other ...types.AttributeValue) attributes {
	item := attributes{"_id": &types.AttributeValueMemberS{Value: key}}
	if other != nil {
		item["other"] = other[0]
	}
	return item
}

func puts(table string, items ...attributes) *dynamodb.BatchWriteItemInput {
	var writes []types.WriteRequest
	for _, item := range items {
		writes = append(writes, types.WriteRequest{PutRequest: &types.PutRequest{Item: item}})
	}
	return &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{table: writes}}
}

func startWithTable(t *testing.T) (*awstest.Server, *dynamodb.Client) {
	server := awstest.Start(t)
	server.CreateTable(t, store.TableInfo{Name: "rows", Key: store.OwnKey()})
	return server, dynamodb.NewFromConfig(server.Config, func(o *dynamodb.Options) { o.RetryMaxAttempts = 1 })
}

func TestRefusesWhatDynamoDBRefuses(t *testing.T) {
	_, client := startWithTable(t)
	var many []attributes
	for i := range 26 {
		many = append(many, item(fmt.Sprint(i)))
	}
	for name, items := range map[string][]attributes{
		"26 items":     many,
		"a key twice":  {item("1"), item("1")},
		"an empty key": {item("")},
		"no key":       {{"other": &types.AttributeValueMemberS{Value: "x"}}},
		"a large item": {item("1", &types.AttributeValueMemberS{Value: strings.Repeat("x", 400<<10)})},
		"NaN":          {item("1", &types.AttributeValueMemberN{Value: "NaN"})},
		"39 digits":    {item("1", &types.AttributeValueMemberN{Value: strings.Repeat("1", 39)})},
	} {
		if _, err := client.BatchWriteItem(t.Context(), puts("rows", items...)); !strings.Contains(fmt.Sprint(err), "ValidationException") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyALostCallHasAnEffect(t *testing.T) {
	server, client := startWithTable(t)
	for fault, faults := range map[awstest.Fault]awstest.Faults{awstest.Failed: {Failed: 1}, awstest.Throttled: {Throttled: 1}, awstest.Lost: {Lost: 1}} {
		faults.Only = func(call awstest.Call) bool { return call.Operation == "BatchWriteItem" }
		server.Inject(faults)
		_, err := client.BatchWriteItem(t.Context(), puts("rows", item(string(fault))))
		row := must(client.GetItem(t.Context(), &dynamodb.GetItemInput{TableName: new("rows"), Key: item(string(fault))}))
		recorded := slices.ContainsFunc(server.Calls(), func(call awstest.Call) bool { return call.Fault == fault })
		lost := fault == awstest.Lost
		if err == nil || !recorded || (len(row.Item) > 0) != lost || errors.Is(err, io.EOF) != lost {
			t.Errorf("%s: got %v, recorded %v, stored %v", fault, err, recorded, row.Item)
		}
	}
}
