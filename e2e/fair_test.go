package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// A fairServer has the shipped server.yml and a small store, and is behind a proxy
// so that a test can speak from many addresses. An honest phone is connected.
type fairServer struct {
	loadedServer
	phones   account
	endpoint string
	phone    *phone
	events   int
}

const homeserverAddress = "198.51.100.1"

func startFairServer(t *testing.T, postgres bool, settings ...string) *fairServer {
	t.Helper()
	in, metrics := newInstallation(t), freeAddress(t)
	shipped, err := os.ReadFile(filepath.Join(moduleRoot, "server.yml"))
	must.Succeed(t, err)
	if postgres {
		shipped = []byte(strings.NewReplacer("cache-file:", "#", "auth-file:", "#").Replace(string(shipped)))
		in.setenv("NTFY_DATABASE_URL="+testpg.Database(t), "TACET_STORAGE_KEY_FILE=data/tacet.key", "TACET_DRAIN_DELAY=0", "TACET_DRAIN_DURATION=0")
	}
	in.setenv("NTFY_CONFIG_FILE="+in.write("server.yml", shipped), "NTFY_BEHIND_PROXY=true", "NTFY_METRICS_LISTEN_HTTP="+metrics,
		"TACET_CACHE_SIZE_LIMIT=1M", "NTFY_BAN_FILE=ban.log")
	in.setenv(settings...)
	in.start()
	password, err := os.ReadFile(in.path("data/bootstrap-password"))
	must.Succeed(t, err)
	s := &fairServer{
		loadedServer: loadedServer{installation: in, metricsURL: "http://" + metrics + "/metrics"},
		phones:       account{"phone", strings.TrimSpace(string(password))}, endpoint: newEndpointTopic(),
	}
	s.phone = in.connectPhone(s.phones, s.endpoint, "none")
	return s
}

// from posts from an address, and returns the status.
func (s *fairServer) from(address, path, body string) int {
	s.t.Helper()
	reply, err := s.client.do(http.MethodPost, s.baseURL+path, http.Header{"X-Forwarded-For": {address}}, strings.NewReader(body))
	must.Succeed(s.t, err)
	return reply.status
}

// notify has the homeserver send a new event.
func (s *fairServer) notify(endpoint string) (event string, status int) {
	s.events++
	event = fmt.Sprint("$event", s.events, "$")
	body := fmt.Sprintf(`{"notification":{"event_id":%q,"devices":[{"pushkey":"%s/%s?up=1"}]}}`, event, s.baseURL, endpoint)
	return event, s.from(homeserverAddress, "/_matrix/push/v1/notify", body)
}

func (s *fairServer) expectPush(endpoint string, connect func() *phone) {
	s.t.Helper()
	event, status := s.notify(endpoint)
	if status != http.StatusOK {
		s.t.Fatalf("the homeserver was refused with %d", status)
	}
	if got := connect().receive().Message; !strings.Contains(got, event) {
		s.t.Fatalf("the phone got %s, want %s", got, event)
	}
}

func (s *fairServer) expectKnownPhoneServed() {
	s.t.Helper()
	s.expectPush(s.endpoint, func() *phone { return s.phone })
}

func (s *fairServer) expectAllServed() {
	s.t.Helper()
	s.expectKnownPhoneServed()
	fresh := newEndpointTopic()
	s.expectPush(fresh, func() *phone { return s.connectPhone(s.phones, fresh, "none") })
	if banned, _ := os.ReadFile(s.path("ban.log")); strings.Contains(string(banned), homeserverAddress) {
		s.t.Errorf("the homeserver is banned: %s", banned)
	}
}

// flood sends large bodies from each address until it is refused, and then small ones.
func (s *fairServer) flood(addresses int, path func() string) {
	s.t.Helper()
	for i := range addresses {
		for _, size := range []int{4000, 500} {
			for n := 0; s.from(fmt.Sprint("192.0.2.", i+1), path(), strings.Repeat("x", size)) == http.StatusOK; n++ {
				if n > 1000 {
					s.t.Fatal("the flood is never refused")
				}
			}
		}
		s.expectKnownPhoneServed()
	}
}

func onBothStores(t *testing.T, test func(t *testing.T, postgres bool)) {
	t.Run("SQLite", func(t *testing.T) { t.Parallel(); test(t, false) })
	t.Run("PostgreSQL", func(t *testing.T) { t.Parallel(); test(t, true) })
}

