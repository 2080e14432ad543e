package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// A migration is the real ntfy with some of everything in its files. Each text
// that must not stay readable holds the marker.
type migration struct {
	*installation
	token    string
	ids      []string // of the messages, oldest first
	download string   // an upload's path
}

const (
	importMarker   = "Zq7Marker"
	importTopic    = "news_" + importMarker
	importEndpoint = "up" + importMarker + "123"
)

var importUser = account{"ann", "password"}

func newMigration(t *testing.T) *migration {
	t.Helper()
	m := &migration{installation: newNtfy(t)}
	keys := regexp.MustCompile(`(?s)web-push-public-key: (\S+).*web-push-private-key: (\S+)`).
		FindStringSubmatch(outputOf(t, m.tacet("webpush", "keys")))
	const wal = "pragma journal_mode = WAL; pragma wal_autocheckpoint = 0;"
	m.setenv(
		"NTFY_CACHE_FILE=cache.db", "NTFY_AUTH_FILE=auth.db", "NTFY_WEB_PUSH_FILE=push.db", "NTFY_ATTACHMENT_CACHE_DIR=files",
		"NTFY_CACHE_STARTUP_QUERIES="+wal, "NTFY_AUTH_STARTUP_QUERIES="+wal,
		"NTFY_WEB_PUSH_PUBLIC_KEY="+keys[1], "NTFY_WEB_PUSH_PRIVATE_KEY="+keys[2], "NTFY_WEB_PUSH_EMAIL_ADDRESS=admin@example.com",
		"NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_ENABLE_LOGIN=true", "NTFY_ENABLE_RESERVATIONS=true",
		"NTFY_VISITOR_REQUEST_LIMIT_BURST=1000",
	)
	m.start()
	m.addUser(importUser)
	m.run("tier", "add", "--name=Pro", "--reservation-limit=3", "--message-limit=777", "pro")
	m.run("user", "change-tier", "ann", "pro")
	m.run("access", "ann", "news_*", "read-write")
	m.run("access", "everyone", "up*", "read-write")
	m.token = regexp.MustCompile(`tk_\w+`).FindString(outputOf(t, m.tacet("token", "add", "--label", importMarker, "ann")))
	m.send("POST", "/v1/account/reservation", `{"topic":"own_`+importMarker+`","everyone":"read-only"}`)
	m.send("PATCH", "/v1/account/settings", `{"language":"de","notification":{"min_priority":3}}`)
	m.send("POST", "/v1/account/subscription", `{"base_url":"https://example.com","topic":"`+importTopic+`"}`)

	for _, request := range [][3]string{
		{"POST", importTopic + "?sid=s1&title=T&priority=5&tags=a,b&md=1&click=https://example.com&actions=view,Open,https://example.com", importMarker},
		{"POST", importEndpoint + "?up=1", "seen " + importMarker},
		{"PUT", importTopic + "?filename=" + importMarker + ".txt", strings.Repeat(importMarker, 20000)},
		{"POST", importEndpoint + "?up=1", "\xff\xfe unseen"},
		{"DELETE", importTopic + "/s1", ""},
		{"POST", importTopic + "?attach=https://example.com/a.png", "Grüße"},
		{"POST", importTopic + "?in=1h", "later " + importMarker},
	} {
		var published struct {
			ID         string
			Attachment struct{ URL string }
		}
		must.Succeed(t, json.Unmarshal(m.send(request[0], "/"+request[1], request[2]), &published))
		m.ids = append(m.ids, published.ID)
		if path, isUpload := strings.CutPrefix(published.Attachment.URL, m.baseURL); isUpload {
			m.download = path
		}
	}
	// Nothing is ever published to this topic, so ntfy does not call the address.
	m.send("POST", "/v1/webpush", `{"endpoint":"https://updates.push.services.mozilla.com/wpush/v2/`+importMarker+
		`","auth":"a","p256dh":"b","topics":["news_quiet"]}`)
	return m
}

func (m *migration) send(method, path, body string) []byte {
	m.t.Helper()
	reply, err := m.client.do(method, m.baseURL+path, importUser.header(), strings.NewReader(body))
	must.Succeed(m.t, err)
	if reply.status != http.StatusOK {
		m.t.Fatalf("%s %s: %d %s", method, path, reply.status, reply.body)
	}
	return reply.body
}

