//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"sluice/internal/dynamosim"
	"sluice/shared/store"
)

// bucketBytes returns the size of the work bucket's objects whose names start so.
func (b *testbed) bucketBytes(prefix string) (size float64) {
	input := &s3.ListObjectsV2Input{Bucket: new(b.stack + "-work"), Prefix: &prefix}
	pages := s3.NewListObjectsV2Paginator(s3.NewFromConfig(b.aws.Config), input)
	for pages.HasMorePages() {
		page, err := pages.NextPage(b.Context())
		must(b.B, err)
		for _, object := range page.Contents {
			size += float64(*object.Size)
		}
	}
	return size
}

// BenchmarkWeek has two shapes, since random letters compress much less than words that recur.
func BenchmarkWeek(b *testing.B) {
	for _, each := range []shape{suppliers, companies} {
		b.Run(each.name, func(b *testing.B) { reportWeek(b, input{shape: each, rows: 100_000}) })
	}
}

func reportWeek(b *testing.B, in input) {
	tb := newTestbed(b)
	tb.load(in.file(b, "csv"), in.rows, replace...)
	before := tb.bucketBytes("")
	var sent int64
	for range 7 {
		in.version++
		file := in.file(b, "csv")
		tb.load(file, in.rows/100, replace...)
		sent += sizeOf(file)
	}
	left := tb.bucketBytes("") - before
	report(b, "a week of snapshots leaves, of the bytes sent", comparison{got: 100 * left / float64(sent), target: 35, unit: "%", atMost: true})
}

// List prices in us-east-1, in dollars. Storage is by the month. See also dollars.
const (
	tableGB          = 0.25 + 0.20 // with point-in-time recovery
	functionGBSecond = 0.0000133334
	functionCall     = 0.20 / million
	standardGB       = 0.023
	instantGB        = 0.004 // Glacier Instant Retrieval
	putRequest       = 0.005 / 1000
	transition       = 0.02 / 1000
	secret           = 0.40
	cloudWatch       = 0.21 // one alarm, 8 metrics for an hour a day, and logs
)

// The template's defaults.
const (
	fileDays, planDays = 400, 90
	// A transition waits for the next midnight, so a file is in the standard class for up to a day longer than the rule says.
	standardDays       = 7 + 1
	pollGB, scheduleGB = 3008.0 / 1024, 256.0 / 1024
)

// What the testbed does not show.
const (
	settleSeconds      = 30
	sftpBytesPerSecond = 13.5e6
	tickSeconds        = 0.1
	itemOverhead       = 100 // the bytes that DynamoDB bills for each item beyond its size
)

// dailyUse is what one day's snapshot takes.
type dailyUse struct {
	data, control, tick dynamosim.Usage
	pollSeconds         float64
	// These are bytes.
	table, file, plan, catalog float64
	bucketRequests             float64
}

func measureDailyUse(b *testing.B) dailyUse {
	tb := newTestbed(b)
	in := input{shape: suppliers, rows: million}
	tb.putJob("", "replace_method: {path: in, id_keys: [id]}")
	tb.poll(in.file(b, "csv"), in.rows)
	tb.sim.SetLimits(newTable)

	files := tb.bucketBytes(store.FileBlobs)
	plans := tb.bucketBytes(store.PlanBlobs)
	catalogs := tb.bucketBytes(store.CatalogBlobs)
	calls := len(tb.aws.Calls())
	used := tb.meter()
	sent := in.changed().file(b, "csv")
	poll := tb.poll(sent, in.rows/100)

	var day dailyUse
	day.data, day.control = used()
	for _, call := range tb.aws.Calls()[calls:] {
		if strings.HasPrefix(call.Resource, tb.stack+"-work") {
			day.bucketRequests++
		}
	}
	day.pollSeconds = settleSeconds + float64(sizeOf(sent))/sftpBytesPerSecond + poll.seconds
	table := tb.sim.Usage(tb.stack + ".data.d")
	day.table = float64(table.Bytes + itemOverhead*table.Rows)
	day.file = tb.bucketBytes(store.FileBlobs) - files
	day.plan = tb.bucketBytes(store.PlanBlobs) - plans
	day.catalog = tb.bucketBytes(store.CatalogBlobs) - catalogs
	for range 2 { // the second is idle
		used = tb.meter()
		tb.invoke("schedule", fmt.Sprintf(`{"time": %q}`, time.Now().Format(time.RFC3339)))
		_, day.tick = used()
	}
	return day
}

type charge float64

func (c charge) String() string { return fmt.Sprintf("$%.3f", float64(c)) }

// BenchmarkBill prices 30 days of a daily snapshot of 1 million rows with 1% changed, once kept files have reached their age.
func BenchmarkBill(b *testing.B) {
	const days, ticks, gb = 30, 30 * 24 * 60, 1 << 30
	day := measureDailyUse(b)
	writes := day.data.WriteUnits + day.control.WriteUnits
	reads := day.data.ReadUnits + day.control.ReadUnits
	standard := (standardDays*day.file + planDays*day.plan + fileDays*day.catalog) / gb
	instant := (fileDays - standardDays) * day.file / gb
	total := 0.0
	add := func(cost float64, format string, amounts ...any) {
		total += cost
		report(b, fmt.Sprintf(format, amounts...), charge(cost))
	}
	add(days*dollars(dynamosim.Usage{WriteUnits: writes}), "DynamoDB writes: %.0f units a day", writes)
	add(days*dollars(dynamosim.Usage{ReadUnits: reads}), "DynamoDB reads: %.0f units a day", reads)
	add(day.table/gb*tableGB, "DynamoDB storage and recovery: %.2f GB", day.table/gb)
	add(days*(functionCall+day.pollSeconds*pollGB*functionGBSecond), "the poll function: %.0f s a day", day.pollSeconds)
	add(ticks*(functionCall+tickSeconds*scheduleGB*functionGBSecond+dollars(day.tick)), "the idle tick: %g read units each", day.tick.ReadUnits)
	add(standard*standardGB, "S3 Standard: %.2f GB", standard)
	add(instant*instantGB, "S3 Glacier Instant Retrieval: %.1f GB", instant)
	add(days*(day.bucketRequests*putRequest+transition), "S3 requests: %.0f a day, and a transition", day.bucketRequests)
	add(secret, "Secrets Manager")
	add(cloudWatch, "CloudWatch")
	report(b, "the monthly bill, in dollars", comparison{got: total, target: 1.25, atMost: true})
}
