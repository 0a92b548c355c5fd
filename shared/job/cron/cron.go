// Package cron reads Unix crontab lines, and finds their next time in a time zone.
//
// It is hand-written because robfig/cron/v3 refuses 7 and sat-sun, and skips or repeats a run when the clocks change.
package cron

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Schedule is a Unix crontab line, with a bit for each value of each field.
type Schedule struct {
	minutes, hours, days, months, weekdays uint64
	// eitherDay is cron's rule that a day need match only one of its two fields if neither starts with *.
	eitherDay bool
}

type field struct {
	name        string
	least, most int
	names       []string
}

var fields = [5]field{
	{name: "minute", least: 0, most: 59},
	{name: "hour", least: 0, most: 23},
	{name: "day of the month", least: 1, most: 31},
	{name: "month", least: 1, most: 12, names: strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")},
	{name: "day of the week", least: 0, most: 7, names: strings.Fields("sun mon tue wed thu fri sat")},
}

var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// Parse reads five fields, or a shorthand such as @daily.
func Parse(line string) (Schedule, error) {
	texts := strings.Fields(strings.ToLower(cmp.Or(shorthands[line], line)))
	if len(texts) != len(fields) {
		return Schedule{}, fmt.Errorf("%q is not a crontab line; "+
			`write five fields (minute, hour, day, month, weekday), as in "0 6 * * mon-fri"`, line)
	}
	var bits [len(fields)]uint64
	for i, f := range fields {
		for item := range strings.SplitSeq(texts[i], ",") {
			values := f.parse(item)
			if values == 0 {
				return Schedule{}, fmt.Errorf("%q is not valid for the %s; "+
					"use *, a value from %d to %d, a rising range, or a step such as */2", item, f.name, f.least, f.most)
			}
			bits[i] |= values
		}
	}
	s := Schedule{
		minutes:   bits[0],
		hours:     bits[1],
		days:      bits[2],
		months:    bits[3],
		weekdays:  bits[4] | bits[4]>>7, // 7 is Sunday too
		eitherDay: texts[2][0] != '*' && texts[4][0] != '*',
	}
	if s.nextOnClock(time.Unix(0, 0).UTC()).IsZero() {
		return Schedule{}, fmt.Errorf("%q names a day that no month has; change the day or the month", line)
	}
	return s, nil
}

// parse returns the bits of an item such as 5, mon-fri or */15, or none if it is malformed.
func (f field) parse(item string) uint64 {
	span, stepText, hasStep := strings.Cut(item, "/")
	step := 1
	if hasStep {
		step, _ = strconv.Atoi(stepText)
	}
	from, to, isRange := strings.Cut(span, "-")
	first, last := f.value(from), f.value(to)
	switch {
	case span == "*":
		first, last = f.least, f.most
	case isRange && to == "sun" && first > 0:
		last = 7
	case !isRange && hasStep:
		last = f.most
	case !isRange:
		last = first
	}
	if first < f.least || last > f.most || step < 1 || step > f.most+1 {
		return 0
	}
	var bits uint64
	for value := first; value <= last; value += step {
		bits |= 1 << value
	}
	return bits
}

// value returns -1 for what is neither a number nor one of the field's names.
func (f field) value(text string) int {
	i := slices.Index(f.names, text)
	if i >= 0 {
		return f.least + i
	}
	number, err := strconv.Atoi(text)
	if err == nil {
		return number
	}
	return -1
}

// nextOnClock returns the first match from t on, on a clock that is never put forward or back.
func (s Schedule) nextOnClock(t time.Time) time.Time {
	has := func(bits uint64, value int) bool { return bits>>value&1 == 1 }
	// 29 February can take 40 years to fall on a given weekday.
	for end := t.AddDate(41, 0, 0); t.Before(end); {
		day, weekday := has(s.days, t.Day()), has(s.weekdays, int(t.Weekday()))
		dayMatches := day && weekday || s.eitherDay && (day || weekday)
		switch {
		case !dayMatches || !has(s.months, int(t.Month())):
			t = t.Truncate(24 * time.Hour).Add(24 * time.Hour)
		case !has(s.hours, t.Hour()):
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !has(s.minutes, t.Minute()):
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}

// Next returns the first time after the given one. When the zone's clocks change, a
// skipped time is due as the gap ends and a repeated one only the first time,
// except that a line for every hour just keeps its pace.
func (s Schedule) Next(after time.Time, zone *time.Location) time.Time {
	everyHour := s.hours == 1<<24-1
	t := after.Truncate(time.Minute).Add(time.Minute).In(zone)
	for {
		start, end := t.ZoneBounds()
		if !end.IsZero() && !end.After(t) { // as ZoneBounds has it on the last day of a leap year
			end = t.Add(time.Hour)
		}
		clock := t.UTC().Add(offset(t))
		if !everyHour && !start.IsZero() {
			reached := start.UTC().Add(offset(start.Add(-time.Second)))
			if t.Equal(start) || reached.After(clock) {
				clock = reached
			}
		}
		due := s.nextOnClock(clock).Add(-offset(t)).In(zone)
		switch {
		case due.Before(t):
			return t
		case end.IsZero() || due.Before(end):
			return due
		}
		t = end
	}
}

func offset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