func TestFairStore(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		s := startFairServer(t, postgres)
		s.flood(26, func() string { return "/upMadeUp" })
		s.flood(52, func() string { return "/" + s.endpoint + "?up=1&in=1h" })
		s.expectAllServed()

		s.connectPhone(s.phones, "upWasRead", "none").disconnect()
		s.flood(10, func() string { return "/upWasRead?up=1" })
		s.expectAllServed()

		s.flood(5, func() string { return "/" + newEndpointTopic() + "?up=1" })
		s.expectAllServed()

		// So many addresses do keep a new phone's first push out, but no other.
		s.flood(52, func() string { return "/" + newEndpointTopic() + "?up=1" })

		for _, full := range []string{"store", "sender", "endpoint", "unread"} {
			if s.gauge(`tacet_cache_refused_total{full="`+full+`"}`) == 0 {
				t.Errorf("the metrics do not show that the %s share was full", full)
			}
		}
		doctor := launch(t, s.tacet("doctor"))
		if doctor.wait() == 0 || !strings.Contains(doctor.output(), "refused because the store was full") {
			t.Errorf("the doctor said:\n%s", doctor.output())
		}
	})
}

func TestFairToAHomeserverWithDeadAndBusyEndpoints(t *testing.T) {
	t.Parallel()
	// A tenth of the shipped bursts, which nothing refills, so that the machine's speed plays no part.
	onBothStores(t, func(t *testing.T, postgres bool) {
		s := startFairServer(t, postgres, "TACET_CACHE_SIZE_LIMIT=512K", "NTFY_BAN_THRESHOLD=10",
			"TACET_UNIFIEDPUSH_UNREAD_LIMIT_BURST=100", "TACET_UNIFIEDPUSH_UNREAD_LIMIT_REPLENISH=1h",
			"TACET_UNIFIEDPUSH_PUSH_LIMIT_BURST=100", "TACET_UNIFIEDPUSH_PUSH_LIMIT_REPLENISH=1h")
		s.connectPhone(s.phones, "upBusy", "none").disconnect()
		var dead, busy int
		for i := range 120 {
			_, dead = s.notify(fmt.Sprint("upDead", i%5))
			_, busy = s.notify("upBusy")
		}
		if dead != http.StatusTooManyRequests || busy != http.StatusTooManyRequests {
			t.Errorf("the last pushes got %d and %d, so the budgets were not spent", dead, busy)
		}
		s.expectAllServed()
	})
}

func TestFairReads(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		s := startFairServer(t, postgres, "TACET_UNIFIEDPUSH_FIRST_READ_LIMIT_BURST=150", "TACET_UNIFIEDPUSH_FIRST_READ_LIMIT_REPLENISH=1h",
			"NTFY_VISITOR_REQUEST_LIMIT_REPLENISH=1h", "NTFY_VISITOR_MESSAGE_DAILY_LIMIT=100")
		greedy := account{"greedy", "a password"}
		s.addUser(greedy)
		s.run("access", greedy.name, "*", "read-write")
		poll := func(topics string, header http.Header) int {
			reply, err := s.client.do(http.MethodGet, s.baseURL+"/"+topics+"/json?poll=1", header, nil)
			must.Succeed(t, err)
			return reply.status
		}
		list := func(prefix string, n int) string {
			names := make([]string, n)
			for i := range names {
				names[i] = fmt.Sprint(prefix, i)
			}
			return strings.Join(names, ",")
		}

		token := regexp.MustCompile(`tk_\w+`).FindString(outputOf(t, s.tacet("token", "add", greedy.name)))
		first, second := poll(list("upA", 150), greedy.header()), poll("upB", http.Header{"Authorization": {"Bearer " + token}})
		if first != http.StatusOK || second != http.StatusTooManyRequests {
			t.Errorf("first reads got %d, and then with a new token %d", first, second)
		}
		refused := 0
		for i := range 100 {
			if poll(fmt.Sprint("news,upA", i), greedy.header()) != http.StatusOK {
				refused++
			}
		}
		if refused != 40 {
			t.Errorf("%d of 100 polls with an ordinary topic were refused, want 40", refused)
		}
		s.connectPhone(greedy, "news,upA0", "none")
		s.expectAllServed()

		for i := range 130 {
			path := fmt.Sprint("/t", i, "?auth=", base64.RawURLEncoding.EncodeToString([]byte("Bearer "+token)))
			if status := s.from(fmt.Sprint("192.0.2.", i/50), path, "x"); status != http.StatusOK {
				t.Fatalf("publishing got %d", status)
			}
		}
		s.stop()
		s.start()
		if status := poll(list("t", 130), greedy.header()); status != http.StatusOK {
			t.Errorf("after a restart, a poll of stored topics got %d", status)
		}
	})
}
