package dynamo_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"sluice/internal/awstest"
	"sluice/internal/dynamosim"
	"sluice/internal/storetest"
	"sluice/shared/store"
	"sluice/shared/store/dynamo"
)

// stack is a store on an AWS of its own.
type stack struct {
	store.Store
	aws  *awstest.Server
	name string
}

func start(t *testing.T, options ...awstest.Option) stack {
	t.Helper()
	t.Parallel()
	aws, name := awstest.Start(t, options...), awstest.Unique("stack")
	aws.CreateLedger(t, name)
	aws.CreateBucket(t, name)
	return stack{dynamo.New(aws.Config, name, name), aws, name}
}

func simulated(t *testing.T, limits dynamosim.Limits) (stack, *dynamosim.Sim) {
	t.Helper()
	sim := dynamosim.New(dynamosim.Limits{})
	s := start(t, awstest.Simulated(sim))
	sim.SetLimits(limits)
	return s, sim
}

func (s stack) subject() storetest.Subject {
	return storetest.Subject{Store: s.Store, AddExternal: func(t *testing.T, info store.TableInfo) { s.aws.CreateTable(t, info) }}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestContractOnTheEmulator(t *testing.T) {
	unsupported := []string{"binary keys", "wide delete"}
	if !awstest.Outside() {
		unsupported = append(unsupported, "wide update", "changing indexes", "changing sort keys", "sparse index")
	}
	storetest.Run(t, start(t).subject(), unsupported...)
}

func TestContractOnTheSimulator(t *testing.T) {
	s, _ := simulated(t, dynamosim.Limits{Settling: 2})
	storetest.Run(t, s.subject())
}

// BenchmarkLoadAndScan includes the simulator's own work.
func BenchmarkLoadAndScan(b *testing.B) {
	const rows = 500_000
	server := httptest.NewServer(dynamosim.New(dynamosim.Limits{Latency: 10 * time.Millisecond}))
	defer server.Close()
	s := dynamo.New(awstest.ConfigFor(server.URL), "bench", "unused")
	table := storetest.Load(b, s, rows)
	for name, work := range map[string]func(*testing.B){
		"write": func(b *testing.B) { storetest.Load(b, s, rows) },
		"scan": func(b *testing.B) {
			_, err := table.Scan(b.Context(), 160*rows, func(store.Row) error { return nil })
			must(b, err)
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work(b)
			}
			b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
