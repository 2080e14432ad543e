package server

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
)

// consoleServer leaves out the operations that the daemon does.
type consoleServer struct {
	*Server
	admin.LocalTasks
}

func (consoleServer) Status() admin.Status { return admin.Status{} }

// console returns a client that is logged in to the console as root.
func (f *fixture) console() client {
	site := httptest.NewServer(f.server.Console(admin.Handler(f.access, consoleServer{Server: f.server})))
	f.t.Cleanup(site.Close)
	return newClient(f.t, site).bearing(f.token("root"))
}

// learnt returns the facts that a party learns, or is spared, by the first words of its name.
func learnt(console client, party string) (learns, spared []admin.Fact) {
	var parties []admin.Party
	must.Succeed(console.t, json.Unmarshal([]byte(console.post("/v1/admin/who-learns-what", "{}").expect(200).body), &parties))
	for _, p := range parties {
		if strings.HasPrefix(p.Name, party) {
			return p.Learns, p.Spared
		}
	}
	return nil, nil
}

func mentions(facts []admin.Fact, words string) bool {
	return slices.ContainsFunc(facts, func(f admin.Fact) bool { return strings.Contains(f.Text+" "+f.Setting, words) })
}

func reads(c client, name string) bool {
	return strings.Contains(c.get("/"+name+"/json?poll=1").body, `"event":"message"`)
}

func TestWhoLearnsWhatAgreesWithRealRequests(t *testing.T) {
	t.Parallel()
	permissions := []acl.Permission{acl.Deny, acl.Read, acl.Write, acl.ReadWrite}
	// Each topic is one that its pattern decides, unless that has no rule.
	topics := map[topic.Pattern]string{"*": "other", "up*": "upFree", "news": "news", "ci-*": "ci-1", "ci-own*": "ci-own1"}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		f := newAppliance(t, "behind-proxy=true", "proxy-trusted-hosts=127.0.0.1", "private-networks=10.8.0.0/24",
			"public-access="+pick("all", "all", "publish", "pushes"), "public-device-access="+pick("true", "false"),
			"auth-default-access="+pick("deny-all", "write-only", "read-only"), "unifiedpush-ownership="+pick("true", "false"))
		console, root := f.console(), f.bearing(f.token("root")).from("10.8.0.1")
		for _, name := range topics {
			root.publish(name, "text")
		}
		for range 4 {
			must.Succeed(t, f.access.ResetRules(acl.Everyone, ""))
			for _, pattern := range []topic.Pattern{"*", "up*", "news", "ci-*", "ci-own*"} {
				if random.IntN(3) == 0 {
					must.Succeed(t, f.access.SetRule(acl.Everyone, pattern, permissions[random.IntN(len(permissions))]))
				}
			}
			outside, spared := learnt(console, "Anyone who reaches")
			inside, _ := learnt(console, "Anyone inside")
			equal(t, fmt.Sprintf("seed %d: outsiders are said to be spared messages", seed), mentions(spared, "Messages"), len(outside) == 0)
			for address, facts := range map[string][]admin.Fact{"203.0.113.1": outside, "10.8.0.2": append(inside, outside...)} {
				readsAny := false
				for _, name := range topics {
					read := reads(f.from(address), name)
					if readsAny = readsAny || read; read && !covers(facts, topic.Name(name)) {
						t.Errorf("seed %d: %s reads %s, but is said to learn only %v", seed, address, name, facts)
					}
				}
				equal(t, fmt.Sprintf("seed %d: %s reads something, said to learn %v", seed, address, facts), readsAny, len(facts) > 0)
			}
		}

		phone := func(user string) client { return f.bearing(f.token(user)).from("10.8.0.3") }
		phone("alice").poll("upOfAlice", "")
		root.push("upOfAlice", "text")
		for party, other := range map[string]client{"Another account": phone("bob"), "Another phone": phone("alice"), "An admin": root} {
			facts, _ := learnt(console, party)
			equal(t, fmt.Sprintf("seed %d: %s reads a push, said to learn %v", seed, party, facts), reads(other, "upOfAlice"), mentions(facts, "pushes of any"))
		}
	}
}

