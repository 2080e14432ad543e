package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// A removalSite is a server through which users are removed, and one on which the
// outcome is looked at. With PostgreSQL they are two nodes.
type removalSite struct {
	*installation
	console, other *installation
	nodes          []*installation
	root, heir     http.Header
}

func newRemovalSite(nodes ...*installation) *removalSite {
	s := &removalSite{installation: nodes[0], console: nodes[0].withConsole(), other: nodes[len(nodes)-1], nodes: nodes}
	s.root, s.heir = bearer("root"), bearer("heir")
	s.setAll("NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_AUTH_ACCESS=*:up*:read-write", "TACET_UNIFIEDPUSH_OWNERSHIP=true",
		"NTFY_ATTACHMENT_CACHE_DIR="+s.path("files"), "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1",
		"NTFY_AUTH_TOKENS=root:"+tokenOf("root")+",heir:"+tokenOf("heir"))
	return s
}

func tokenOf(name string) string { return "tk_" + name + strings.Repeat("0", 29-len(name)) }

func bearer(name string) http.Header {
	return http.Header{"Authorization": {"Bearer " + tokenOf(name)}}
}

func (s *removalSite) setAll(settings ...string) {
	for _, node := range s.nodes {
		node.setenv(settings...)
	}
}

// whileStopped kills the servers, so that nothing can depend on an orderly end.
func (s *removalSite) whileStopped(do func()) {
	for _, node := range s.nodes {
		node.kill()
	}
	do()
	startTogether(s.nodes)
}

func (in *installation) answerTo(method, path string, header http.Header, body string) string {
	in.t.Helper()
	reply, err := in.client.do(method, in.baseURL+path, header, strings.NewReader(body))
	if must.Succeed(in.t, err); reply.status != http.StatusOK {
		in.t.Fatalf("%s %s: got %d %s", method, path, reply.status, reply.body)
	}
	return string(reply.body)
}

// ownEndpoint leaves a stored push at an endpoint that a login has read.
func (s *removalSite) ownEndpoint(login http.Header) string {
	s.t.Helper()
	endpoint := newEndpointTopic()
	s.push(endpoint, "old push")
	s.expectAnswer("GET", "/"+endpoint+"/json?poll=1", login, "", 200, "old push")
	return endpoint
}

// expectInherited has the heir read an endpoint until it gets a new push there.
func (s *removalSite) expectInherited(endpoint string, withOldPush bool) {
	s.t.Helper()
	var got string
	s.other.server.await("the endpoint to be free", func() bool {
		_ = s.tryPush(endpoint, "new push") // a node may still take it for a removed device's
		got = s.other.answerTo("GET", "/"+endpoint+"/json?poll=1", s.heir, "")
		return got != ""
	})
	if !strings.Contains(got, "new push") || strings.Contains(got, "old push") != withOldPush {
		s.t.Errorf("the endpoint's next reader got %s", got)
	}
}

// expectErased fills a user's account, removes it, and looks for what is left.
func (s *removalSite) expectErased(user account, remove func()) {
	s.t.Helper()
	login, reserved := user.header(), "/of-"+user.name
	reservation := `{"topic":"of-` + user.name + `","everyone":"deny-all"}`
	s.run("user", "change-tier", user.name, "pro")
	s.answerTo("POST", "/v1/account/reservation", login, reservation)
	s.answerTo("POST", reserved, login, "old message")
	s.answerTo("POST", reserved+"?delay=1h", login, "old plan")
	file := regexp.MustCompile(`/file/[\w.]+`)
	private := file.FindString(s.answerTo("POST", reserved+"?f=a.txt", login, "old file"))
	public := file.FindString(s.answerTo("POST", "/updates?f=b.txt", login, "a gift"))
	endpoint := s.ownEndpoint(login)
	before := s.accountOf(login)

	remove()

	s.other.server.await("the topic to be free", func() bool {
		reply, err := s.other.client.do("POST", s.other.baseURL+"/v1/account/reservation", s.heir, strings.NewReader(reservation))
		return err == nil && reply.status == http.StatusOK
	})
	if got := s.other.answerTo("GET", reserved+"/json?poll=1&scheduled=1", s.heir, ""); got != "" {
		s.t.Errorf("whoever reserved %s next read %s", reserved, got)
	}
	s.other.expectAnswer("GET", private, http.Header{}, "", 404, "")
	s.other.expectAnswer("GET", public, http.Header{}, "", 200, "a gift")
	s.expectInherited(endpoint, false)

	s.signUp(user)
	if after := s.accountOf(login); before.Stats.Uploaded != 14 || after.Stats.Uploaded != 0 || after.SyncTopic == before.SyncTopic {
		s.t.Errorf("%s had %+v, and a namesake has %+v", user.name, before, after)
	}
}

