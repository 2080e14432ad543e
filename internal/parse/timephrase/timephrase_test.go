package timephrase

import (
	"errors"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tacet-push/tacet/internal/must"
)

// monday is noon on 1 March, an hour east of UTC.
var monday = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.FixedZone("", 3600))

func TestPhrasesMeanWhatTheySay(t *testing.T) {
	for want, texts := range map[string][]string{
		"2027-03-01 12:05:00": {"5m", "in 5 minutes", "In Five Mins", "within 300 seconds", "5 minutes from now", "in 5m"},
		"2027-03-01 13:30:00": {"90m", "in 1 hour and 30 minutes", "in 1.5 hours", "in 1h30m", "1:30pm", "13:30", "today at 1.30 P.M.", "12:30 UTC"},
		"2027-03-01 12:30:00": {"in half an hour", "12:30pm"},
		"2027-03-01 15:00:00": {"3pm", "this afternoon", "in a few hours", "this monday 15:00"},
		"2027-03-01 21:00:00": {"tonight at 9", "at 9 in the evening", "9 o'clock tonight"},
		"2027-03-02 00:00:00": {"midnight", "12am", "24:00", "tomorrow 0:00"},
		"2027-03-02 00:30:00": {"12:30am"},
		"2027-03-02 08:00:00": {"morning", "tomorrow morning"},
		"2027-03-02 09:00:00": {"tomorrow at 9", "at 9", "9am", "tomorrow, 9am", "9am tomorrow", "Tuesday at 9.", "tmr\u00a09 a.m."},
		"2027-03-02 12:00:00": {"1803985200", "tomorrow", "Tomorrow at noon", "12pm", "2027-03-02", "in a day"},
		"2027-03-03 17:00:00": {"in 2 days at 5pm", "the day after tomorrow at 17:00", "on the third of March, 5pm", "3/3 5pm"},
		"2027-03-04 04:07:00": {"2027-03-04 04:07", "2027-03-04T04:07", "2027/03/04 4:07", "04.03.2027 04:07", "4/3/2027 04:07", "March 4th, 2027 at 4:07am"},
		"2027-03-04 04:07:09": {
			"2027-03-04T04:07:09", "2027-03-04 04:07:09", "2027-03-04T03:07:09Z", "2027-03-04T03:07:09.25Z", "2027-03-04T08:37:09+05:30",
			"2027-03-03 22:07:09 -0500", "Thu, 04 Mar 2027 03:07:09 GMT", "Thu Mar  4 03:07:09 UTC 2027",
		},
		"2027-03-04 19:30:00": {"Thursday, 7:30pm", "next thu 19:30"},
		"2027-03-08 12:00:00": {"monday", "in 1 week"},
		"2027-03-12 12:00:00": {"friday next week"},
		"2027-03-21 12:00:00": {"march twenty first"},
		"2028-01-01 12:00:00": {"in 10 months", "jan 1", "1 January 2028"},
	} {
		for _, text := range texts {
			at, err := Parse(text, monday)
			if got := at.In(monday.Location()).Format(time.DateTime); err != nil || got != want {
				t.Errorf("%q gave %s, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	for want, texts := range map[error][]string{
		errUnreadable: {"", "soon", "at", "tomorrow 9", "tomorrow at nine", "tomorrow 10am EST", "not before 3pm", "7-10pm", "yesterday 3pm", "last friday", "in 2 hours and a bit", "in 999999999 weeks", "10am 2027"},
		errPassed:     {"30", "2020-01-01T00:00:00Z", "today at 10am", "this morning", "2027-03-01 11:00"},
		errNoSuchDay:  {"2027-02-30 10:00", "3/14/2027", "April 31"},
		errNoSuchTime: {"25:00", "10:75", "13pm", "tomorrow at 99", "10:00 +2500"},
		errAmbiguous:  {"10am 11am", "tomorrow at midnight", "tonight at 1", "friday, 4 March", "tomorrow friday", "in 2 hours at 5pm", "2027-03-04T04:07:09 01:00"},
	} {
		for _, text := range texts {
			if at, err := Parse(text, monday); !errors.Is(err, want) {
				t.Errorf("%q gave %s, %v; want %v", text, at, err, want)
			}
		}
	}
}

func TestADayIsACalendarDayWhenTheClocksChange(t *testing.T) {
	eve := time.Date(2027, time.March, 27, 23, 30, 0, 0, must.Get(time.LoadLocation("Europe/Berlin")))
	if got := must.Get(Parse("tomorrow, 10am", eve)).Format(time.RFC3339); got != "2027-03-28T10:00:00+02:00" {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"90m", "2 days", "99999999999999999999", "2027-03-02T10:00:00Z", "Thursday, 7:30pm", "in 999999999999 years", "31/02/2027"} {
		f.Add(seed)
	}
	now := time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := Parse(text, now); err == nil && at.Before(now) {
			t.Errorf("%q gave %s, which has passed", text, at)
		}
	})
}
