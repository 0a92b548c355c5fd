package datahub

import (
	"math"
	"strconv"
	"strings"

	"sluice/shared/record"
	"sluice/shared/schema"
)

// profile describes that many rows of the columns.
func (o Options) profile(columns []schema.ProfiledColumn, rows int) datasetProfile {
	profile := datasetProfile{
		TimestampMillis: o.Now.UnixMilli(),
		PartitionSpec:   partitionSpec{Partition: "FULL_TABLE_SNAPSHOT", Type: "FULL_TABLE"},
		RowCount:        rows,
		ColumnCount:     len(columns),
	}
	for _, column := range columns {
		if column.Profile != nil {
			profile.FieldProfiles = append(profile.FieldProfiles, o.fieldProfile(column, rows))
		}
	}
	return profile
}

func (o Options) fieldProfile(column schema.ProfiledColumn, rows int) fieldProfile {
	stored := column.Profile
	field := fieldProfile{FieldPath: column.Name, UniqueCount: stored.Distinct, NullCount: stored.Empty}
	if o.Samples {
		for _, sample := range stored.Samples {
			field.SampleValues = append(field.SampleValues, valueText(column, sample))
		}
	}
	// DataHub has statistics of numbers only. The least and greatest text would be somebody's name or account.
	if column.Type == record.TypeNumber && stored.Mean != nil && stored.Median != nil {
		field.Min = valueText(column, stored.Min)
		field.Max = valueText(column, stored.Max)
		field.Mean = statistic(*stored.Mean)
		field.Median = statistic(*stored.Median)
		field.Stdev = statistic(populationDeviation(stored.StdDev, rows-stored.Empty))
	}
	return field
}

// valueText writes a value as the Excel source does, where a whole number among floats ends in .0.
func valueText(column schema.ProfiledColumn, value string) string {
	if column.Type != record.TypeNumber || isInt64(column) || strings.ContainsAny(value, ".eE…") {
		return value
	}
	return value + ".0"
}

// populationDeviation converts a sample's standard deviation, which a single value lacks, to the kind that DataHub gives.
func populationDeviation(ofSample *float64, count int) float64 {
	if ofSample == nil || count < 2 {
		return 0
	}
	return *ofSample * math.Sqrt(float64(count-1)/float64(count))
}

// statistic writes a number as the Excel source does: rounded to two decimals, and with at least one.
func statistic(number float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(number, 'f', 2, 64), "0")
}
