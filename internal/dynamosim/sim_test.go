package dynamosim

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The store's contract suite and awstest's tests cover what the simulator stores and refuses.

type response struct {
	Code             string `json:"__type"`
	UnprocessedItems map[string][]json.RawMessage
}

func (s *Sim) call(t testing.TB, operation, body string) (r response) {
	t.Helper()
	request, answer := httptest.NewRequest("POST", "/", strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	s.ServeHTTP(answer, request)
	if err := json.Unmarshal(answer.Body.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func withTable(t testing.TB, limits Limits) *Sim {
	s := New(limits)
	s.call(t, "CreateTable", `{"TableName":"rows","KeySchema":[{"AttributeName":"k","KeyType":"HASH"}],
		"AttributeDefinitions":[{"AttributeName":"k","AttributeType":"S"}]}`)
	return s
}

func batch(first int, attributes string) string {
	puts := make([]string, 25)
	for i := range puts {
		puts[i] = fmt.Sprintf(`{"PutRequest":{"Item":{"k":{"S":"%d"}%s}}}`, first+i, attributes)
	}
	return `{"RequestItems":{"rows":[` + strings.Join(puts, ",") + `]}}`
}

func TestUnits(t *testing.T) {
	s := withTable(t, Limits{})
	const key = `"Key":{"k":{"S":"1"}}`
	sized := func(size int) string { return `"Item":{"k":{"S":"1"},"a":{"S":"` + strings.Repeat("x", size-3) + `"}}` }
	indexed := func(value, other string) string {
		return `"Item":{"k":{"S":"2"},"i":{"S":"` + value + `"},"a":{"S":"` + other + `"}}`
	}
	for i, step := range []struct {
		operation, body string
		read, written   float64
	}{
		{"PutItem", sized(1024), 0, 1},
		{"PutItem", sized(4097), 0, 5},
		{"GetItem", key + `,"ConsistentRead":true`, 2, 0},
		{"GetItem", key, 1, 0},
		{"PutItem", sized(10), 0, 5}, // the larger of old and new
		{"PutItem", sized(10) + `,"ConditionExpression":"attribute_not_exists(#k)","ExpressionAttributeNames":{"#k":"k"}`, 0, 1},
		{"DeleteItem", key, 0, 1},
		{"DeleteItem", key, 0, 1},
		{"GetItem", key, 0.5, 0},
		{"UpdateTable", `"AttributeDefinitions":[{"AttributeName":"i","AttributeType":"S"}],"GlobalSecondaryIndexUpdates":[{"Create":
			{"IndexName":"by-i","KeySchema":[{"AttributeName":"i","KeyType":"HASH"}],"Projection":{"ProjectionType":"ALL"}}}]`, 0, 0},
		{"PutItem", sized(10), 0, 1},
		{"PutItem", indexed("x", "1"), 0, 2},
		{"PutItem", indexed("x", "1"), 0, 1},
		{"PutItem", indexed("x", "2"), 0, 2},
		{"PutItem", indexed("y", "2"), 0, 3},
		{"Scan", `"ConsistentRead":true`, 1, 0}, // a page is rounded up once
	} {
		before := s.Usage("rows")
		r := s.call(t, step.operation, `{"TableName":"rows",`+step.body+`}`)
		after := s.Usage("rows")
		if after.ReadUnits-before.ReadUnits != step.read || after.WriteUnits-before.WriteUnits != step.written {
			t.Errorf("step %d: %+v became %+v (%s)", i, before, after, r.Code)
		}
	}
}

func TestCapacityAndLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withTable(t, Limits{WriteCapacity: 30, ReadCapacity: 1})
		const throttled = "ProvisionedThroughputExceededException"
		for i, want := range []struct {
			unprocessed int
			code        string
		}{{0, ""}, {20, ""}, {0, throttled}} {
			r := s.call(t, "BatchWriteItem", batch(25*i, ""))
			if len(r.UnprocessedItems["rows"]) != want.unprocessed || r.Code != want.code {
				t.Errorf("batch %d: %d handed back, %q", i, len(r.UnprocessedItems["rows"]), r.Code)
			}
		}
		for _, want := range []string{"", throttled} {
			r := s.call(t, "Scan", `{"TableName":"rows","ConsistentRead":true}`)
			if r.Code != want {
				t.Errorf("Scan: %q, want %q", r.Code, want)
			}
		}
		got, want := s.Usage("rows"), (Usage{ReadUnits: 1, WriteUnits: 30, Throttled: 46, Rows: 30, Bytes: 80})
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}

		s.SetLimits(Limits{WriteCapacity: 30, Latency: 100 * time.Millisecond})
		for i := range 101 {
			s.call(t, "BatchWriteItem", batch(25*i, ""))
		}
		units := s.Usage("rows").WriteUnits - 30
		if units < 300 || units > 301 {
			t.Errorf("ten seconds took %v units", units)
		}
	})
}

func TestRefusesWhatItDoesNotKnow(t *testing.T) {
	s := withTable(t, Limits{})
	const placeholders = `,"ExpressionAttributeNames":{"#a":"a"},"ExpressionAttributeValues":{":a":{"N":"1"}}}`
	for operation, body := range map[string]string{
		"TransactWriteItems": `{}`,
		"Scan":               `{"TableName":"rows","FilterExpression":"#a = :a"` + placeholders,
		"PutItem":            `{"TableName":"rows","Item":{"k":{"S":"1"}},"ConditionExpression":"#a < :a"` + placeholders,
		"UpdateItem":         `{"TableName":"rows","Key":{"k":{"S":"1"}},"UpdateExpression":"ADD #a :a"` + placeholders,
	} {
		r := s.call(t, operation, body)
		if r.Code != "ValidationException" {
			t.Errorf("%s: %q", operation, r.Code)
		}
	}
}

// BenchmarkFill leaves out the network. With -benchtime 400000x it stores ten million rows of about 160 bytes.
func BenchmarkFill(b *testing.B) {
	s := withTable(b, Limits{})
	attributes, rows := "", 0
	for i := range 9 {
		attributes += fmt.Sprintf(`,"column%d":{"S":"some words"}`, i)
	}
	for ; b.Loop(); rows += 25 {
		s.call(b, "BatchWriteItem", batch(rows, attributes))
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(s.Usage("rows").Rows)/b.Elapsed().Seconds(), "rows/s")
	b.ReportMetric(float64(memory.HeapAlloc)/float64(rows), "B/row")
}
