package timephrase

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/olebedev/when/rules/en"
)

const fullDay = 24 * time.Hour

var (
	daysAhead   = map[string]int{"tomorrow": 1, "tmr": 1, "day after tomorrow": 2}
	periodHours = map[string]int{"morning": 8, "noon": 12, "afternoon": 15, "evening": 18, "night": 23, "tonight": 23, "midnight": 24}
	unitLengths = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': fullDay, 'w': 7 * fullDay}
	oneAmount   = regexp.MustCompile(amount)
)

// resolve returns the time that a phrase means. A day alone keeps the time of day of now.
func (p phrase) resolve(now time.Time) (time.Time, error) {
	if p.has("zone") {
		location, err := parseZone(p["zone"])
		if err != nil {
			return now, err
		}
		now = now.In(location)
	}
	day, err := p.day(now)
	if err != nil || !p.hasClock() {
		return day, err
	}
	hour, err := p.hour()
	if err != nil {
		return now, err
	}
	minute, second := number(p["minute"]), number(p["second"])
	if minute > 59 || second > 59 || hour == 24 && minute+second > 0 {
		return now, errNoSuchTime
	}
	on := func(day time.Time) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, 0, now.Location())
	}
	switch {
	case p["period"] == "midnight" && !day.Equal(now): // it may begin or end that day
		return now, errAmbiguous
	case !p.hasDay() && !on(day).After(now):
		return on(day.AddDate(0, 0, 1)), nil
	}
	return on(day), nil
}

func (p phrase) hasClock() bool { return p.has("hour") || p.has("period") }

func (p phrase) hasDay() bool {
	return p.has("offset") || p.has("day") || p.has("weekday") || p.has("relative") || p.has("this")
}

// day moves now to the day that is named. Two names, as in "Monday, 1 March", must agree.
func (p phrase) day(now time.Time) (day time.Time, err error) {
	relative := now.AddDate(0, 0, daysAhead[p["relative"]])
	isRelative := p.has("relative") || p.has("this") || p["period"] == "tonight"
	switch {
	case p.has("year") && !p.has("day"):
		return now, errUnreadable
	case p.has("offset") && p.has("day"):
		return now, errAmbiguous
	case p.has("offset"):
		day, err = p.afterOffset(now)
	case p.has("day"):
		day, err = p.date(now)
	case p.has("weekday") && !isRelative:
		day = p.comingWeekday(now)
	default:
		day = relative
	}
	if err == nil && (isRelative && day.Format(time.DateOnly) != relative.Format(time.DateOnly) || p.has("weekday") && day.Weekday() != p.weekday()) {
		return now, errAmbiguous
	}
	return day, err
}

// date takes a date with no year for the next such day.
func (p phrase) date(now time.Time) (time.Time, error) {
	month := time.Month(cmp.Or(en.MONTH_OFFSET[p["month"]], number(p["month"])))
	day := cmp.Or(en.ORDINAL_WORDS[p["day"]], number(strings.TrimRight(p["day"], "stndrh")))
	year := now.Year()
	if p.has("year") {
		year = number(p["year"])
	} else if month < now.Month() || month == now.Month() && day < now.Day() {
		year++
	}
	date := time.Date(year, month, day, now.Hour(), now.Minute(), now.Second(), 0, now.Location())
	if date.Month() != month || date.Day() != day {
		return now, errNoSuchDay
	}
	return date, nil
}

func (p phrase) weekday() time.Weekday { return time.Weekday(en.WEEKDAY_OFFSET[p["weekday"][:3]]) }

// comingWeekday is never today, unless the phrase says "this". A week begins on Monday.
func (p phrase) comingWeekday(now time.Time) time.Time {
	sinceMonday := func(day time.Weekday) int { return (int(day) + 6) % 7 }
	days := sinceMonday(p.weekday()) - sinceMonday(now.Weekday())
	switch {
	case p["week"] == "this":
	case p["week"] == "next", days < 0, days == 0 && p["which"] != "this":
		days += 7
	}
	return now.AddDate(0, 0, days)
}

// afterOffset adds up amounts such as "1 hour and 30 minutes".
func (p phrase) afterOffset(now time.Time) (time.Time, error) {
	var months, length float64
	for _, match := range oneAmount.FindAllStringSubmatch(strings.ReplaceAll(p["offset"], "and ", ""), -1) {
		switch count, unit := parseCount(match[1]), strings.TrimSuffix(match[2], "s"); unit {
		case "year":
			months += 12 * count
		case "month":
			months += count
		default:
			length += count * float64(unitLengths[match[2][0]])
		}
	}
	const mostMonths = 200 * 12 // a Duration holds 292 years
	if months != math.Trunc(months) || months > mostMonths || length > mostMonths*30*float64(fullDay) {
		return now, errUnreadable
	}
	wait := time.Duration(length)
	switch {
	case !p.hasClock():
		return now.AddDate(0, int(months), 0).Add(wait), nil
	case wait%fullDay != 0: // as in "in 2 hours at 5pm"
		return now, errAmbiguous
	}
	return now.AddDate(0, int(months), int(wait/fullDay)), nil
}

func parseCount(text string) float64 {
	switch {
	case strings.HasPrefix(text, "half"):
		return 0.5
	case text == "a few":
		return 3
	case text == "a", text == "an":
		return 1
	}
	count, _ := strconv.ParseFloat(text, 64) // 0 for a word
	return cmp.Or(count, float64(en.INTEGER_WORDS[text]))
}

// hour is on the 24-hour clock, unless am, pm or a word like "evening" says otherwise.
func (p phrase) hour() (int, error) {
	usual, hour := periodHours[p["period"]], number(p["hour"])
	switch {
	case !p.has("hour"):
		return usual, nil
	case hour > 24, p.has("half") && hour > 12:
		return 0, errNoSuchTime
	case p["half"] == "a":
		hour %= 12
	case p["half"] == "p":
		hour = hour%12 + 12
	case usual > 12 && hour < 12:
		hour += 12
	}
	// "Tonight at 1" is tomorrow, and "in the morning at 7pm" is a slip.
	if p.has("period") && (hour < usual-6 || hour > usual+6) {
		return 0, errAmbiguous
	}
	return hour, nil
}

// parseZone reads UTC, or an offset such as +01:00, -0500 or GMT+2.
func parseZone(text string) (*time.Location, error) {
	offset := strings.ReplaceAll(strings.TrimLeft(text, "zutcgm"), ":", "")
	hours, minutes := number(offset), 0
	if len(offset) > len("+00") {
		hours, minutes = hours/100, hours%100
	}
	if max(hours, -hours) > 23 || max(minutes, -minutes) > 59 {
		return nil, errNoSuchTime
	}
	return time.FixedZone("", hours*3600+minutes*60), nil
}

// number returns 0 for what is not one.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
