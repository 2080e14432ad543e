package e2e

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// newCluster returns nodes that share a database, a key file and the first one's base URL.
func newCluster(t *testing.T, databaseURL string, size int, settings ...string) (nodes []*installation) {
	t.Helper()
	for range size {
		nodes = append(nodes, newInstallation(t))
		nodes[len(nodes)-1].setenv(append([]string{
			"NTFY_DATABASE_URL=" + databaseURL + "&pool_max_conns=4&pool_max_idle_conns=2&pool_conn_max_lifetime=1h",
			"TACET_STORAGE_KEY_FILE=" + nodes[0].path("tacet.key"), "NTFY_BASE_URL=" + nodes[0].baseURL,
			"TACET_DRAIN_DELAY=0", "TACET_DRAIN_DURATION=0", "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1",
		}, settings...)...)
	}
	return nodes
}

// startTogether starts nodes at the same moment.
func startTogether(nodes []*installation) {
	var starting sync.WaitGroup
	for _, node := range nodes {
		starting.Go(func() { node.start() })
	}
	if starting.Wait(); nodes[0].t.Failed() {
		nodes[0].t.FailNow()
	}
}

// A nodeStream is a JSON stream that has opened.
type nodeStream struct {
	t     *testing.T
	lines *bufio.Scanner
}

func (in *installation) openNodeStream(path string, header http.Header) nodeStream {
	in.t.Helper()
	request, err := http.NewRequestWithContext(in.t.Context(), http.MethodGet, in.baseURL+path, nil)
	must.Succeed(in.t, err)
	request.Header = header
	response, err := (&http.Client{Transport: in.client.http.Transport, Timeout: 4 * patience}).Do(request) //nolint:bodyclose // the test's context does
	must.Succeed(in.t, err)
	s := nodeStream{in.t, bufio.NewScanner(response.Body)}
	if !s.lines.Scan() || response.StatusCode != http.StatusOK {
		in.t.Fatalf("GET %s: status %d: %s", path, response.StatusCode, s.lines.Text())
	}
	return s
}

// next returns the next message's text, or "" once the stream has ended.
func (s nodeStream) next() string {
	for s.lines.Scan() {
		var e struct{ Event, Message string }
		if json.Unmarshal(s.lines.Bytes(), &e) == nil && e.Event == "message" {
			return e.Message
		}
	}
	if os.IsTimeout(s.lines.Err()) {
		s.t.Error("a stream neither ended nor brought a message")
	}
	return ""
}

func (s nodeStream) expect(texts ...string) {
	s.t.Helper()
	for _, want := range texts {
		if got := s.next(); got != want {
			s.t.Fatalf("the stream gave %q, want %q", got, want)
		}
	}
}

func (in *installation) awaitReadiness(want string) {
	in.t.Helper()
	in.server.await("/v1/ready to say "+want, func() bool {
		reply, err := in.client.do(http.MethodGet, in.baseURL+"/v1/ready", http.Header{}, nil)
		return err == nil && strings.Contains(string(reply.body), want) && (reply.status == http.StatusOK) == (want == `"ready":true`)
	})
}

func TestClusterLosesNothingWhenNodesAndTheDatabaseFail(t *testing.T) {
	t.Parallel()
	database, err := testpg.New(testpg.Program(t), "", freeAddress(t), testpg.Quick...)
	must.Succeed(t, err)
	t.Cleanup(database.Close)
	url, err := database.NewDatabase()
	must.Succeed(t, err)
	nodes := newCluster(t, url, 3, "NTFY_LOG_LEVEL=trace")
	startTogether(nodes)
	load := startLedgerLoad(t, nodes[0].baseURL, nodes[0].baseURL, nodes[1].baseURL, nodes[2].baseURL)
	load.awaitProgress()

	for _, node := range nodes[:2] {
		node.kill()
		load.awaitProgress("script2", "homeserver0")
		node.start()
		load.awaitProgress()
	}

	nodes[1].server.signal(syscall.SIGSTOP)
	t.Cleanup(func() { nodes[1].server.signal(syscall.SIGCONT) })
	load.awaitProgress("script0", "script2")
	nodes[1].server.signal(syscall.SIGCONT)

	quiet := nodes[2].openNodeStream("/quiet/json", http.Header{})
	database.Crash()
	for _, node := range nodes {
		node.awaitReadiness(`"database":false`)
		response, err := node.client.http.Post(node.baseURL+"/quiet", "", strings.NewReader("refused"))
		must.Succeed(t, err)
		if must.Succeed(t, response.Body.Close()); response.StatusCode != http.StatusServiceUnavailable || response.Header.Get("Retry-After") == "" {
			t.Errorf("without a database, a publisher got %s and Retry-After %q", response.Status, response.Header.Get("Retry-After"))
		}
	}
	nodes[0].expectDoctor(1, "fault stream this node cannot reach its database")
	must.Succeed(t, database.Start())
	for _, node := range nodes {
		node.awaitReadiness(`"ready":true`)
	}
	nodes[0].post("/quiet", "still open", "Cache: no")
	quiet.expect("still open")
	load.awaitProgress()
	load.finish()
	for _, node := range nodes {
		if found := findMarkers(node.server.output(), testpg.Password, ledgerEndpoint, "entry-"); found != nil {
			t.Errorf("a log holds %q", found)
		}
	}
}

