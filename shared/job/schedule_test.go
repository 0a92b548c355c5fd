package job

import (
	"strings"
	"testing"
	"time"
)

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(minute, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

const minute = "2006-01-02T15:04Z07"

func TestNext(t *testing.T) {
	const prague = "Europe/Prague"
	for _, c := range []struct{ name, schedule, zone, times string }{
		{"steps", "0 */12 * * *", "", "2024-03-25T00:00Z 2024-03-25T12:00Z 2024-03-26T00:00Z"},
		{"lists and ranges", "5,50-59/5 9 * * *", "", "2024-03-25T00:00Z 2024-03-25T09:05Z 2024-03-25T09:50Z 2024-03-25T09:55Z 2024-03-26T09:05Z"},
		{"1-5 is Monday to Friday", "0 7 * * 1-5", "", "2024-03-21T08:00Z 2024-03-22T07:00Z 2024-03-25T07:00Z"},
		{"7 is Sunday", "0 0 * * 7", "", "2024-03-25T00:00Z 2024-03-31T00:00Z"},
		{"names", "0 0 * APR sat-sun", "", "2024-03-25T00:00Z 2024-04-06T00:00Z 2024-04-07T00:00Z 2024-04-13T00:00Z"},
		{"either day field", "0 0 13 * fri", "", "2024-03-01T00:00Z 2024-03-08T00:00Z 2024-03-13T00:00Z 2024-03-15T00:00Z"},
		{"both if one starts with a star", "0 0 */2 * fri", "", "2024-03-01T00:00Z 2024-03-15T00:00Z"},
		{"leap day", "0 0 29 2 *", prague, "2024-03-01T00:00+01 2028-02-29T00:00+01"},
		{"shorthand", "@monthly", "", "2024-03-25T00:00Z 2024-04-01T00:00Z"},
		{"zone", "0 6 * * *", prague, "2024-03-30T05:00+01 2024-03-30T06:00+01 2024-03-31T06:00+02"},
		{"skipped time", "30 2 * * *", prague, "2024-03-30T02:30+01 2024-03-31T03:00+02 2024-04-01T02:30+02"},
		{"repeated time", "30 2 * * *", prague, "2024-10-26T02:30+02 2024-10-27T02:30+02 2024-10-28T02:30+01"},
		{"hourly in spring", "30 * * * *", prague, "2024-03-31T01:30+01 2024-03-31T03:30+02"},
		{"hourly in autumn", "30 * * * *", prague, "2024-10-27T01:30+02 2024-10-27T02:30+02 2024-10-27T02:30+01 2024-10-27T03:30+01"},
		{"skipped midnight", "@daily", "America/Santiago", "2024-09-07T00:00-04 2024-09-08T01:00-03 2024-09-09T00:00-03"},
		{"end of a leap year", "0 12 * * *", prague, "2040-12-30T12:00+01 2040-12-31T12:00+01 2041-01-01T12:00+01"},
	} {
		t.Run(c.name, func(t *testing.T) {
			j, times := &Job{Schedule: c.schedule, Timezone: c.zone}, strings.Fields(c.times)
			for i, want := range times[1:] {
				wantEqual(t, j.Next(at(t, times[i])).Format(minute), want)
			}
		})
	}
}

func TestDeadline(t *testing.T) {
	j := &Job{Timezone: "Europe/Prague"}
	for _, c := range []struct{ expect, arrival, want string }{
		{"26h", "2024-03-25T05:00Z", "2024-03-26T07:00Z"},
		{"7d", "2024-03-01T05:00Z", "2024-03-08T05:00Z"},
		{"1.5d 30m", "2024-03-01T00:00Z", "2024-03-02T12:30Z"},
		{"0 7 * * 1-5", "2024-03-25T06:10+01", "2024-03-26T07:00+01"},
		{"0 7 * * 1-5", "2024-03-25T07:00+01", "2024-03-26T07:00+01"},
		{"0 7 * * 1-5", "2024-03-25T22:00+01", "2024-03-27T07:00+01"},
		{"0 7 * * 1-5", "2024-03-29T06:00+01", "2024-04-01T07:00+02"},
	} {
		wantEqual(t, j.Deadline(c.expect, at(t, c.arrival)).Format(minute), c.want)
	}
}

func TestNothingIsDueWithoutASetting(t *testing.T) {
	j, now := &Job{}, at(t, "2024-03-25T05:00Z")
	wantEqual(t, j.Next(now), time.Time{})
	wantEqual(t, j.Deadline("", now), time.Time{})
}
