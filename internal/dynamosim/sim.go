// Package dynamosim stands in for DynamoDB in benchmarks and large tests. It is fast, refuses what DynamoDB
// refuses, counts capacity units as DynamoDB does, and can be slowed and throttled.
//
// It knows the calls and expressions that Sluice and a plain batch loader use, and refuses the rest. Sort keys
// are ordered as text, a query of an index reads the whole table, and capacity is not divided among partitions.
package dynamosim

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Limits make the simulator more like the service. The zero Limits hold nothing back.
type Limits struct {
	// Latency is added to each call.
	Latency time.Duration
	// ReadCapacity and WriteCapacity are each table's units a second. A table saves up one second's worth.
	ReadCapacity, WriteCapacity int
	// Settling is how many DescribeTable calls see a table or an index as being created or deleted.
	Settling int
}

// Usage is what a table has served.
type Usage struct {
	ReadUnits, WriteUnits float64
	// Throttled counts the items and calls that were handed back or refused for lack of capacity.
	Throttled int
	// Rows and Bytes are what the table holds.
	Rows, Bytes int
}

// Sim is an http.Handler that answers as DynamoDB. Serve it on 127.0.0.1, or give it to awstest.Simulated.
type Sim struct {
	limits atomic.Pointer[Limits]
	mu     sync.RWMutex
	tables map[string]*table
}

// New returns a simulator without tables.
func New(limits Limits) *Sim {
	s := &Sim{tables: map[string]*table{}}
	s.SetLimits(limits)
	return s
}

// SetLimits replaces the limits, for example after a table has been filled.
func (s *Sim) SetLimits(limits Limits) { s.limits.Store(&limits) }

// Usage returns what the table has served since it was made, or nothing if there is no such table.
func (s *Sim) Usage(name string) Usage {
	t, err := s.find(name)
	if err != nil {
		return Usage{}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return Usage{
		ReadUnits:  t.reads.used,
		WriteUnits: t.writes.used,
		Throttled:  t.reads.refused + t.writes.refused,
		Rows:       t.rows.count,
		Bytes:      t.rows.bytes,
	}
}

func (s *Sim) find(name string) (*table, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	t := s.tables[name]
	if t != nil {
		return t, nil
	}
	return nil, notFound(name)
}

func notFound(name string) error {
	return &Fault{Code: "ResourceNotFoundException", Message: "Requested resource not found: " + name}
}

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body strings.Builder
	length := max(int(r.ContentLength), 512)
	body.Grow(length)
	if _, err := io.CopyBuffer(&body, r.Body, make([]byte, min(length, 4096))); err != nil {
		panic(http.ErrAbortHandler)
	}
	operation, _ := Operation(r)
	answer, err := s.serve(operation, body.String())
	time.Sleep(s.limits.Load().Latency)
	if err == nil {
		Answer(w, http.StatusOK, answer)
		return
	}
	fault, ok := errors.AsType[*Fault](err)
	if !ok {
		fault = Invalid(err)
	}
	fault.Send(w, http.StatusBadRequest)
}

// operations are those on one table that exists. They run under its lock.
var operations = map[string]func(*table, *Request) ([]byte, error){
	"DescribeTable":             (*table).describe,
	"UpdateTable":               (*table).update,
	"DescribeContinuousBackups": (*table).describeBackups,
	"UpdateContinuousBackups":   (*table).updateBackups,
	"BatchWriteItem":            (*table).batchWrite,
	"PutItem":                   (*table).putItem,
	"UpdateItem":                (*table).updateItem,
	"DeleteItem":                (*table).deleteItem,
	"BatchGetItem":              (*table).batchGet,
	"GetItem":                   (*table).getItem,
	"Scan":                      (*table).scan,
	"Query":                     (*table).query,
}

func (s *Sim) serve(operation, body string) ([]byte, error) {
	r, err := ParseRequest(operation, body)
	if err != nil {
		return nil, err
	}
	if operation == "CreateTable" {
		return s.createTable(r)
	}
	names := r.Tables()
	if operations[operation] == nil && operation != "DeleteTable" || len(names) != 1 {
		return nil, fmt.Errorf("dynamosim does not know %q on %d tables", operation, len(names))
	}
	t, err := s.find(names[0])
	if err != nil {
		return nil, err
	}
	if operation == "DeleteTable" {
		return s.deleteTable(t)
	}
	if err := r.Check(*t.info.Load()); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.status == creating && operation != "DescribeTable" {
		return nil, notFound(names[0])
	}
	return operations[operation](t, r)
}