// signUp makes a user, unless it exists.
func (s *removalSite) signUp(user account) {
	s.t.Helper()
	s.answerTo("PUT", "/v1/users", s.root, `{"username":"`+user.name+`","password":"`+user.password+`"}`)
}

func (s *removalSite) newDevice(name string) http.Header {
	s.t.Helper()
	return account{name, regexp.MustCompile(`tk_\w+`).FindString(outputOf(s.t, s.tacet("device", "add", name)))}.header()
}

type accountUsage struct {
	SyncTopic string `json:"sync_topic"`
	Stats     struct {
		Uploaded int `json:"attachment_total_size"`
	}
}

func (s *removalSite) accountOf(login http.Header) (a accountUsage) {
	s.t.Helper()
	must.Succeed(s.t, json.Unmarshal([]byte(s.answerTo("GET", "/v1/account", login, "")), &a))
	return a
}

func TestRemovalErasesByEveryDoor(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		in := newInstallation(t)
		in.setenv("NTFY_AUTH_FILE=auth.db", "NTFY_CACHE_FILE=cache.db")
		removeByEveryDoor(t, newRemovalSite(in))
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		removeByEveryDoor(t, newRemovalSite(newCluster(t, testpg.Database(t), 2)...))
	})
}

func removeByEveryDoor(t *testing.T, s *removalSite) {
	const password = "secret"
	hash := passwordHash(t, account{"any", password})
	staff := "NTFY_AUTH_USERS=root:" + hash + ":admin,heir:" + hash + ":user"
	s.setAll(staff + ",declared:" + hash + ":user")
	s.run("tier", "add", "--reservation-limit=20", "pro")
	s.run("user", "change-tier", "heir", "pro")
	startTogether(s.nodes)

	s.expectErased(account{"declared", password}, func() { s.whileStopped(func() { s.setAll(staff) }) })
	for name, remove := range map[string]func(account){
		"command": func(u account) { s.run("user", "remove", u.name) },
		"console": func(u account) { s.console.answerTo("POST", "/v1/admin/remove-user", s.root, `"`+u.name+`"`) },
		"api":     func(u account) { s.answerTo("DELETE", "/v1/users", s.root, `{"username":"`+u.name+`"}`) },
		"self":    func(u account) { s.answerTo("DELETE", "/v1/account", u.header(), `{"password":"`+password+`"}`) },
		"stopped": func(u account) {
			s.whileStopped(func() {
				s.run("user", "remove", u.name)
				s.run("access", "--reset")
				s.addUser(u) // the name is free before anything is erased
			})
		},
	} {
		user := account{name, password}
		s.signUp(user)
		s.expectErased(user, func() { remove(user) })
	}

	endpoint := s.ownEndpoint(s.newDevice("lost"))
	s.run("device", "remove", "lost")
	s.run("device", "release", "lost")
	s.expectInherited(endpoint, false)

	endpoint = s.ownEndpoint(s.newDevice("living"))
	s.run("device", "release", "living")
	s.expectInherited(endpoint, true)
}