// answers returns what clients see, in a form that does not depend on the order of JSON keys.
func (m *migration) answers() map[string]any {
	m.t.Helper()
	seen := map[string]any{"download": string(m.send("GET", m.download, ""))}
	// The cursor comes first, so that it is the endpoint's first read.
	for _, query := range []string{"since=" + m.ids[1], "since=all", "since=all&sched=1", "since=" + m.ids[0], "since=" + m.ids[5]} {
		var messages []any
		for line := range strings.Lines(string(m.send("GET", "/"+importTopic+","+importEndpoint+"/json?poll=1&"+query, ""))) {
			var message map[string]any
			must.Succeed(m.t, json.Unmarshal([]byte(line), &message))
			messages = append(messages, message)
		}
		seen[query] = byTopic(messages)
	}
	for who, header := range map[string]http.Header{
		"nobody": {}, "password": importUser.header(), "wrong password": account{"ann", "wrong"}.header(),
		"token": {"Authorization": {"Bearer " + m.token}},
	} {
		for _, name := range []string{importTopic, "newsXY", "own_" + importMarker} {
			reply, err := m.client.do("GET", m.baseURL+"/"+name+"/auth", header, nil)
			must.Succeed(m.t, err)
			seen[who+" on "+name] = reply.status
		}
	}
	var details map[string]any
	must.Succeed(m.t, json.Unmarshal(m.send("GET", "/v1/account", ""), &details))
	for _, field := range []string{"username", "role", "sync_topic", "language", "notification", "subscriptions", "reservations", "tier", "limits"} {
		seen["account's "+field] = details[field]
	}
	return seen
}

// byTopic is needed because ntfy keeps no order between topics.
func byTopic(messages []any) map[any][]any {
	topics := make(map[any][]any)
	for _, message := range messages {
		name := message.(map[string]any)["topic"]
		topics[name] = append(topics[name], message)
	}
	return topics
}

// swapBinary kills ntfy, and returns its data by the names under which it must be kept.
func (m *migration) swapBinary() map[string]string {
	m.kill()
	m.program = ""
	kept := make(map[string]string)
	for path, content := range m.files() {
		if !strings.HasSuffix(path, "-shm") && !strings.HasSuffix(path, ".lock") { // these hold no data
			kept[strings.Replace(path, ".db", ".db.ntfy", 1)] = content
		}
	}
	return kept
}

func (m *migration) expectImported(answers map[string]any, originals map[string]string) {
	m.t.Helper()
	m.start()
	got := m.answers()
	for _, question := range slices.Sorted(maps.Keys(answers)) {
		if !reflect.DeepEqual(got[question], answers[question]) {
			m.t.Errorf("%s:\ntacet %.2000v\nntfy  %.2000v", question, got[question], answers[question])
		}
	}
	files := m.files()
	for path, content := range originals {
		if files[path] != content {
			m.t.Errorf("%s does not have the original's bytes", path)
		}
		delete(files, path)
	}
	for path, content := range files {
		if found := findMarkers(path+content, importMarker, m.token, "127.0.0.1"); len(found) > 0 {
			m.t.Errorf("%s holds %q in clear", path, found)
		}
	}
}

func TestNtfyImportAnswersTheSame(t *testing.T) {
	t.Parallel()
	m := newMigration(t)
	answers := m.answers()
	m.program = ""
	if said := outputOf(t, m.tacet("check")); !strings.Contains(said, `run "tacet import"`) || !strings.Contains(said, "the settings are valid") {
		t.Errorf("before the import, check said %q", said)
	}
	m.expectRefusal("stop ntfy first", "import")

	originals := m.swapBinary()
	if strings.Contains(originals[m.path("cache.db.ntfy")]+originals[m.path("auth.db.ntfy")], importMarker) {
		t.Fatal("the data is not only in the logs")
	}
	m.expectRefusal(`run "tacet import"`, "serve")
	m.expectRefusal(`run "tacet import"`, "user", "list")

	summary := strings.Join(strings.Fields(outputOf(t, m.tacet("import"))), " ")
	const want = "Carried over: 1 attachments 1 browser subscriptions 4 messages 2 pushes 1 reservations 2 rules 1 scheduled messages " +
		"1 tiers 1 tokens 1 users Skipped: nothing The originals are kept, and they are in clear."
	if !strings.HasPrefix(summary, want) {
		t.Errorf("got  %s\nwant %s", summary, want)
	}
	before := m.files()
	if again := outputOf(t, m.tacet("import")); !strings.HasPrefix(again, "Nothing to import") || !maps.Equal(before, m.files()) {
		t.Errorf("a second import changed the files, or said: %s", again)
	}
	m.program = peerProgram(t, "ntfy")
	m.expectRefusal("unexpected schema version", "serve")
	m.program = ""
	m.expectImported(answers, originals)
}

func TestNtfyImportRunsAgainAfterAKill(t *testing.T) {
	t.Parallel()
	m := newMigration(t)
	answers := m.answers()
	originals := m.swapBinary()

	// A pipe in an upload's place holds the import still, halfway through the messages.
	upload := m.path(filepath.Join("files", m.ids[2]))
	must.Succeed(t, os.Remove(upload))
	outputOf(t, m.command(systemProgram(t, "mkfifo"), upload))
	first := launch(t, m.tacet("import"))
	first.await("the first message", func() bool { return strings.Contains(first.output(), "cache.db: 1 of 7") })
	first.signal(os.Kill)
	first.wait()
	must.Succeed(t, os.Remove(upload))
	must.Succeed(t, os.WriteFile(upload, []byte(originals[upload]), 0o600))

	m.expectRefusal(`run "tacet import" again`, "serve")
	m.run("import")
	m.expectImported(answers, originals)
}
