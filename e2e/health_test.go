package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// A healthReport is what "tacet device show --json" prints.
type healthReport struct {
	Cause, Verdict   string
	Streams, Waiting int
	Expired          int
	LastSeen         string `json:"last_seen"`
}

func (in *installation) health(name string) (r healthReport) {
	in.t.Helper()
	must.Succeed(in.t, json.Unmarshal([]byte(outputOf(in.t, in.tacet("device", "show", "--json", name))), &r))
	return r
}

func (in *installation) awaitHealth(name, cause string, streams, waiting int) {
	in.t.Helper()
	in.server.await(fmt.Sprintf("%s to be %s, with %d streams and %d waiting", name, cause, streams, waiting), func() bool {
		r := in.health(name)
		return r.Cause == cause && r.Streams == streams && r.Waiting == waiting
	})
}

// A healthPhone is a device with its login, its own topic and one endpoint.
type healthPhone struct {
	account
	topic, endpoint string
}

func (in *installation) addHealthPhone(name string) healthPhone {
	said := outputOf(in.t, in.tacet("device", "add", name))
	return healthPhone{
		account{name, regexp.MustCompile(`tk_\w+`).FindString(said)}, regexp.MustCompile(`topic +(\S+)\s*$`).FindStringSubmatch(said)[1], newEndpointTopic(),
	}
}

// listen reads in the background, and so answers pings, until the stream ends.
func (p *phone) listen() {
	go func() {
		for _, err := p.read(); err == nil; _, err = p.read() { //nolint:revive // only the reading matters
		}
	}()
}

// A brokenPhone is one way in which notifications stop, and the words that must name it.
type brokenPhone struct {
	name, cause, words string
	streams, waiting   int
	breakIt            func(*fairServer, healthPhone)
}

// brokenPhones need startHealthServer.
var brokenPhones = []brokenPhone{
	{"moved", "old_url", "old URL, https://old.example.org", 1, 0, func(s *fairServer, p healthPhone) {
		s.connectPhone(p.account, p.endpoint, "none")
		s.from(homeserverAddress, "/_matrix/push/v1/notify", `{"notification":{"devices":[{"pushkey":"https://old.example.org/`+p.endpoint+`?up=1"}]}}`)
	}},
	{"mistyped", "wrong_login", "wrong password", 0, 2, func(s *fairServer, p healthPhone) {
		s.expectAnswer("GET", "/"+p.endpoint+"/json?poll=1", p.header(), "", http.StatusOK, "")
		s.push(p.endpoint, "one")
		s.push(p.endpoint, "two")
		s.expectAnswer("GET", "/"+p.endpoint+"/json", account{p.name, "wrong"}.header(), "", http.StatusUnauthorized, "")
	}},
	{"switched", "other_owner", "user phone owns 1 endpoint", 1, 0, func(s *fairServer, p healthPhone) {
		s.expectAnswer("GET", "/"+p.endpoint+"/json?poll=1", s.phones.header(), "", http.StatusOK, "")
		s.connectPhone(p.account, p.endpoint, "none")
	}},
	{"unopened", "never_connected", "never connected", 0, 0, func(*fairServer, healthPhone) {}},
	{"off", "away", "has 1 push waiting", 0, 1, func(s *fairServer, p healthPhone) {
		s.connectPhone(p.account, p.endpoint, "none").disconnect()
		s.push(p.endpoint, "one")
	}},
	{"appless", "no_endpoint", "no app on it has registered", 1, 0, func(s *fairServer, p healthPhone) { s.connectPhone(p.account, p.topic, "none").listen() }},
	{"greedy", "topics_forbidden", "rules withhold 1 topic", 1, 0, func(s *fairServer, p healthPhone) {
		s.connectPhone(p.account, p.endpoint+",secret", "none").listen()
	}},
	{"ruleless", "read_forbidden", "rules do not let it read", 0, 0, func(s *fairServer, p healthPhone) {
		s.run("access", "--reset", p.name)
		s.expectAnswer("GET", "/"+p.endpoint+"/json", p.header(), "", http.StatusForbidden, "")
	}},
	{"unwritable", "push_forbidden", "may not write", 1, 0, func(s *fairServer, p healthPhone) {
		s.connectPhone(p.account, p.endpoint, "none")
		s.run("access", "everyone", p.endpoint, "deny")
		s.notify(p.endpoint)
	}},
	{"flooded", "push_limited", "too many pushes to this endpoint", 1, 3, func(s *fairServer, p healthPhone) {
		s.connectPhone(p.account, p.endpoint, "none")
		for range 4 {
			s.notify(p.endpoint)
		}
	}},
}

