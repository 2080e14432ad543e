package template

import (
	"strconv"
	"time"
)

// toTime takes a time or Unix seconds. Anything else means now.
func toTime(value any) time.Time {
	switch v := value.(type) {
	case time.Time:
		return v
	case int, int64, float64:
		return time.Unix(toInt(v), 0)
	}
	return time.Now()
}

// dateInZone takes an unknown zone for UTC.
func dateInZone(m *meter, layout string, t any, zone string) string {
	m.step(100) // a zone is read from its file each time
	location, err := time.LoadLocation(zone)
	if err != nil {
		location = time.UTC
	}
	return toTime(t).In(location).Format(layout)
}

const day = 24 * time.Hour

var units = []struct {
	name   string
	length time.Duration
}{{"y", 365 * day}, {"mo", 30 * day}, {"d", day}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}}

// durationRound keeps only the largest unit of a duration, or of the time since a date.
func durationRound(value any) string {
	var d time.Duration
	switch v := value.(type) {
	case string:
		d, _ = time.ParseDuration(v)
	case int64:
		d = time.Duration(v)
	case time.Time:
		d = time.Since(v)
	}
	for _, unit := range units {
		if d.Abs() > unit.length {
			return strconv.Itoa(int(d.Abs()/unit.length)) + unit.name
		}
	}
	return "0s"
}
