package e2e

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/sunup"
)

// A feature joins the privacy test by adding to markers, privacySettings and probes.

// markers are what must never be left behind. Settings and probes name them in braces.
var markers = map[string]string{
	"topic":         "TopicQx7MarkerZk",
	"endpoint":      "upEndpointJw4Mk",
	"held":          "upHeldVb9Marker",
	"forbidden":     "ForbiddenHs2Marker",
	"pattern":       "PatternRd5Marker",
	"body":          "BodyLm3MarkerPq",
	"event":         "EventTy8Marker",
	"room":          "RoomGc6Marker",
	"client":        "ClientNf1Marker",
	"replaces":      "ReplacesWe4Marker",
	"vapid":         "VapidKu7Marker",
	"password":      "PasswordXa2Marker",
	"wrongPassword": "WrongBo5Marker",
	"token":         "tk_declared0marker0k3j5h7g9f1d2s",
	"rootToken":     "tk_admin0marker0q1w2e3r4t5y6u7i8",
	"wrongToken":    "tk_unknown00marker0z8x6c4v2b0n9m",
	"title":         "TitleZp6Marker",
	"file":          "FileMh3Marker",
	"sequence":      "SequenceCy9Marker",
	"label":         "LabelDu4Marker",
	"newPassword":   "NewPassJe7Marker",
	"source":        "127.83.41.207",
	"forwarded":     "203.0.113.177",
}

var privacySettings = []string{
	"NTFY_LOG_LEVEL=trace",
	"NTFY_ENABLE_METRICS=true",
	"NTFY_BEHIND_PROXY=true",
	"NTFY_UNIFIEDPUSH_OWNERSHIP=true",
	"NTFY_CACHE_SIZE_LIMIT=100K",
	"NTFY_VISITOR_MESSAGE_DAILY_LIMIT=4",
	"NTFY_ATTACHMENT_CACHE_DIR=files",
	"NTFY_ATTACHMENT_FILE_SIZE_LIMIT=5K",
	"NTFY_ENABLE_SIGNUP=true",
	"TACET_BACKUP_DIR=backups",
	"NTFY_AUTH_USERS=declared:{hash}:user,root:{hash}:admin",
	"NTFY_AUTH_TOKENS=declared:{token},root:{rootToken}",
	"NTFY_AUTH_ACCESS=declared:{topic}:rw,declared:{pattern}*:rw,declared:up*:rw",
}

// A probe is one request. Its headers are separated by newlines.
type probe struct {
	status                 int
	request, headers, body string
}

const (
	asDeclared   = "Authorization: Bearer {token}"
	asAdminToken = "Authorization: Bearer {rootToken}"
	matrixNotify = "POST /_matrix/push/v1/notify"
)

func markedNotification(pushKey string) string {
	return `{"notification":{"event_id":"${event}","room_id":"!{room}","content":{"body":"{body}"},` +
		`"devices":[{"pushkey":"` + pushKey + `","data":{"client_name":"{client}"}}]}}`
}