func startHealthServer(t *testing.T, settings ...string) *fairServer {
	return startFairServer(t, false, append(settings, "TACET_UNIFIEDPUSH_PUSH_LIMIT_BURST=3", "TACET_UNIFIEDPUSH_PUSH_LIMIT_REPLENISH=1h")...)
}

func TestHealthNamesEachCause(t *testing.T) {
	t.Parallel()
	console := freeAddress(t)
	s := startHealthServer(t, "TACET_ADMIN_LISTEN="+console, "NTFY_AUTH_USERS=root:"+passwordHash(t, webAdmin)+":admin")
	var endpoints []string
	for _, broken := range brokenPhones {
		p := s.addHealthPhone(broken.name)
		broken.breakIt(s, p)
		s.awaitHealth(broken.name, broken.cause, broken.streams, broken.waiting)
		endpoints = append(endpoints, p.endpoint)
	}
	list := outputOf(t, s.tacet("device", "list"))
	for _, broken := range brokenPhones {
		if !regexp.MustCompile(`(?m)^` + broken.name + ` .*` + regexp.QuoteMeta(broken.words)).MatchString(list) {
			t.Errorf("the list does not say %q of %s:\n%s", broken.words, broken.name, list)
		}
	}
	shown := outputOf(t, s.tacet("device", "show", "switched"))
	if !regexp.MustCompile(`(?m)^phone .*shared account`).MatchString(list) || !strings.Contains(shown, "cure: If that was its earlier login: tacet user release phone") ||
		findMarkers(list+shown, endpoints...) != nil {
		t.Errorf("the list and the report are\n%s\n%s", list, shown)
	}
	for _, listing := range [][]string{{"device", "list"}, {"device", "invitations"}, {"user", "list"}, {"token", "list"}, {"tier", "list"}, {"access"}} {
		var items []map[string]any
		if err := json.Unmarshal([]byte(outputOf(t, s.tacet(append(listing, "--json")...))), &items); err != nil || items == nil {
			t.Errorf("%s --json printed no list: %v", listing, err)
		}
	}
	t.Run("console", func(t *testing.T) { testConsoleNamesEachCause(t, "http://"+console, endpoints) })

	s.stop()
	s.start()
	if r := s.health("off"); r.Cause != "away" || r.Waiting != 1 || !strings.HasSuffix(r.LastSeen, ":00:00Z") {
		t.Errorf("after a restart: %+v", r)
	}
}

func testConsoleNamesEachCause(t *testing.T, console string, endpoints []string) {
	b := newPhoneTab(t, startChromium(t))
	b.logInToConsole(console)
	b.see(fmt.Sprint(len(brokenPhones), " phones need attention"))
	b.click("appless")
	b.see("choose the push app as the provider")
	for _, broken := range brokenPhones {
		b.fill("Find a phone", broken.name)
		b.expect(`texts('.phone b')+'|'+texts('.phone .badge')`, broken.name+"|fault")
		b.see(broken.words)
		b.read(`document.querySelector('.phone details').open = true`)
		b.expect(`document.querySelector('.cure').checkVisibility()`, "true")
		b.expect(`texts('.figures div').match(/Pushes waiting(\d+)/)[1]`, fmt.Sprint(broken.waiting))
		b.expectWholeWords()
		if found := findMarkers(b.read(`document.body.innerHTML`), endpoints...); found != nil {
			t.Errorf("the console shows the endpoints %q", found)
		}
	}
	b.fill("Find a phone", "switched")
	b.click("Release from phone: switched")
	b.click("Release")
	b.expect(`/withheld/.test(texts('.phone summary'))`, "false")
}

