// Package timephrase reads a time that is still to come, in all the ways that ntfy
// lets people write one.
package timephrase

import (
	"errors"
	"strconv"
	"time"

	"github.com/olebedev/when"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// maxPhrase bounds the work of the English parser's many patterns.
const maxPhrase = 128

var errUnreadable = errors.New(`write a duration like 30m, a future time in Unix seconds or RFC 3339, or a phrase like "tomorrow, 10am"`)

// Parse reads a phrase in the time zone of now.
func Parse(text string, now time.Time) (time.Time, error) {
	if wait, err := lenient.Duration(text); err == nil {
		return now.Add(wait), nil
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return notBefore(time.Unix(min(seconds, 1<<50), 0), now)
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return notBefore(at, now)
	}
	if len(text) <= maxPhrase {
		// A time of day that has passed means the same time tomorrow.
		for _, phrase := range []string{text, "tomorrow, " + text} {
			found, err := when.EN.Parse(phrase, now)
			if err != nil || found == nil {
				break
			}
			if found.Time.After(now) {
				return found.Time, nil
			}
		}
	}
	return time.Time{}, errUnreadable
}

func notBefore(at, now time.Time) (time.Time, error) {
	if at.Unix() < now.Unix() {
		return time.Time{}, errors.New("that time has passed")
	}
	return at, nil
}
