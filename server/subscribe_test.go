package server

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"
)

func TestFormatsAndTheirFraming(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stored := f.post("/a", "two\nlines").body
	feeds := make(map[string]*feed)
	for _, format := range []string{"json", "sse", "raw", "ws"} {
		feeds[format] = f.open("/a,b/" + format + "?since=all")
	}
	live := f.post("/b", "live").body

	equal(t, "sse", feeds["sse"].line(), "event: open\n")
	for format, prefix := range map[string]string{"json": "", "ws": "", "sse": "data: "} {
		line := feeds[format].line()
		e := parseEvent(t, strings.TrimPrefix(line, prefix))
		equal(t, format, line, fmt.Sprintf(`%s{"id":%q,"time":%d,"event":"open","topic":"a,b"}`+"\n", prefix, e.ID, e.Time))
	}
	for format, lines := range map[string][]string{
		"json": {stored, live},
		"ws":   {stored, live},
		"sse":  {"\n", "data: " + stored, "\n", "data: " + live, "\n"},
		"raw":  {"\n", "two lines\n", "live\n"},
	} {
		for _, want := range lines {
			equal(t, format, feeds[format].line(), want)
		}
	}

	for _, c := range []struct{ format, contentType, poll string }{
		{"json", "application/x-ndjson", stored + live},
		{"sse", "text/event-stream", "data: " + stored + "\ndata: " + live + "\n"},
		{"raw", "text/plain", "two lines\nlive\n"},
	} {
		poll := f.get("/a,b/" + c.format + "?poll=1")
		equal(t, c.format+" poll", poll.body, c.poll)
		equal(t, c.format+" poll's type", poll.header.Get("Content-Type"), c.contentType+"; charset=utf-8")
		equal(t, c.format+" stream's type", feeds[c.format].header.Get("Content-Type"), c.contentType+"; charset=utf-8")
		equal(t, c.format+" stream's CORS", feeds[c.format].header.Get("Access-Control-Allow-Origin"), "*")
	}
	poll := f.open("/a,b/ws?poll=1")
	poll.expect("two\nlines", "live")
	if _, err := poll.read(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
		t.Errorf("the WebSocket poll ended with %v, want a normal closure", err)
	}
}

func TestEveryFormOfSince(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.publish("a", "a1")
	f.publish("b", "b1")
	elsewhere := f.publish("c", "c1")
	f.publish("a", "a2")
	uncached := f.with("Cache: no").publish("a", "uncached")
	mark := f.subscribe("/a/json").opened
	last := f.publish("b", "b2")

	all := []string{"a1", "b1", "a2", "b2"}
	for since, want := range map[string][]string{
		"": all, "all": all, "none": nil, "latest": {"a2", "b2"},
		first.ID: all[1:], elsewhere.ID: all[2:], uncached.ID: all[3:], mark.ID: all[3:], last.ID: nil, "neverIssued1": all,
		"0": all, fmt.Sprint(first.Time): all, fmt.Sprint(last.Time + 1): nil,
		"10m": all, "1h30m": all,
	} {
		f.expectStored("b,a,b", since, want...)
	}
	f.expectStored("A,unused", "all")
	equal(t, "as headers", f.with("X-Poll: YES", "Since: "+uncached.ID).get("/a,b/raw?since=all").body, "b2\n")
	equal(t, "in short", f.get("/a,b/raw?po=true&si=latest").body, "a2\nb2\n")

	fresh, resumed := f.subscribe("/a,b/json"), f.subscribe("/a,b/ws?since="+elsewhere.ID)
	f.publish("a", "live")
	fresh.expect("live")
	resumed.expect("a2", "b2", "live")
}

func TestReconnectingAmidTrafficGetsEachMessageOnce(t *testing.T) {
	t.Parallel()
	const count = 40
	f := newFixture(t)
	cursor := f.subscribe("/t0,t1/json").opened.ID
	var publisher sync.WaitGroup
	defer publisher.Wait()
	publisher.Go(func() {
		for i := range count {
			response, err := f.send("POST", fmt.Sprint("/t", i%2), strings.NewReader(strconv.Itoa(i)))
			if err != nil {
				t.Error(err)
				return
			}
			response.Body.Close()
		}
	})
	var stream *feed
	for i := range count {
		if i%4 == 0 {
			stream = f.subscribe("/t0,t1/ws?since=" + cursor)
		}
		e := stream.next()
		equal(t, "message", e.Message, strconv.Itoa(i))
		cursor = e.ID
	}
}

func TestAtMost150TopicsInOneRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	names := []string{"up0"} // a repeat does not count
	for i := range 150 {
		names = append(names, fmt.Sprint("up", i))
	}
	list := strings.Join(names, ",")
	f.expectStored(list, "all")
	f.get("/" + list + ",up150/json?poll=1").expect(40061)
}

func TestKUnifiedPushSeesAnErrorOnlyIfRetryingIsUseless(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "visitor-request-limit-burst=1", "visitor-request-limit-replenish=1h")
	equal(t, "lasting", f.get("/upPhone/sse?up=1").body, `{"code":40301,"http":403,"error":"forbidden"}`+"\n")
	const limited = `{"code":42901,"http":429,%q:"limit reached: too many requests"}` + "\n"
	equal(t, "passing", f.get("/upPhone/sse?up=1").body, fmt.Sprintf(limited, "reason"))
	equal(t, "another client", f.get("/upPhone/sse").body, fmt.Sprintf(limited, "error"))
	f.stopBroker()
	equal(t, "unavailable", f.as("alice").get("/upPhone/sse?up=1").body,
		`{"code":50390,"http":503,"reason":"the message store is unavailable"}`+"\n")
}
