package notation

import (
	"regexp"
	"strconv"
	"time"
)

// epochDate is how OData 2 and .NET write a moment: milliseconds since 1970 in UTC, and perhaps the writer's zone.
var epochDate = regexp.MustCompile(`^\\?/Date\((-?\d{1,15})([+-](?:0\d|1[0-4])(?:00|30|45))?\)\\?/$`)

// ScanEpoch reads /Date(1711324800000)/ and /Date(1711321200000+0100)/. Without its clock, it is the date in that zone.
func (d *DateTime) ScanEpoch(text string, withClock bool) bool {
	match := epochDate.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	milliseconds, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil {
		return false
	}
	moment := time.UnixMilli(milliseconds).UTC()
	if match[2] != "" {
		zoned, err := time.Parse("-0700", match[2])
		if err != nil {
			return false
		}
		_, offset := zoned.Zone()
		moment = moment.In(time.FixedZone("", offset))
	}
	layout := "2006-01-02T15:04:05.000"
	if moment.Nanosecond() == 0 {
		layout = "2006-01-02T15:04:05"
	}
	if withClock {
		layout += "Z07:00"
	}
	*d = DateTime{}
	return moment.Year() > 0 && d.Scan(moment.Format(layout))
}
