package dynamo_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/storetest"
	"sluice/shared/record"
	"sluice/shared/store"
)

func TestCreateFinishesWhatItsMakerLeft(t *testing.T) {
	s := start(t)
	stop := s.answer("UpdateContinuousBackups", refusal(400, "AccessDeniedException"))
	if _, err := s.Tables.Create(t.Context(), store.TableName{Name: "t"}, nil); err == nil {
		t.Fatal("Create succeeded without point-in-time recovery")
	}
	stop()
	var early atomic.Bool
	s.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == "UpdateContinuousBackups" && !early.Swap(true) {
			call.Refuse(w, 400, "ContinuousBackupsUnavailableException")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	storetest.Create(t, s.Store, "t")
	storetest.Create(t, s.Store, "t")

	client, name := dynamodb.NewFromConfig(s.aws.Config), new(s.name+".data.t")
	backups, err := client.DescribeContinuousBackups(t.Context(), &dynamodb.DescribeContinuousBackupsInput{TableName: name})
	must(t, err)
	described, err := client.DescribeTable(t.Context(), &dynamodb.DescribeTableInput{TableName: name})
	must(t, err)
	got := fmt.Sprintln(backups.ContinuousBackupsDescription.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus,
		described.Table.BillingModeSummary.BillingMode, *described.Table.DeletionProtectionEnabled, s.count("UpdateContinuousBackups"))
	want := "ENABLED PAY_PER_REQUEST true 3\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATableMadeAgainHasAnotherID(t *testing.T) {
	s := start(t)
	var ids []string
	for range 2 {
		s.aws.CreateTable(t, store.TableInfo{Name: s.name, Key: store.OwnKey()})
		table, err := s.Tables.Open(t.Context(), store.TableName{Name: s.name, External: true})
		must(t, err)
		ids = append(ids, table.Info().ID)
		_, err = dynamodb.NewFromConfig(s.aws.Config).DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: &s.name})
		must(t, err)
	}
	if ids[0] == ids[1] {
		t.Errorf("both have ID %s", ids[0])
	}
}

func TestAStrangersTableIsNotTakenForOurs(t *testing.T) {
	s := start(t)
	s.aws.CreateTable(t, store.TableInfo{Name: s.name + ".data.t", Key: []store.Attribute{{Name: "id", Kind: record.String}}})
	if _, err := s.Tables.Create(t.Context(), store.TableName{Name: "t"}, nil); !strings.Contains(fmt.Sprint(err), "not made by Sluice") {
		t.Errorf("got %v", err)
	}
}

func TestWriteCapacity(t *testing.T) {
	s := start(t)
	for described, want := range map[string]int{
		`"ProvisionedThroughput":{"WriteCapacityUnits":0}`:                                                4000,
		`"ProvisionedThroughput":{"WriteCapacityUnits":7},"WarmThroughput":{"WriteUnitsPerSecond":4000}`:  7,
		`"WarmThroughput":{"WriteUnitsPerSecond":9000},"OnDemandThroughput":{"MaxWriteRequestUnits":-1}`:  9000,
		`"WarmThroughput":{"WriteUnitsPerSecond":9000},"OnDemandThroughput":{"MaxWriteRequestUnits":100}`: 100,
	} {
		stop := s.answer("DescribeTable", func(_ awstest.Call, w http.ResponseWriter) { fmt.Fprintf(w, `{"Table":{%s}}`, described) })
		table, err := s.Tables.Open(t.Context(), store.TableName{Name: "theirs", External: true})
		must(t, err)
		stop()
		if table.Info().WriteCapacity != want {
			t.Errorf("%s: got %d, want %d", described, table.Info().WriteCapacity, want)
		}
	}
}

func TestIndexesChangeOneAtATimeAndSpareTheUsers(t *testing.T) {
	s, sim := simulated(t, dynamosim.Limits{})
	index := func(name string) store.Index {
		return store.Index{Attribute: store.Attribute{Name: name, Kind: record.String}}
	}
	theirs := index("theirs")
	a, b := index("a"), index("b")
	s.aws.CreateTable(t, store.TableInfo{Name: "external", Key: store.OwnKey(), IndexKeys: theirs.Key()})
	sim.SetLimits(dynamosim.Limits{Settling: 2})
	name := store.TableName{Name: "external", External: true}
	table, err := s.Tables.Open(t.Context(), name)
	must(t, err)
	all := []store.Index{theirs, a, b}
	for i, step := range []struct{ want, waiting []store.Index }{{all, []store.Index{b}}, {all, []store.Index{b}}, {all, nil}, {nil, nil}} {
		waiting, err := table.SetIndexes(t.Context(), step.want)
		if err != nil || !slices.Equal(waiting, step.waiting) {
			t.Fatalf("step %d: waiting for %v, %v", i, waiting, err)
		}
	}
	table, err = s.Tables.Open(t.Context(), name)
	must(t, err)
	left := table.Info().IndexKeys
	if !slices.Equal(left, theirs.Key()) {
		t.Errorf("left: %v", left)
	}
}

func TestOnlyLargeBlobsGoInParts(t *testing.T) {
	s := start(t)
	content := strings.Repeat("0123456", 14_300_000)
	storetest.PutBlob(t, s.Blobs, "files/medium", content[:11<<20])
	if storetest.ReadBlob(t, s.Blobs, "files/medium", 0, -1) != content[:11<<20] || s.count("PutObject") != 1 {
		t.Errorf("the content differs, or came in %d parts", s.count("UploadPart"))
	}
	storetest.PutBlob(t, s.Blobs, "files/large", content)
	if storetest.ReadBlob(t, s.Blobs, "files/large", 0, -1) != content || s.count("UploadPart") != 20 {
		t.Errorf("the content differs, or came in %d parts", s.count("UploadPart"))
	}
	s.answer("UploadPart", refusal(403, "AccessDenied"))
	err := s.Blobs.Put(t.Context(), "files/failed", io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))))
	if err == nil || s.count("AbortMultipartUpload") != 1 {
		t.Errorf("got %v and %d aborts", err, s.count("AbortMultipartUpload"))
	}
}

func TestRetireTagsThePlan(t *testing.T) {
	s := start(t)
	storetest.PutBlob(t, s.Blobs, "plans/p", "plan")
	must(t, s.Blobs.MarkForExpiry(t.Context(), "plans/p"))
	out, err := s3.NewFromConfig(s.aws.Config).GetObjectTagging(t.Context(), &s3.GetObjectTaggingInput{Bucket: &s.name, Key: new("plans/p")})
	must(t, err)
	if len(out.TagSet) != 1 || *out.TagSet[0].Key+"="+*out.TagSet[0].Value != "retired=true" {
		t.Errorf("tags: %+v", out.TagSet)
	}
}