func TestClusterActsAsOneServer(t *testing.T) {
	t.Parallel()
	pings := make(chan string, 16)
	relay := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { pings <- r.Header.Get("X-Poll-Id") }))
	defer relay.Close()
	url := testpg.Database(t)
	nodes := newCluster(t, url, 2, "NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_AUTH_ACCESS=*:up*:write-only,*:newsMarker:read-write",
		"TACET_AUTH_BOOTSTRAP_USER=bootMarker", "TACET_UNIFIEDPUSH_OWNERSHIP=true", "NTFY_UPSTREAM_BASE_URL="+relay.URL)
	startTogether(nodes)
	a, b := nodes[0], nodes[1]
	a.expectDoctor(0)
	<-pings // the doctor's
	password, err := os.ReadFile(a.path("bootstrap-password"))
	must.Succeed(t, err)
	first := account{"bootMarker", strings.TrimSpace(string(password))}

	// A device that a command adds can log in on any node, and its endpoint is then its own on all.
	phone := account{"phoneMarker", regexp.MustCompile(`tk_\w+`).FindString(outputOf(t, a.tacet("device", "add", "phoneMarker")))}
	b.server.await("the device to be known", func() bool {
		reply, err := b.client.do(http.MethodGet, b.baseURL+"/upMarker/auth", phone.header(), nil)
		return err == nil && reply.status == http.StatusOK
	})
	a.push("upMarker", "heldMarker")
	owner := b.openNodeStream("/upMarker/json", phone.header())
	rival := a.openNodeStream("/upMarker,newsMarker/json", first.header())
	a.push("upMarker", "pushMarker")
	ids := map[string]bool{b.post("/newsMarker", "textMarker"): true, a.post("/newsMarker", "passingMarker", "Cache: no"): true}
	owner.expect("heldMarker", "pushMarker")
	rival.expect("textMarker", "passingMarker")

	var dump string
	must.Succeed(t, testpg.Exec(url+"&xmlbinary=hex", `SELECT schema_to_xml('tacet', false, false, '')::text`, &dump))
	if found := findMarkers(dump, "phoneMarker", "upMarker", "newsMarker", "heldMarker", "textMarker", "passingMarker", phone.password); found != nil ||
		!strings.Contains(dump, "<sealed>") {
		t.Errorf("the database holds %q in %d bytes", found, len(dump))
	}

	a.run("device", "remove", "phoneMarker")
	owner.expect("")
	for node, streams := range map[*installation]string{a: "1", b: "0"} {
		if got := outputOf(t, node.tacet("status")); !regexp.MustCompile(`open streams +` + streams + `\n(.|\n)*messages stored +1,`).MatchString(got) {
			t.Errorf("want %s open streams, and the one message that was not the device's:\n%s", streams, got)
		}
	}
	a.expectRefusal("pg_dump", "backup", "copy")
	a.expectRefusal("tacet migrate", "import")
	a.expectRefusal("stop them all first", "migrate", "to-sqlite", "--cache-file=c.db", "--auth-file=a.db")
	stranger := newCluster(t, url, 1)[0]
	stranger.expectRefusal("copy it from another node", "serve")
	stranger.write("tacet.key", []byte(strings.Repeat("ab", 32)))
	stranger.expectRefusal("different key", "serve")

	a.stop() // each sends what it has queued
	b.stop()
	if len(pings) != 2 || !ids[<-pings] || !ids[<-pings] {
		t.Errorf("the relay was not pinged once for each of %v", ids)
	}
}