func TestHealthTestAndTraceByName(t *testing.T) {
	t.Parallel()
	s := startHealthServer(t)
	p := s.addHealthPhone("ann")
	s.expectRefusal("not connected", "device", "test", "ann")
	s.connectPhone(p.account, p.endpoint+","+p.topic, "none").listen()
	byTopic, byDevice := launch(t, s.tacet("trace", "ann")), launch(t, s.tacet("trace", "--device", "ann"))
	byTopic.await("a hint", func() bool { return strings.Contains(byTopic.output(), "tacet trace --device ann") })
	byDevice.await("its start", func() bool { return strings.Contains(byDevice.output(), "tracing all the endpoints of ann") })

	if said := outputOf(t, s.tacet("device", "test", "ann")); !strings.Contains(said, "the phone has confirmed it") {
		t.Errorf("the test said %q", said)
	}
	s.push("upSomeoneElse", "a push of twenty bytes")
	s.push(p.endpoint, "hello")
	byDevice.await("the push", func() bool { return strings.Contains(byDevice.output(), "a push of 5 bytes") })
	if strings.Count(byDevice.output(), "a push of") != 1 || strings.Contains(byDevice.output(), p.endpoint) {
		t.Errorf("the trace is\n%s", byDevice.output())
	}
}

func TestHealthInACluster(t *testing.T) {
	t.Parallel()
	nodes := newCluster(t, testpg.Database(t), 2, "NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_AUTH_ACCESS=*:up*:write-only")
	startTogether(nodes)
	p := nodes[0].addHealthPhone("ann")
	connected := nodes[0].connectPhone(p.account, p.endpoint+","+p.topic, "none")
	connected.listen()
	nodes[1].awaitHealth("ann", "no_push_yet", 1, 0)
	nodes[1].run("device", "test", "ann")
	connected.disconnect()
	nodes[1].push(p.endpoint, "one")
	nodes[1].awaitHealth("ann", "away", 0, 1)
	nodes[1].request(http.MethodPost, "/_matrix/push/v1/notify", `{"notification":{"devices":[{"pushkey":"https://old.example.org/`+p.endpoint+`"}]}}`)
	nodes[0].awaitHealth("ann", "old_url", 0, 1)
}

func TestHealthAlarmsBeginAndEnd(t *testing.T) {
	t.Parallel()
	certificate := must.Get(testcert.Write(t.TempDir()))
	s := startHealthServer(t, "NTFY_LISTEN_HTTPS="+freeAddress(t), "NTFY_CERT_FILE="+certificate.Cert, "NTFY_KEY_FILE="+certificate.Key,
		"TACET_CACHE_SIZE_LIMIT=1000000G", "TACET_ALARM_TOPIC=alarms", "NTFY_MANAGER_INTERVAL=5s", "TACET_UNIFIEDPUSH_RETENTION=32s", "NTFY_BEHIND_PROXY=false",
		"NTFY_VISITOR_REQUEST_LIMIT_REPLENISH=0")
	s.run("access", s.phones.name, "alarms", "read-only")
	var latest []string
	// expect waits until the notifications, each as its last update has left it, are those that match.
	expect := func(titles ...string) {
		t.Helper()
		s.server.await(fmt.Sprint("the alarms ", titles), func() bool {
			reply, err := s.client.do(http.MethodGet, s.baseURL+"/alarms/json?poll=1", s.phones.header(), nil)
			must.Succeed(t, err)
			shown := make(map[string]string)
			for line := range strings.Lines(string(reply.body)) {
				var m struct {
					Title    string
					Sequence string `json:"sequence_id"`
				}
				must.Succeed(t, json.Unmarshal([]byte(line), &m))
				shown[m.Sequence] = m.Title
			}
			if now := slices.Sorted(maps.Values(shown)); !slices.Equal(now, latest) {
				latest = now
				t.Log("the notifications are", latest)
			}
			return slices.Equal(latest, titles)
		})
	}
	p := s.addHealthPhone("ann")
	s.connectPhone(p.account, p.endpoint, "none").disconnect()
	s.push(p.endpoint, "one")
	s.run("access", "everyone", "up**", "deny")
	whole := must.Get(os.ReadFile(certificate.Cert))
	must.Succeed(t, os.WriteFile(certificate.Cert, whole[:100], 0o600))
	expect("tacet: access fault", "tacet: ann is gone", "tacet: certificate warning", "tacet: disk warning", "tacet: the homeserver is quiet")

	s.stop()
	must.Succeed(t, os.WriteFile(certificate.Cert, whole, 0o600))
	s.start("--cache-size-limit=1M")
	s.run("access", "--reset", "everyone", "up**")
	s.connectPhone(p.account, p.endpoint, "none").listen()
	s.push(p.endpoint, "two")
	expect("Over: tacet: access fault", "Over: tacet: ann is gone", "Over: tacet: certificate warning", "Over: tacet: disk warning",
		"Over: tacet: the homeserver is quiet")
}