// probes run in order: every route, and then each kind of error.
var probes = []probe{
	{200, "GET /v1/health?{topic}", "", ""},
	{200, "HEAD /v1/health?{topic}", "", ""},
	{200, "HEAD /v1/ready?{topic}", "", ""},
	{200, "HEAD /_matrix/push/v1/notify?{topic}", "", ""},
	{200, "GET /metrics?{topic}", "", ""},
	{200, "GET /_matrix/push/v1/notify", asDeclared, ""},
	{200, "GET /{endpoint}?up=1", "", ""},
	{200, "OPTIONS /{topic}", "Origin: https://{body}", ""},
	{307, "POST //{topic}", "", "{body}"},
	{200, "POST /{topic}", asDeclared, "{body}"},
	{200, "PUT /{pattern}1?message={body}", asDeclared, ""},
	{200, "POST /{topic}", asDeclared + "\nCache: no", "{body}"},
	{200, "POST /{endpoint}?up=1", "", "{body}"},
	{200, "POST /{held}?up=1", "", "\xff{body}"},
	{201, "POST /{endpoint}", "TTL: 600\nTopic: {replaces}\nAuthorization: vapid t={vapid}, k={vapid}", "{body}"},
	{201, "POST /{endpoint}", "TTL: 600\nTopic: {replaces}", "{body}"},
	{200, matrixNotify, "", markedNotification("{base}/{endpoint}?up=1")},
	{200, matrixNotify, "", markedNotification("{base}/{endpoint}?up=1")},
	{200, "GET /{topic},{endpoint}/auth?auth={auth}", "", ""},
	{200, "GET /{topic},{endpoint}/json?poll=1", asDeclared, ""},
	{200, "GET /{topic},{endpoint}/json?since=all", asDeclared, ""},
	{200, "GET /{topic},{endpoint}/sse?since=all", asDeclared, ""},
	{200, "GET /{topic},{endpoint}/raw?since=all", asDeclared, ""},
	{101, "GET /{topic},{endpoint}/ws?auth={auth}", upgradeHeaders + "\nSec-WebSocket-Version: 13", ""},
	{200, "PUT /{topic}/{sequence}?title={title}&tags={title}&delay=1h&actions=view,{title},https://{body}", asAdminToken, "{body}"},
	{200, "PUT /{topic}?filename={file}", asAdminToken, "{body}"},
	{200, "POST /", asAdminToken, `{"topic":"{topic}","message":"{body}","click":"https://{title}"}`},
	{200, "POST /v1/account", "", `{"username":"new","password":"{newPassword}"}`},
	{200, "POST /v1/account/token", asAdminToken, `{"label":"{label}","topics":["{pattern}*"]}`},
	{200, "POST /v1/account/reservation", asAdminToken, `{"topic":"{title}","everyone":"deny-all"}`},
	{200, "POST /v1/account/subscription", asAdminToken, `{"base_url":"https://{body}","topic":"{topic}","display_name":"{label}"}`},
	{200, "PATCH /v1/account/settings", asAdminToken, `{"subscriptions":[{"base_url":"https://{body}","topic":"{topic}","read":"{sequence}"}]}`},
	{200, "PUT /v1/users/access", asAdminToken, `{"username":"new","topic":"{pattern}*","permission":"rw"}`},
	{200, "GET /v1/stats", "", ""},

	{200, matrixNotify, "", markedNotification("https://me:{password}@foreign.example/{endpoint}?auth={auth}")},
	{200, matrixNotify, "", markedNotification("{endpoint}")},
	{200, matrixNotify, "", markedNotification("{base}/{endpoint}/dead")},
	{403, matrixNotify, "", markedNotification("{base}/{forbidden}")},
	{400, matrixNotify, "", `{"{body}":{body}}`},
	{400, "GET /{topic}/json?since={body}", asDeclared, ""},
	{400, "GET /{topic},docs/json", asDeclared, ""},
	{400, "GET /{topic}/ws", asDeclared, ""},
	{400, "GET /{topic}/ws", asDeclared + "\n" + upgradeHeaders + "\nSec-WebSocket-Version: {body}", ""},
	{400, "POST /{topic}?attach=https://{file}", asDeclared, "\xff{body}"},
	{400, "POST /{topic}?delay={body}", asAdminToken, ""},
	{400, "POST /{topic}?actions={body},{title}", asAdminToken, ""},
	{400, "POST /{topic}?priority={body}", asAdminToken, ""},
	{400, "POST /{topic}?template=yes&message={{{title}}}", asAdminToken, `{"a":"{body}"}`},
	{400, "POST /{topic}?template={file}", asAdminToken, `{"a":"{body}"}`},
	{400, "POST /", asAdminToken, `{"topic":"{topic}","actions":[{"headers":{"{title}":1}}]}`},
	{400, "DELETE /v1/account/token?token={wrongToken}", asAdminToken, ""},
	{404, "GET /file/{file}.txt", "", ""},
	{404, "POST /v1/invite/accept", "", `{"device":"{client}","secret":"{wrongPassword}"}`},
	{404, "POST /v1/invite/status", "", `{"device":"{client}","secret":"{wrongPassword}"}`},
	{400, "POST /v1/invite/accept", "", `{"device":"{client}","publicKey":"{wrongPassword}"}`},
	{404, "GET /v1/invite/static/invite/{file}", "", ""},
	{413, "PUT /{topic}?filename={file}", asAdminToken, strings.Repeat("{body}", 400)},
	{400, "POST /{endpoint}", "TTL: {body}", "{body}"},
	{400, "POST /{endpoint}", "TTL: 1\nTopic: {replaces}!", "{body}"},
	{401, "GET /{topic}/json", "Authorization: Bearer {wrongToken}", ""},
	{401, "GET /{topic}/json", "Authorization: {wrongBasic}", ""},
	{401, "GET /{topic}/json?auth={token}!", "", ""},
	{403, "GET /{forbidden}/json", asDeclared, ""},
	{403, "POST /{forbidden}", "", "{body}"},
	{404, "GET /{topic}/{body}", "", ""},
	{404, "{body} /{topic}", "", ""},
	{413, "POST /{endpoint}?up=1", "", strings.Repeat("{body}", 300)},
	{200, "POST /{topic}", asDeclared, "{body}"}, // the day's last
	{429, "POST /{topic}", asDeclared, "{body}"},
	{429, "POST /{held}?up=1", "", strings.Repeat("\x01", 2000) + "{body}"}, // 12K as JSON, which is over a share
	{507, "POST /{endpoint}?up=1", "", strings.Repeat("\x01", 2000) + "{body}"},
	{200, "GET /{held}/json?poll=1", asDeclared, ""}, // a claim, which stays in the log of auth-file
}