// covers reports whether the facts say that a topic may be readable.
func covers(facts []admin.Fact, name topic.Name) bool {
	return slices.ContainsFunc(facts, func(f admin.Fact) bool {
		_, list, _ := strings.Cut(f.Text, ": ")
		matches := func(pattern string) bool { return topic.Pattern(pattern).Matches(name) }
		return f.Setting == "auth-default-access" || slices.ContainsFunc(strings.Split(list, ", "), matches)
	})
}

func TestWhoLearnsWhatSeesPlainHTTPAndTheKeyFile(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	console, c := f.console(), f.server.Config()
	says := func(party, setting string) bool {
		facts, _ := learnt(console, party)
		return mentions(facts, setting)
	}
	c.Listen.HTTP, c.Listen.HTTPS = []string{"127.0.0.1:80"}, []string{":443"}
	equal(t, "HTTPS alone", says("The network", "base-url") || says("The network", "listen-http"), false)
	c.Listen.HTTP = []string{":80"}
	equal(t, "a plain listener", says("The network", "listen-http"), true)
	c.BaseURLAliases = loadSettings(t, []string{"base-url=" + baseURL, "base-url-aliases=http://push.lan"}).BaseURLAliases
	equal(t, "a plain alias", says("The network", "base-url-aliases"), true)
	c.BaseURL = loadSettings(t, []string{"base-url=http://push.lan"}).BaseURL
	equal(t, "a plain base-url", says("The network", "Topics, messages and passwords"), true)

	folder, link := filepath.Dir(c.Auth.File), filepath.Join(t.TempDir(), "link")
	must.Succeed(t, os.Symlink(folder, link))
	must.Succeed(t, os.WriteFile(filepath.Join(folder, "key"), nil, 0o600))
	c.Auth.File, c.CacheFile = must.Get(filepath.Rel(must.Get(os.Getwd()), c.Auth.File)), ""
	for key, want := range map[string]bool{folder + "/key": true, folder + "/keys/key": true, link + "/key": true, folder + "2/key": false} {
		c.StorageKeyFile = key
		equal(t, key, says("Someone who copies", "storage-key-file"), want)
	}
}

func (r reply) expectText(code int, text string) {
	r.t.Helper()
	if r.expect(code); !strings.Contains(r.body, text) {
		r.t.Errorf("got %s, want %q in it", r.body, text)
	}
}

func TestConsoleExplainsWhatRulesDoNotDecide(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "unifiedpush-ownership=true")
	console := f.console()
	explain := func(user, name string) reply {
		return console.post("/v1/admin/explain-fully", fmt.Sprintf(`{"User":%q,"Topic":%q}`, user, name))
	}
	f.as("alice").poll("upA", "")
	explain("alice", "upA").expectText(200, `"Limits":null`)
	explain("bob", "upA").expectText(200, "another owner")
	explain("root", "v1").expectText(200, "keeps that name")
}

func TestConsoleTestsAURLAsTheGatewayWould(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "base-url-aliases=https://old.example.org")
	console := f.console()
	for url, code := range map[string]int{baseURL + "/upA?up=1": 200, "https://old.example.org/upA": 200, "https://other.example.org/upA": 422, baseURL + "/a/upA": 422} {
		console.post("/v1/admin/test-push", fmt.Sprintf(`{"User":"*","URL":%q}`, url)).expect(code)
	}
	equal(t, "pushes stored", len(f.as("alice").poll("upA", "")), 2)
}

func TestConsoleKeepsAnAdminAndLeavesRemovedDevicesAlone(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "unifiedpush-ownership=true")
	console := f.console()
	_, token, err := f.access.AddDevice(acl.DeviceOrder{Name: "pixel", Endpoints: topic.Patterns{"up*"}})
	must.Succeed(t, err)
	f.bearing(string(token)).poll("upA", "")
	must.Succeed(t, f.access.RemoveDevice("pixel"))
	console.post("/v1/admin/set-rule", `{"User":"pixel","Pattern":"news","Permission":"read-only"}`).expectText(422, "has been removed")
	console.post("/v1/admin/set-role", `{"Name":"pixel","Role":"admin"}`).expectText(422, "has been removed")

	const demotion = `{"Name":"root","Role":"user"}`
	console.post("/v1/admin/set-role", demotion).expectText(422, "leave no admin")
	console.post("/v1/admin/remove-user", `"root"`).expectText(422, "leave no admin")
	console.post("/v1/admin/set-role", `{"Name":"bob","Role":"admin"}`).expect(200)
	console.post("/v1/admin/set-role", demotion).expect(200)
}
