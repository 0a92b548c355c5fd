package stack

import (
	"context"
	"log/slog"
	"time"

	"sluice/shared/ledger"
	"sluice/shared/notify"
)

// metricsPublisher adds metrics to a publisher, as a log line in CloudWatch's embedded format.
type metricsPublisher struct {
	next  notify.Publisher
	log   *slog.Logger
	stack string
}

type metricsHeader struct {
	Timestamp         int64
	CloudWatchMetrics []metricSet
}

type metricSet struct {
	Namespace  string
	Dimensions [][]string
	Metrics    []metric
}

type metric struct {
	Name, Unit string
	value      float64
}

func (m metricsPublisher) Alert(ctx context.Context, alert notify.Alert) error {
	return m.next.Alert(ctx, alert)
}

func (m metricsPublisher) RunEnded(ctx context.Context, run ledger.Summary) error {
	var failed, changes float64
	switch run.Status {
	case ledger.Succeeded:
		changes = float64(run.Inserted + run.Updated + run.Deleted)
	case ledger.Superseded:
	default:
		failed = 1
	}
	metrics := []metric{
		{Name: "Runs", Unit: "Count", value: 1},
		{Name: "FailedRuns", Unit: "Count", value: failed},
		{Name: "Rows", Unit: "Count", value: float64(run.Rows)},
		{Name: "Changes", Unit: "Count", value: changes},
		{Name: "Rejects", Unit: "Count", value: float64(run.Rejected)},
		{Name: "WriteUnits", Unit: "Count", value: run.WriteUnits},
		{Name: "ReadUnits", Unit: "Count", value: run.ReadUnits},
		{Name: "Duration", Unit: "Seconds", value: run.Ended.Sub(run.Started).Seconds()},
	}
	// Each value of a dimension is charged for, and a rule may make a dataset of each file. So only the stack is one.
	header := metricsHeader{
		Timestamp:         time.Now().UnixMilli(),
		CloudWatchMetrics: []metricSet{{Namespace: "Sluice", Dimensions: [][]string{{"Stack"}}, Metrics: metrics}},
	}
	line := []any{"_aws", header, "Stack", m.stack, "job", run.Job, "dataset", run.Dataset, "run", run.ID}
	for _, metric := range metrics {
		line = append(line, metric.Name, metric.value)
	}
	m.log.Info("metrics", line...)
	return m.next.RunEnded(ctx, run)
}
