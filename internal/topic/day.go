package topic

import "time"

// A Day is when an endpoint was last read, counted from 1970. Nothing finer is
// kept, so a record is written once a day at most and tells little.
type Day int32

const recordLifetime = 90

// DayOf returns the day of a moment, in UTC.
func DayOf(t time.Time) Day { return Day(t.Unix() / (24 * 60 * 60)) }

// OldestKept returns the earliest last read for which an endpoint's records are
// still kept.
func OldestKept(now time.Time) Day { return DayOf(now) - recordLifetime }
