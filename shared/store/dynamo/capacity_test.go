package dynamo_test

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/storetest"
	"sluice/shared/store"
)

func TestLimitedReadsLeaveTheTableItsCapacity(t *testing.T) {
	const rows, capacity = 300, 200
	s, sim := simulated(t, dynamosim.Limits{})
	storetest.Load(t, s.Store, rows)
	name := store.TableName{Name: "load"}
	sim.SetLimits(dynamosim.Limits{ReadCapacity: capacity})
	table, err := s.Tables.Open(t.Context(), name)
	must(t, err)
	limited := table.LimitReads(table.Info().ReadCapacity / 2)

	var keys []string
	_, err = limited.Scan(t.Context(), 1<<30, func(row store.Row) error {
		keys = append(keys, row.Key)
		return nil
	})
	must(t, err)
	found := 0
	_, err = limited.Get(t.Context(), keys, func(store.Row) error {
		found++
		return nil
	})
	must(t, err)
	usage := sim.Usage(table.Info().Name)
	if len(keys) != rows || found != rows || usage.Throttled > 0 {
		t.Errorf("scanned %d rows and got %d, with %+v", len(keys), found, usage)
	}
	if s.count("Scan") > 3 {
		t.Errorf("a scan of one page's rows took %d calls", s.count("Scan"))
	}
}

// failOnce refuses an operation's first call.
func (s stack) failOnce(operation, code string) {
	var failed atomic.Bool
	s.aws.Intercept(func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if call.Operation == operation && !failed.Swap(true) {
			call.Refuse(w, http.StatusBadRequest, code)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func TestTheFaultsAroundATablesCreationPass(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{})
	s.failOnce("CreateTable", "LimitExceededException")
	s.failOnce("DescribeContinuousBackups", "TableNotFoundException")
	s.failOnce("BatchWriteItem", "ResourceNotFoundException")
	table := storetest.Create(t, s.Store, "t")
	_, changes := someRows(1)
	if _, err := table.Write(t.Context(), changes); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("the first write: %v; want a fault that is retried", err)
	}
}