const upgradeHeaders = "Connection: Upgrade\nUpgrade: websocket\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="

// brokenRequests are refused before they reach a route, or are cut short.
var brokenRequests = []string{
	"GET /{topic}%zz HTTP/1.1\r\nHost: x\r\n\r\n",
	"GET /{topic} HTTP/1.1\r\n{body}\r\n\r\n",
	"POST /{topic} HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: {body}\r\n\r\n",
	"POST /{endpoint}?up=1 HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n{body}\r\n",
}

// A privacyScene is an installation whose clients connect from a marked address.
type privacyScene struct {
	*installation
	dialer  *net.Dialer
	expand  func(string) string
	console string // its address
}

func newPrivacyScene(t *testing.T) privacyScene {
	t.Helper()
	s := privacyScene{installation: newAppliance(t), dialer: &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(markers["source"])}}}
	listener, err := net.Listen("tcp", s.dialer.LocalAddr.String())
	if err != nil {
		t.Skipf("this system has only one loopback address: %v", err)
	}
	must.Succeed(t, listener.Close())
	s.enableHTTPS()
	s.console = freeAddress(t)
	s.setenv("TACET_ADMIN_LISTEN=" + s.console)
	s.client.http.Transport.(*http.Transport).DialContext = s.dialer.DialContext
	s.client.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	s.setenv("NTFY_PASSWORD=" + markers["password"])
	pairs := []string{
		"{base}", s.baseURL,
		"{hash}", strings.TrimSpace(outputOf(t, s.tacet("user", "hash"))),
		"{auth}", base64.RawURLEncoding.EncodeToString([]byte("Bearer " + markers["token"])),
		"{wrongBasic}", account{"declared", markers["wrongPassword"]}.header().Get("Authorization"),
	}
	for name, marker := range markers {
		pairs = append(pairs, "{"+name+"}", marker)
	}
	s.expand = strings.NewReplacer(pairs...).Replace
	for _, setting := range privacySettings {
		s.setenv(s.expand(setting))
	}
	return s
}

