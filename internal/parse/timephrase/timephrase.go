// Package timephrase reads a time that is still to come, in the ways that ntfy
// lets people write one. Every word must be understood: a parser that picks a
// time out of prose would skip the rest, and schedule a message wrongly.
package timephrase

import (
	"errors"
	"strconv"
	"time"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// maxPhrase bounds the work of the many patterns.
const maxPhrase = 128

var (
	errUnreadable = errors.New(`write a duration like 30m, a time like 2030-12-31 18:00 or in Unix seconds, or a phrase like "tomorrow, 10am"`)
	errPassed     = errors.New("that time has passed")
	errNoSuchDay  = errors.New("there is no such day; write the date like 2030-12-31")
	errNoSuchTime = errors.New("there is no such time of day; write it like 18:30 or 6:30pm")
	errAmbiguous  = errors.New("that can mean two different times; write it like 2030-12-31 18:00")
)

// Parse reads a phrase in the time zone of now, unless it names another.
func Parse(text string, now time.Time) (time.Time, error) {
	if wait, err := lenient.Duration(text); err == nil {
		return now.Add(wait), nil
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return notBefore(time.Unix(min(seconds, 1<<50), 0), now)
	}
	if len(text) > maxPhrase {
		return time.Time{}, errUnreadable
	}
	p, err := scan(text)
	if err != nil {
		return time.Time{}, err
	}
	at, err := p.resolve(now)
	if err != nil {
		return time.Time{}, err
	}
	return notBefore(at, now)
}

func notBefore(at, now time.Time) (time.Time, error) {
	if at.Unix() < now.Unix() {
		return time.Time{}, errPassed
	}
	return at, nil
}
