package dynamo_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/storetest"
	"sluice/shared/record"
	"sluice/shared/store"
	"sluice/shared/store/dynamo"
)

func TestFailureToRefreshCredentialsIsTransient(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	var failures atomic.Int32
	config := s.aws.Config.Copy()
	config.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		if failures.Add(-1) >= 0 {
			return aws.Credentials{}, &smithy.GenericAPIError{Code: "AccessDenied", Message: "the provider's own fault"}
		}
		return s.aws.Config.Credentials.Retrieve(ctx)
	})
	flaky := dynamo.New(config, s.name, s.name)
	table := storetest.Create(t, flaky, "t")
	_, changes := someRows(1)

	failures.Store(2)
	_, writeErr := table.Write(t.Context(), changes)
	_, patchErr := table.Patch(t.Context(), changes[0])
	for _, err := range []error{writeErr, patchErr} {
		if !errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrUnanswered) {
			t.Errorf("got %v", err)
		}
	}
	failures.Store(2)
	must(t, flaky.Entries.CompareAndSwap(t.Context(), store.Entry{Partition: "p", Key: "k", Version: "1", Body: []byte("{}")}, ""))
	failures.Store(2)
	storetest.PutBlob(t, flaky.Blobs, "plans/p", "plan")
	failures.Store(2)
	if storetest.ReadBlob(t, flaky.Blobs, "plans/p", 0, -1) != "plan" {
		t.Error("the blob has changed")
	}
	failures.Store(2)
	if len(storetest.Scan(t, table)) != 0 {
		t.Error("a write went out without credentials")
	}
}

func TestExpiredTokenIsTransient(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	table := storetest.Create(t, s.Store, "t")
	s.answer("BatchWriteItem", refusal(400, "ExpiredTokenException"))
	_, changes := someRows(1)
	if _, err := table.Write(t.Context(), changes); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestWrongClockIsCorrectedForTheNextWrite(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	table := storetest.Create(t, s.Store, "t")
	s.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		serverTime := time.Now().Add(time.Hour)
		w.Header().Set("Date", serverTime.UTC().Format(http.TimeFormat))
		signed, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
		if serverTime.Sub(signed).Abs() > 15*time.Minute {
			call.Refuse(w, http.StatusBadRequest, "InvalidSignatureException")
			return
		}
		next.ServeHTTP(w, r)
	})
	_, changes := someRows(1)
	if _, err := table.Write(t.Context(), changes); !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	_, err := table.Write(t.Context(), changes)
	must(t, err)
}

func TestPatchCarriesEveryKindOfValue(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	table := storetest.Create(t, s.Store, "t")
	number, _ := record.ParseNumber("-1.5")
	text := record.StringOf("é\"")
	binary := record.Value{Kind: record.Binary, Text: "\x00\xff"}
	want := storetest.Rows{}
	for i, value := range []record.Value{
		text, record.StringOf(""), number, binary, record.BoolOf(true), record.BoolOf(false), {Kind: record.Null},
		{Kind: record.Map}, {Kind: record.Map, Text: string(storetest.Item("a", "1"))},
		record.ListOf(nil), record.ListOf([]record.Value{text, number}),
		record.SetOf(record.StringSet, []record.Value{text}),
		record.SetOf(record.NumberSet, []record.Value{number}),
		record.SetOf(record.BinarySet, []record.Value{binary}),
	} {
		key := string(rune('a' + i))
		first := record.NewItem([]record.Field{{Name: "size[1]", Value: value}})
		want[key] = record.NewItem([]record.Field{{Name: "a.b", Value: value}})
		for _, change := range []store.Change{
			{Op: store.Insert, Key: key, After: first},
			{Op: store.Update, Key: key, Before: first, After: want[key]},
		} {
			_, err := table.Patch(t.Context(), change)
			must(t, err)
		}
	}
	got := storetest.Scan(t, table)
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