// send returns the answer's headers and body if it is an error.
func (s privacyScene) send(p probe, forwarded bool) string {
	s.t.Helper()
	method, path, _ := strings.Cut(s.expand(p.request), " ")
	request, err := http.NewRequest(method, s.baseURL+path, strings.NewReader(s.expand(p.body)))
	must.Succeed(s.t, err)
	for line := range strings.Lines(s.expand(p.headers)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		request.Header.Set(name, value)
	}
	if forwarded {
		request.Header.Set("X-Forwarded-For", markers["forwarded"])
	}
	response, err := s.client.http.Do(request)
	must.Succeed(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != p.status {
		s.t.Fatalf("%s: got status %d, want %d", p.request, response.StatusCode, p.status)
	}
	if p.status < http.StatusBadRequest {
		return ""
	}
	body, err := io.ReadAll(response.Body)
	must.Succeed(s.t, err)
	return fmt.Sprint(response.Header) + string(body)
}

// sendRaw writes bytes to the HTTPS port, inside TLS if it is given a configuration.
func (s privacyScene) sendRaw(text string, secure *tls.Config) string {
	s.t.Helper()
	conn, err := s.dialer.Dial("tcp", strings.TrimPrefix(s.baseURL, "https://"))
	must.Succeed(s.t, err)
	defer conn.Close()
	must.Succeed(s.t, conn.SetDeadline(time.Now().Add(patience)))
	if secure != nil {
		conn = tls.Client(conn, secure)
	}
	_, _ = io.WriteString(conn, s.expand(text)) // the handshake may be meant to fail
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

// followInvitation takes a phone through every route of an invitation, and returns the secrets that it met.
func (s privacyScene) followInvitation() []string {
	s.t.Helper()
	link := s.invite("--topics", markers["topic"], "invited")
	var login struct{ Token, Topic string }
	reply, err := s.client.do(http.MethodPost, s.baseURL+"/v1/invite/accept", http.Header{}, strings.NewReader(claimOf(link)))
	must.Succeed(s.t, err)
	must.Succeed(s.t, json.Unmarshal(reply.body, &login))
	icon := s.connectPhone(account{"invited", login.Token}, login.Topic+","+markers["forbidden"], "none").receive().Icon
	for _, p := range []probe{
		{200, "GET /v1/invite/", "", ""},
		{200, "HEAD /v1/invite/?{topic}", "", ""},
		{200, "GET /v1/invite/static/shared/format.js?{topic}", "", ""},
		{200, "GET /v1/invite/icon.png?device={client}&receipt={wrongPassword}", "", ""},
		{200, "GET " + strings.TrimPrefix(icon, s.baseURL), "", ""},
		{200, "POST /v1/invite/status", "", claimOf(link)},
		{409, "POST /v1/invite/accept", "", claimOf(link)},
	} {
		s.send(p, true)
	}
	return []string{link[strings.LastIndex(link, "/")+1:], login.Token, login.Topic, icon[strings.LastIndex(icon, "=")+1:]}
}

// useAutopush takes a device through every route of autopush, and returns the secrets that it met.
// A channel of each kind stays, with a push in it.
func (s privacyScene) useAutopush() (secrets []string, errorAnswers string) {
	s.t.Helper()
	token := s.deviceToken("sunup")
	phone := s.connectSunup(token, "")
	path := func(n int, key string) string {
		return strings.TrimPrefix(phone.Register(n, key).PushEndpoint, s.baseURL)
	}
	open, keyed, gone := path(1, ""), path(2, vapidPublicKey), path(3, "")
	phone.Unregister(3)
	const upgrade = upgradeHeaders + "\nSec-WebSocket-Version: 13\nOrigin: wss://example.org/v1/autopush/{token}"
	for _, p := range []probe{
		{101, "GET /v1/autopush/{token}", upgrade, ""},
		{101, "GET /v1/autopush/{wrongToken}", upgrade, ""},
		{101, "GET /v1/autopush?{topic}", upgrade, ""},
		{400, "GET /v1/autopush/{token}", "", ""},
		{201, "POST " + open, "Topic: {replaces}\nContent-Encoding: aesgcm\nEncryption: salt={label}\nCrypto-Key: dh={title}", "{body}"},
		{200, matrixNotify, "", markedNotification("{base}" + open)},
		{201, "PUT " + open, "", "{body}"},
		{410, "PUT /v1/push/{forbidden}", "", "{body}"},
		{204, "DELETE " + open + "/AAAAAAAAAAAA", "", ""},
		{400, "DELETE " + open + "/{body}", "", ""},
		{400, "POST " + open, "Content-Encoding: {title}", "{body}"},
		{401, "POST " + keyed, "Authorization: vapid t={vapid}, k=" + vapidPublicKey, "{body}"},
		{401, matrixNotify, "", markedNotification("{base}" + keyed)},
		{410, "POST " + gone, "", "{body}"},
	} {
		errorAnswers += s.send(p, true)
	}
	phone.Expect(markers["body"])
	phone.Ack(phone.Next("notification"))
	phone.Expect(markers["body"])
	phone.Send(`{"messageType":%q}`, markers["body"])
	phone.ExpectDrop()
	secrets = []string{token, phone.UAID, sunup.ID(1), vapidPublicKey}
	for _, endpoint := range []string{open, keyed, gone} {
		secrets = append(secrets, strings.TrimPrefix(endpoint, "/v1/push/"))
	}
	return secrets, errorAnswers
}

// operate runs one of the console's operations, and returns its answer.
func (s privacyScene) operate(status int, name, argument string) string {
	s.t.Helper()
	header := http.Header{"Authorization": {"Bearer " + markers["rootToken"]}}
	reply, err := s.client.do(http.MethodPost, "http://"+s.console+"/v1/admin/"+name, header, strings.NewReader(s.expand(argument)))
	if must.Succeed(s.t, err); reply.status != status {
		s.t.Fatalf("%s: got status %d and %s, want %d", name, reply.status, reply.body, status)
	}
	return string(reply.body)
}

// useConsole runs the operations that make secrets or read records. It returns the secrets,
// and the answers that must hold none. An invitation stays unused.
func (s privacyScene) useConsole() (secrets []string, reports string) {
	s.t.Helper()
	for _, op := range []struct{ name, argument, secret string }{
		{"invite-device", `{"Name":"awaited","Topics":["{topic}"]}`, `#awaited/(\w+)`},
		{"invite-device", `{"Name":"withdrawn"}`, `#withdrawn/(\w+)`},
		{"enrol-device", `"enrolled"`, `(tk_\w+)`},
		{"add-sender", `{"Name":"script","Topics":["{pattern}*","{endpoint}"]}`, `(tk_\w+)`},
		{"add-token", `{"User":"script","Label":"{label}"}`, `(tk_\w+)`},
	} {
		secrets = append(secrets, regexp.MustCompile(op.secret).FindStringSubmatch(s.operate(http.StatusOK, op.name, op.argument))[1])
	}
	s.operate(http.StatusOK, "list-users", `{"Name":"script"}`)
	for _, op := range [][2]string{
		{"withdraw-invitation", `"withdrawn"`}, {"list-invitations", `{}`}, {"list-devices", `{}`}, {"device-health", `""`},
		{"start-device-trace", `"sunup"`}, {"test-device", `"enrolled"`}, {"self-check", `{}`}, {"who-learns-what", `{}`},
	} {
		reports += s.operate(http.StatusOK, op[0], op[1])
	}
	reports += s.operate(http.StatusUnprocessableEntity, "invite-device", `{"Name":"refused","Topics":["{pattern}*"]}`)
	reports += s.operate(http.StatusUnprocessableEntity, "test-device", `"{wrongPassword}"`)
	s.send(probe{status: 401, request: "GET /v1/users", headers: "Authorization: " + account{"root", markers["wrongPassword"]}.header().Get("Authorization")}, true)
	return secrets, reports
}

func TestPrivacyNothingReadableIsLeftBehind(t *testing.T) {
	t.Parallel()
	s := newPrivacyScene(t)
	s.start()
	user := account{"phone", markers["password"]}
	s.addUser(user)
	s.run("access", "*", "up*", "write-only")
	s.run("access", user.name, markers["pattern"]+"*", "read-only")
	s.run("access", "explain", user.name, markers["forbidden"])
	newToken := strings.Fields(outputOf(t, s.tacet("token", "add", user.name)))[1]
	revoked := s.connectPhone(user, markers["pattern"]+"2", "none")
	s.run("access", user.name, markers["pattern"]+"2", "deny")
	revoked.expectEnd()

	channelSecrets, channelAnswers := s.useAutopush()
	consoleSecrets, consoleReports := s.useConsole()
	secrets := slices.Concat(s.followInvitation(), channelSecrets, consoleSecrets, []string{newToken})
	for _, marker := range markers {
		secrets = append(secrets, marker)
	}
	search := func(place, text string) {
		t.Helper()
		if found := findMarkers(text, secrets...); found != nil {
			t.Errorf("%s holds %q", place, found)
		}
	}
	searchFiles := func(when string, expected ...string) {
		t.Helper()
		files := s.files()
		for path, content := range files {
			search(path+" "+when, path+content)
		}
		for _, name := range expected {
			if files[s.path(name)] == "" {
				t.Errorf("there is no %s to search %s", name, when)
			}
		}
	}

	search("an answer about a channel", channelAnswers)
	search("a report in the console", consoleReports)
	for _, p := range probes {
		search("the answer to "+p.request, s.send(p, true))
	}
	search("an answer to the source address", s.send(probe{status: 403, request: "GET /{topic}/json"}, false))
	trusting := s.certificate.Trust
	for _, text := range brokenRequests {
		search("the answer to "+text, s.sendRaw(text, trusting))
	}
	search("the answer to plain HTTP", s.sendRaw("GET /{topic} HTTP/1.1\r\n\r\n", nil))
	s.sendRaw("", &tls.Config{ServerName: markers["topic"], RootCAs: trusting.RootCAs})
	s.sendRaw("", &tls.Config{ServerName: markers["topic"], NextProtos: []string{markers["body"]}})
	s.server.await("three failed handshakes in the log", func() bool {
		return strings.Count(s.server.output(), "TLS handshake failed") >= 3
	})

	search("the metrics page", s.client.expectGet(t, s.baseURL+"/metrics", http.StatusOK))
	search("the reports on phones", outputOf(t, s.tacet("device", "show", "--json", "declared"))+outputOf(t, s.tacet("device", "show", "--json", "invited")))
	// The trail is there to say which rules changed, so an admin sees ordinary topics in it.
	trail := s.operate(http.StatusOK, "list-audit", `{}`)
	ofRules := []string{markers["topic"], markers["pattern"], markers["title"]}
	if found := findMarkers(trail, secrets...); !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(ofRules))) {
		t.Errorf("the audit trail holds %q, want only %q", found, ofRules)
	}
	secrets = append(secrets, "login failed", "added with role")
	searchFiles("while running", "cache.db-wal", "auth.db-wal")
	s.stop()
	searchFiles("after stopping", "cache.db", "auth.db")
	search("the log", s.server.output())
	if lines := strings.Count(s.server.output(), "level=TRACE"); lines < len(probes) {
		t.Errorf("the log has %d trace lines for %d requests", lines, len(probes))
	}

	// The first daily backup is older than the markers. Without it, the next start makes another.
	must.Succeed(t, os.RemoveAll(s.path("backups")))
	s.start()
	s.server.await("a daily backup", func() bool { return strings.Contains(s.server.output(), "Made and verified a backup") })
	daily := filepath.Join("backups", must.Get(os.ReadDir(s.path("backups")))[0].Name())

	// Only the disk can tell a new server when a phone was last seen, so that record is among what is searched.
	seen := s.health("invited").LastSeen
	if seen == "" {
		t.Fatal("a restart forgot when the phone was last seen")
	}
	secrets = append(secrets, seen, `"seen":`, `"endpoints":`)
	searchFiles("after a restart", "auth.db", daily+"/auth.db", daily+"/cache.db")

	s.stop()
	search("the second log", s.server.output())
	search("the output of a restore", outputOf(t, s.tacet("restore", "--replace", daily)))
	s.run("key", "rotate")
	searchFiles("after a restore and a rotation", "auth.db", "cache.db")
}

