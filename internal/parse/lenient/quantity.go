package lenient

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	wordedDuration = regexp.MustCompile(`^(\d+)\s*(d|days?|h|hours?|m|mins?|minutes?|s|secs?|seconds?)$`)
	durationUnits  = map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
)

// Duration reads a Go duration such as 1h30m, or a whole number of days,
// hours, minutes or seconds such as 3d or "10 mins". It refuses a negative one.
func Duration(text string) (time.Duration, error) {
	if parts := wordedDuration.FindStringSubmatch(text); parts != nil {
		return scale(parts[1], durationUnits[parts[2][0]])
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("not a duration; write a number and a lower-case unit, like 45s, 1h30m or 3d")
	}
	return duration, nil
}

var (
	sizeText  = regexp.MustCompile(`^(\d+)\s*(?:([kmgt])i?)?b?$`)
	sizeUnits = map[string]int64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
)

// Size reads a number of bytes such as 512K or "15 MB".
func Size(text string) (int64, error) {
	parts := sizeText.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, errors.New("not a size; write a whole number and K, M, G or T, like 512K or 15M")
	}
	return scale(parts[1], sizeUnits[parts[2]])
}

func scale[T ~int64](digits string, unit T) (T, error) {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || T(n) > math.MaxInt64/unit {
		return 0, errors.New("too large; write a smaller number")
	}
	return T(n) * unit, nil
}

// RetryAfter reads that header's seconds or date. It returns 0 for anything else, and a day at most.
func RetryAfter(text string) time.Duration {
	const longest = 24 * time.Hour
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longest)
	}
	for _, layout := range []string{time.RFC1123, time.RFC850, time.ANSIC} {
		if date, err := time.Parse(layout, text); err == nil {
			return min(max(time.Until(date), 0), longest)
		}
	}
	return 0
}
