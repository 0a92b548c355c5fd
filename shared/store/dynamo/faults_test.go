package dynamo_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/storetest"
	"sluice/shared/store"
)

func (s stack) count(operation string) (n int) {
	for _, call := range s.aws.Calls() {
		if call.Operation == operation {
			n++
		}
	}
	return n
}

type responder func(awstest.Call, http.ResponseWriter)

// answer takes the emulator's place for the calls of one operation.
func (s stack) answer(operation string, with responder) (stop func()) {
	return s.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == operation {
			with(call, w)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func refusal(status int, code string) responder {
	return func(call awstest.Call, w http.ResponseWriter) { call.Refuse(w, status, code) }
}

func someRows(n int) (storetest.Rows, []store.Change) {
	rows := storetest.Rows{}
	var changes []store.Change
	for i := range n {
		key := fmt.Sprint("key", i)
		rows[key] = storetest.Item("n", fmt.Sprint(i))
		changes = append(changes, store.Change{Op: store.Insert, Key: key, After: rows[key]})
	}
	return rows, changes
}

func TestWritesMakeOneAttemptAndClassifyIt(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	storetest.Create(t, s.Store, "t")
	table, err := s.Tables.Open(t.Context(), store.TableName{Name: "t"})
	must(t, err)
	_, changes := someRows(1)
	writes := map[string]func() (store.Written, error){
		"BatchWriteItem": func() (store.Written, error) { return table.Write(t.Context(), changes) },
		"PutItem":        func() (store.Written, error) { return table.Patch(t.Context(), changes[0]) },
	}
	withHeader := func(name, value string) responder {
		return func(_ awstest.Call, w http.ResponseWriter) {
			w.Header().Set(name, value)
			fmt.Fprint(w, "{}")
		}
	}
	for name, c := range map[string]struct {
		with responder
		want error
		says string // nothing for a write that is handed back
	}{
		"over capacity": {with: refusal(400, "ProvisionedThroughputExceededException")},
		"throttled":     {with: refusal(400, "ThrottlingException")},
		"account limit": {with: refusal(400, "RequestLimitExceeded")},
		"transaction":   {with: refusal(400, "TransactionConflictException")},
		"internal":      {refusal(500, "InternalServerError"), store.ErrUnavailable, "InternalServerError"},
		"gateway":       {func(_ awstest.Call, w http.ResponseWriter) { http.Error(w, "<html>", http.StatusBadGateway) }, store.ErrUnavailable, "502"},
		"dropped":       {func(awstest.Call, http.ResponseWriter) { panic(http.ErrAbortHandler) }, store.ErrUnanswered, "EOF"},
		"cut short":     {withHeader("Content-Length", "100"), store.ErrUnanswered, "EOF"},
		"damaged":       {withHeader("X-Amz-Crc32", "1"), store.ErrUnanswered, "checksum"},
		"deleted":       {refusal(400, "ResourceNotFoundException"), store.ErrNotFound, "not found"},
		"denied":        {refusal(400, "AccessDeniedException"), nil, "allow dynamodb:OPERATION"},
		"invalid":       {refusal(400, "ValidationException"), store.ErrInvalid, "ValidationException"},
		"timed out":     {refusal(408, "RequestTimeoutException"), store.ErrUnanswered, "RequestTimeoutException"},
		"not DynamoDB":  {func(_ awstest.Call, w http.ResponseWriter) { fmt.Fprint(w, "<html>") }, nil, "unreadable"},
	} {
		for operation, write := range writes {
			before, stop := s.count(operation), s.answer(operation, c.with)
			written, err := write()
			stop()
			attempts := s.count(operation) - before
			if attempts != 1 {
				t.Errorf("%s, %s: %d attempts", name, operation, attempts)
			}
			if c.says == "" {
				if err != nil || !slices.Equal(written.Unprocessed, changes) {
					t.Errorf("%s, %s: %+v, %v", name, operation, written, err)
				}
				continue
			}
			for _, class := range []error{store.ErrUnavailable, store.ErrUnanswered, store.ErrNotFound, store.ErrInvalid} {
				if errors.Is(err, class) != errors.Is(c.want, class) {
					t.Errorf("%s, %s: got %v, want %v", name, operation, err, c.want)
				}
			}
			said := fmt.Sprint(err)
			if !strings.Contains(said, strings.ReplaceAll(c.says, "OPERATION", operation)) || !strings.Contains(said, s.name+".data.t") {
				t.Errorf("%s, %s: %q lacks %q or the table", name, operation, said, c.says)
			}
		}
	}
}

func TestAWriteGivenUpMayStillLand(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	table := storetest.Create(t, s.Store, "t")
	ctx, cancel := context.WithCancel(t.Context())
	s.answer("BatchWriteItem", func(awstest.Call, http.ResponseWriter) {
		cancel()
		<-t.Context().Done()
	})
	_, changes := someRows(1)
	if _, err := table.Write(ctx, changes); !errors.Is(err, store.ErrUnanswered) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWriteHandsBackExactlyWhatDidNotLand(t *testing.T) {
	s := start(t)
	table := storetest.Create(t, s.Store, "t")
	want, changes := someRows(store.MaxBatch)
	stored := storetest.Rows{}
	for i := range 10 {
		changes[i] = store.Change{Op: store.Delete, Key: changes[i].Key}
		stored[changes[i].Key] = ""
		delete(want, changes[i].Key)
	}
	storetest.Put(t, table, stored)
	s.aws.Inject(awstest.Faults{Seed: 1, HandedBack: 0.5})
	written, err := table.Write(t.Context(), changes)
	must(t, err)
	for _, change := range written.Unprocessed {
		delete(want, change.Key)
		if change.Op == store.Delete {
			want[change.Key] = ""
		}
	}
	back := len(written.Unprocessed)
	got := storetest.Scan(t, table)
	if !maps.Equal(got, want) || back == 0 || int(written.Units) != len(changes)-back {
		t.Errorf("%d handed back, %v units, and the table has %q", back, written.Units, got)
	}
}

func TestReadsAndTheLedgerOutlastFaults(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	s.aws.Inject(awstest.Faults{Seed: 2, Failed: 0.1, Throttled: 0.1, Lost: 0.1, Only: func(c awstest.Call) bool { return c.Operation != "BatchWriteItem" }})
	table := storetest.Create(t, s.Store, "t")
	rows, _ := someRows(500)
	storetest.Put(t, table, rows)
	s.aws.Inject(awstest.Faults{Seed: 3, Failed: 0.1, Throttled: 0.1, Lost: 0.1, HandedBack: 0.2})
	got, units := storetest.Get(t, table, slices.Collect(maps.Keys(rows))...)
	if !maps.Equal(got, rows) || units != 500 {
		t.Errorf("Get gave %d rows for %v units", len(got), units)
	}
	old := ""
	for i := range 10 {
		got := storetest.Scan(t, table)
		if !maps.Equal(got, rows) {
			t.Errorf("Scan gave %d rows", len(got))
		}
		version := fmt.Sprint(i)
		must(t, s.Entries.CompareAndSwap(t.Context(), store.Entry{Partition: "p", Key: "k", Version: version, Body: []byte("{}")}, old))
		storetest.PutBlob(t, s.Blobs, "plans/p", version)
		old = storetest.ReadBlob(t, s.Blobs, "plans/p", 0, -1)
		if old != version {
			t.Errorf("the blob is %q, not %q", old, version)
		}
	}
}

func TestReadsWaitForCapacity(t *testing.T) {
	s, sim := simulated(t, dynamosim.Limits{ReadCapacity: 300})
	table := storetest.Create(t, s.Store, "t")
	rows, _ := someRows(500)
	storetest.Put(t, table, rows)
	got, units := storetest.Get(t, table, slices.Collect(maps.Keys(rows))...)
	used := sim.Usage(table.Info().Name)
	if !maps.Equal(got, rows) || units != used.ReadUnits {
		t.Errorf("Get gave %d rows for %v units; the table says %+v", len(got), units, used)
	}
}

func TestDeniedBlobsNameTheAction(t *testing.T) {
	s := start(t)
	s.answer("GetObject", refusal(403, "AccessDenied"))
	_, err := s.Blobs.Open(t.Context(), "plans/p", 0, -1)
	if !strings.Contains(fmt.Sprint(err), "s3://"+s.name+"/plans/p: access denied; allow s3:GetObject") {
		t.Errorf("got %v", err)
	}
}