func TestPrivacyUpgradeLeavesNothingReadable(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	in.setenv("NTFY_LOG_LEVEL=trace")
	for _, name := range []string{"auth.db", "cache.db", "tacet.key"} {
		in.write(name, []byte(contentOf(t, filepath.Join(moduleRoot, "cmd/tacet/testdata/formats/1", name))))
	}
	in.start()
	in.stop()
	files := in.files()
	for _, name := range []string{"auth.db.format-3/auth.db", "cache.db.format-1/cache.db"} {
		info, err := os.Stat(in.path(name))
		if must.Succeed(t, err); info.Mode().Perm() != 0o600 {
			t.Errorf("%s has the mode %s", name, info.Mode())
		}
	}
	files["the log"] = in.server.output()
	for place, text := range files {
		// These are in the fixture's messages, rules, settings and tokens.
		if found := findMarkers(text, "Grüße", "!room:example.org", "upOwned", "user@example.org", "read-only", "tk_rrqb"); found != nil {
			t.Errorf("%s holds %q", place, found)
		}
	}
}

func TestPrivacySearchFindsPlantedMarkers(t *testing.T) {
	t.Parallel()
	folder := newSandbox(t)
	for _, marker := range markers {
		for _, before := range []string{"", "?", "??"} {
			plain := []byte(before + marker + "?")
			for _, planted := range []string{
				string(plain), fmt.Sprintf("%x", plain), fmt.Sprintf("%X", plain),
				base64.StdEncoding.EncodeToString(plain), base64.RawURLEncoding.EncodeToString(plain),
			} {
				path := folder.write("planted", []byte("\x00"+planted+"\xff"))
				if !slices.Equal(findMarkers(folder.files()[path], marker, "NotPlantedAnywhere"), []string{marker}) {
					t.Errorf("the search for %s fails on %s", marker, planted)
				}
			}
		}
	}
	if findMarkers("\xcb\x00\x71\xb1", "203.0.113.177") == nil {
		t.Error("the search misses an address in binary")
	}
}

// findMarkers returns the markers that a text holds in any of their spellings.
func findMarkers(text string, markers ...string) (found []string) {
	for _, marker := range markers {
		if slices.ContainsFunc(spellings(marker), func(s string) bool { return strings.Contains(text, s) }) {
			found = append(found, marker)
		}
	}
	return found
}

func spellings(marker string) []string {
	inHex := hex.EncodeToString([]byte(marker))
	all := []string{marker, strings.ToLower(marker), inHex, strings.ToUpper(inHex)}
	// Inside longer base64, a marker's groups of three bytes can begin at any of three places.
	for skip := range 3 {
		groups := []byte(marker[skip : skip+(len(marker)-skip)/3*3])
		all = append(all, base64.StdEncoding.EncodeToString(groups), base64.URLEncoding.EncodeToString(groups))
	}
	if addr, err := netip.ParseAddr(marker); err == nil {
		all = append(all, string(addr.AsSlice()), hex.EncodeToString(addr.AsSlice()))
	}
	return all
}