func TestClusterNodeDrains(t *testing.T) {
	t.Parallel()
	node := newCluster(t, testpg.Database(t), 1, "TACET_DRAIN_DURATION=1h")[0]
	node.start()
	node.awaitReadiness(`"ready":true`)
	got := make(chan string)
	for range 2 {
		stream := node.openNodeStream("/news/json", http.Header{})
		go func() { got <- stream.next() }()
	}
	node.server.signal(syscall.SIGTERM)
	node.awaitReadiness(`"draining":true`)
	ended := <-got // the other has half an hour left
	node.client.expectGet(t, node.baseURL+"/news/json", http.StatusServiceUnavailable)
	node.post("/news", "still served")
	if served := <-got; ended != "" || served != "still served" {
		t.Errorf("one stream gave %q, and the other %q", ended, served)
	}
	node.stop()
}

func TestClusterLeavesNtfysDatabaseAlone(t *testing.T) {
	t.Parallel()
	url, ntfy := testpg.Database(t), newNtfy(t)
	ntfy.start("--database-url=" + url)
	ntfy.kill()
	relations := func() (list string) {
		must.Succeed(t, testpg.Exec(url, `SELECT string_agg(oid::text, ' ' ORDER BY oid) FROM (SELECT oid FROM pg_class UNION SELECT oid FROM pg_namespace) AS all_`, &list))
		return list
	}
	before, node := relations(), newCluster(t, url, 1)[0]
	node.expectRefusal("holds ntfy's tables", "serve")
	node.expectRefusal("holds ntfy's tables", "user", "list")
	if relations() != before || len(node.files()) > 0 {
		t.Error("the database was altered, or a key was made")
	}
}

func TestClusterMigratesBothWays(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	database := []string{"--database-url=" + testpg.Database(t), "--drain-delay=0"}
	files := func(name string) []string {
		return []string{"--cache-file=" + name + "-cache.db", "--auth-file=" + name + "-auth.db"}
	}
	in.setenv("TACET_STORAGE_KEY_FILE=tacet.key", "NTFY_AUTH_DEFAULT_ACCESS=write-only")
	token := regexp.MustCompile(`tk_\w+`).FindString(outputOf(t, in.tacet(append([]string{"device", "add", "phone"}, files("old")...)...)))
	poll := func(since string) string {
		return string(in.request(http.MethodGet, "/upPhone/raw?poll=1&since="+since, "", "Authorization: Bearer "+token))
	}
	migrate := func(direction, name string) {
		t.Helper()
		p := launch(t, in.tacet(append([]string{"migrate", direction, database[0]}, files(name)...)...))
		if p.expectSuccess(); !strings.Contains(p.stderr.String(), "messages: ") {
			t.Errorf("no progress was shown: %s", p.output())
		}
	}
	in.start(files("old")...)
	cursor := in.post("/upPhone?up=1", "seen")
	poll("all")
	in.post("/upPhone?up=1", "one")
	in.expectRefusal("in use", append([]string{"migrate", "to-postgresql", database[0]}, files("old")...)...)
	in.stop()

	migrate("to-postgresql", "old")
	in.expectRefusal("database-url takes its place", append([]string{"serve", database[0]}, files("old")...)...)
	in.start(database...)
	in.post("/upPhone?up=1", "two")
	if got := poll(cursor); got != "one\ntwo\n" {
		t.Errorf("on PostgreSQL the phone gets %q", got)
	}
	in.stop()

	in.expectRefusal("left untouched", append([]string{"migrate", "to-postgresql", database[0]}, files("old")...)...)
	in.expectRefusal("left untouched", append([]string{"migrate", "to-sqlite", database[0]}, files("old")...)...)
	migrate("to-sqlite", "new")
	in.start(files("new")...)
	in.post("/upPhone?up=1", "three")
	if got := poll(cursor); got != "one\ntwo\nthree\n" {
		t.Errorf("back on SQLite the phone gets %q", got)
	}
}
