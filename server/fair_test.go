package server

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

func TestPushCarriesSmallFieldsOnly(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	small := f.with("Title: Hi", "Tags: a,b", "Priority: 4", "Click: https://example.org/?a&b", "Actions: view, Open, https://example.org")
	for _, field := range []string{`"title":"Hi"`, `"tags":["a","b"]`, `"priority":4`, `"click":`, `"label":"Open"`} {
		if body := small.post("/upA?up=1", "x").expect(200).body; !strings.Contains(body, field) {
			t.Errorf("%s lacks %s", body, field)
		}
	}
	long := "https://example.org/" + strings.Repeat("&", 30000)
	for _, header := range []string{"Click: ", "Icon: ", "Attach: ", "Actions: view, Open, ", "Message: "} {
		f.with(header+long).post("/upA?up=1", "").expect(41390)
		f.with(header+long, "In: 1h").post("/upA?up=1", "").expect(41390)
	}

	before := f.messages.Size()
	answer := f.with("Click: "+long).post("/news", "x").expect(200)
	if charged := f.messages.Size() - before; int(charged) < len(answer.body)-100 {
		t.Errorf("a message of %d bytes was charged %d", len(answer.body), charged)
	}
}

func TestPushCancelsNothingThatIsScheduled(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.with("In: 1h").post("/uptime/alarm", "the job did not run").expect(200)
	f.post("/uptime?sid=alarm&up=1", "push").expect(200)
	f.expectStored("uptime", "all&scheduled=1", "push", "the job did not run")
}

func TestWorkThatWasNotDoneIsNotCharged(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "unifiedpush-push-limit-burst=2", "unifiedpush-push-limit-replenish=1h", "visitor-message-daily-limit=1")
	for range 5 {
		f.notify(notification("$same", endpoint("upA")))
		f.post("/upA?up=1", strings.Repeat("x", 5000)).expect(41390)
		f.with("TTL: soon").post("/upA", "x").expect(40000)
		f.with("Priority: 9").post("/news", "x").expect(40007)
	}
	f.push("upA", "real")
	f.post("/upA?up=1", "x").expectLimit(42990)
	f.publish("news", "real")
	f.post("/news", "x").expectLimit(42908)
}

func TestHomeserverIsNotBannedForItsUsers(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "ban.log")
	f := newAppliance(t, "ban-file="+path, "ban-threshold=3", "behind-proxy=true",
		"unifiedpush-push-limit-burst=8", "unifiedpush-push-limit-replenish=1h", "unifiedpush-unread-limit-burst=6", "unifiedpush-unread-limit-replenish=1h")
	f.as("alice").expectStored("upBusy", "all")
	homeserver := f.from("192.0.2.1")
	for name, refusal := range map[string]int{"upBusy": 42990, "upDead": 42991, "forbidden": 40301} {
		var last reply
		for i := range 15 {
			last = homeserver.post("/_matrix/push/v1/notify", notification(fmt.Sprint("$", i), endpoint(name)))
		}
		last.expect(refusal)
	}
	for i := range 15 {
		homeserver.with("TTL: 60").post("/upBusy", "x").expectLimit(42990)
		f.from("192.0.2.2").post(fmt.Sprintf("/upMadeUp%d?up=1", i), "x")
	}
	written, err := os.ReadFile(path)
	must.Succeed(t, err)
	if lines := string(written); strings.Contains(lines, "192.0.2.1") || !strings.Contains(lines, "192.0.2.2") {
		t.Errorf("want only the one who makes up endpoints, but the file holds %q", lines)
	}
}

func TestAnEndpointExemptsOnlyItself(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "visitor-request-limit-burst=3", "visitor-request-limit-replenish=1h")
	alice := f.as("alice")
	for i := range 3 {
		alice.get(fmt.Sprintf("/news,upA%d/json?poll=1", i)).expect(200)
	}
	alice.get("/news,upA9/json?poll=1").expectLimit(42901)
	alice.get("/upA0/json?poll=1&title=scan").expectLimit(42901)
	alice.get("/upA0/json?poll=1").expect(200)

	// Each phone's stream has a budget of its own.
	for range 3 {
		alice.subscribe("/news,upA0/ws")
	}
	alice.get("/news,upA0/json").expectLimit(42901)
	alice.subscribe("/news,upA1/ws")
}

func TestFilteredPollPaysForWhatItScans(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "visitor-attachment-daily-bandwidth-limit=5K")
	for range 2 {
		f.as("bob").publish("news", strings.Repeat("x", 3000))
	}
	f.as("alice").expectStored("news,upA", "all&title=none")
	f.as("alice").get("/news,upA/json?poll=1&title=none").expectLimit(42905)
	f.as("alice").expectStored("upA", "all")
}

func TestAdminsReadChangesNothing(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, withOwnership)
	scoped, err := f.access.AddToken("root", "", time.Time{}, &acl.Scope{Topics: topic.Patterns{"up*"}, Permission: acl.Read})
	must.Succeed(t, err)
	for i, admin := range []client{f.as("root"), f.bearing(f.token("root")), f.bearing(string(scoped))} {
		name := fmt.Sprint("upNew", i)
		f.push(name, "held")
		cursor := f.push("upOther", "later").ID
		admin.expectStored(name, "all", "held")
		admin.subscribe("/" + name + "/ws?since=none").expect("held")
		must.Succeed(t, f.server.Upkeep(t.Context(), time.Now().AddDate(0, 0, i)))
		f.as("alice").expectStored(name, cursor, "held")
	}
}

func TestRefusalComesBeforeTheBodyIsAskedFor(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "visitor-message-daily-limit=1", "attachment-cache-dir=files.db", "attachment-file-size-limit=10K")
	f.as("bob").publish("news", "the day's one")
	alice := "Authorization: " + basic("alice", password) + "\r\n"
	for _, c := range []struct {
		path, header   string
		length, status int
	}{
		{"/news", alice, 10, 100},
		{"/news", "", 10, 403},
		{"/upA?up=1", "", 5000, 413},
		{"/_matrix/push/v1/notify", "", 600_000, 413},
		{"/news", "Authorization: " + basic("root", password) + "\r\n", 20_000, 413},
		{"/news?template=1", "Authorization: " + basic("root", password) + "\r\n", 200_000, 413},
		{"/news", "Authorization: " + basic("bob", password) + "\r\n", 10, 429},
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
		must.Succeed(t, err)
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: %d\r\n%s\r\n", c.path, c.length, c.header)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must.Succeed(t, err)
		equal(t, c.path, response.StatusCode, c.status)
		conn.Close()
		response.Body.Close()
	}
}
