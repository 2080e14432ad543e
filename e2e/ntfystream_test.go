package e2e

import (
	"bufio"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// follow opens a stream on both servers. The function that it returns compares
// their next event, which ends with the text given.
func (d *duet) follow(target, end string) (compareNext func()) {
	d.t.Helper()
	d.compared++
	ntfy, tacet := d.ntfy.follow(target, end), d.tacet.follow(target, end)
	return func() {
		d.t.Helper()
		d.expectEqual(asking("GET "+target, ""), ntfy(d.compared), tacet(d.compared))
	}
}

func (v *voice) follow(target, end string) (next func(number int) outcome) {
	v.t.Helper()
	response, err := v.client.http.Get(v.baseURL + target)
	must.Succeed(v.t, err)
	v.t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func(number int) outcome {
		var text string
		for !strings.HasSuffix(text, end) {
			line, err := lines.ReadString('\n')
			must.Succeed(v.t, err)
			text += line
		}
		return v.outcome(response.StatusCode, response.Header, text, number)
	}
}

func TestNtfyLiveStreams(t *testing.T) {
	d := newDuet(t, 33)
	for _, form := range []struct{ name, end string }{{"json", "\n"}, {"sse", "\n\n"}, {"raw", "\n"}} {
		topic := "/live-" + form.name
		d.same("POST "+topic, "before")
		all, urgent := d.follow(topic+",other/"+form.name, form.end), d.follow(topic+"/"+form.name+"?p=5", form.end)
		all()
		urgent()
		// One at a time, since ntfy keeps no order among live events.
		for _, line := range []string{
			"POST " + topic + "?t=Title&tags=a", "POST /other", "POST " + topic + "?cache=no",
			"PUT " + topic + "/job", "PUT " + topic + "/job/clear", "DELETE " + topic + "/job",
		} {
			d.same(line, "two\nlines")
			all()
		}
		for _, query := range []string{"?p=5", "?poll-id=abcdefghijkl"} {
			d.same("POST "+topic+query, "passes the filter")
			all()
			urgent()
		}
	}
}
