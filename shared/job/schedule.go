package job

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Lambda's runtime and Windows may have no zone files

	"sluice/shared/job/cron"
)

// Next returns the job's first scheduled time after the given one, in the job's zone.
// It is zero without a schedule.
func (j *Job) Next(after time.Time) time.Time {
	schedule, err := cron.Parse(j.Schedule)
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after, j.zone())
}

// Deadline returns the time by which an expect_every wants the next file. It is zero for an empty one.
func (j *Job) Deadline(expectEvery string, lastArrival time.Time) time.Time {
	expected, err := parseExpectation(expectEvery)
	switch {
	case err != nil:
		return time.Time{}
	case expected.interval > 0:
		return lastArrival.Add(expected.interval)
	}
	zone := j.zone()
	satisfied := expected.times.Next(lastArrival.Add(-time.Nanosecond), zone)
	return expected.times.Next(satisfied, zone)
}

func (j *Job) zone() *time.Location {
	zone, err := time.LoadLocation(j.Timezone)
	if err != nil {
		return time.UTC
	}
	return zone
}

// expectation is an expect_every: an interval, or else times.
type expectation struct {
	interval time.Duration
	times    cron.Schedule
}

var daysAndRest = regexp.MustCompile(`^(?:(\d{1,4}(?:\.\d+)?)d)?(\d.*)?$`)

func parseExpectation(text string) (expectation, error) {
	if len(strings.Fields(text)) > 2 || strings.HasPrefix(text, "@") {
		times, err := cron.Parse(text)
		return expectation{times: times}, err
	}
	parts := daysAndRest.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if parts != nil {
		daysAsHours, _ := time.ParseDuration("0" + parts[1] + "h")
		rest, err := time.ParseDuration("0" + parts[2])
		interval := 24*daysAsHours + rest
		if err == nil && interval > 0 {
			return expectation{interval: interval}, nil
		}
	}
	return expectation{}, fmt.Errorf(`%q is not understood; write a time such as 90m, 26h or 7d, or a crontab line such as "0 7 * * mon-fri"`, text)
}
