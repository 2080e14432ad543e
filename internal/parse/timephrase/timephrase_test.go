package timephrase

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	now := time.Date(2027, time.March, 1, 12, 0, 0, 0, time.FixedZone("", 3600)) // a Monday
	for text, want := range map[string]string{
		"90m": "03-01 13:30", "2 days": "03-03 12:00", "1803985200": "03-02 12:00", "2027-03-02T10:00:00Z": "03-02 11:00",
		"3pm": "03-01 15:00", "10am": "03-02 10:00", "tomorrow, 10am": "03-02 10:00", "Thursday, 7:30pm": "03-04 19:30",
		"in 5 minutes": "03-01 12:05",
		"":             "", "soon": "", "30": "", "2020-01-01T00:00:00Z": "",
	} {
		at, err := Parse(text, now)
		if got := at.In(now.Location()).Format("01-02 15:04"); (err == nil) != (want != "") || err == nil && got != want {
			t.Errorf("%q gave %s, %v; want %q", text, got, err, want)
		}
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
