package server

import (
	"strings"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

func TestOutsidersOnlyPublish(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "private-networks=10.8.0.0/24", "behind-proxy=true", "proxy-trusted-hosts=127.0.0.1")
	inside, outside := f.as("root").from("10.8.0.5"), f.as("root").from("203.0.113.1")
	outside.publish("news", "hello")
	inside.expectStored("news", "", "hello")
	for _, path := range []string{"/news/json?poll=1", "/news/ws", "/news/auth", "/v1/stats", "/metrics", "/file/a.txt", "/v1/users"} {
		outside.get(path).expect(40390)
	}
	f.as("root").from("10.8.0.5, 203.0.113.1").get("/news/auth").expect(40390)
	f.with("Authorization: " + basic("root", "a guess")).from("203.0.113.1").get("/news/auth").expect(40390)
}

func TestOnlyATrustedProxyOpensThePrivateNetwork(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string][2]int{ // with a header that names 10.8.0.5, and with none
		"private-networks=10.8.0.0/24": {40390, 40390},
		"private-networks=127.0.0.1":   {200, 200},
		"private-networks=10.8.0.0/24 behind-proxy=true proxy-trusted-hosts=192.0.2.1":           {40390, 40390},
		"private-networks=10.8.0.0/24,127.0.0.1 behind-proxy=true proxy-trusted-hosts=127.0.0.1": {200, 40390},
	} {
		f := newFixture(t, strings.Fields(settings)...)
		equal(t, settings, [2]int{f.from("10.8.0.5").get("/news/auth").code(), f.get("/news/auth").code()}, want)
	}
}

func TestOuterListenerLimitedToPushes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "private-networks=10.8.0.0/24", "public-access=pushes")
	f.push("upA", "hello")
	f.with("TTL: 60").post("/upA", "hello").expect(201)
	f.post("/_matrix/push/v1/notify", `{"notification":{"devices":[{"pushkey":"`+baseURL+`/upA"}]}}`).expectJSON(`{"rejected":[]}`)
	for _, path := range []string{"/_matrix/push/v1/notify", "/upA?up=1", "/v1/health"} {
		f.get(path).expect(200)
	}
	for _, path := range []string{"/upA", "/news?up=1", "/upA?up=1&delay=1h", "/upA/sequence", "/"} {
		f.post(path, "hello").expect(40390)
	}
}

func TestOnlyADevicesTokenReadsFromOutside(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "public-device-access=true", "public-access=pushes", "attachment-cache-dir="+t.TempDir())
	_, secret, err := f.access.AddDevice(acl.DeviceOrder{Name: "ann", Endpoints: topic.Patterns{"up*"}})
	must.Succeed(t, err)
	must.Succeed(t, f.access.SetRule("ann", "news", acl.ReadWrite))
	token := string(secret)
	login := func(user, password string) client { return f.with("Authorization: " + basic(user, password)) }
	for _, ann := range []client{f.bearing(token), login("ann", token), login("", token)} {
		ann.get("/upA/auth").expect(200)
		ann.get("/file/missing.txt").expect(40401)
		ann.get("/secrets/json?poll=1").expect(40301)
		ann.post("/news", "hello").expect(40390)
		for _, path := range []string{"/v1/account", "/v1/users", "/v1/stats", "/"} {
			ann.get(path).expect(40390)
		}
	}
	phone := login("ann", token).openSocket("/upA/ws")
	phone.next()
	f.push("upA", "hello")
	phone.expect("hello")

	for _, other := range []client{f.client, f.as("root"), login("root", "a guess"), login("ann", "a guess"), f.bearing(f.token("root"))} {
		other.get("/upA/auth").expect(40390)
	}
	login("bob", token).get("/upA/auth").expect(40101)
	must.Succeed(t, f.access.RemoveDevice("ann"))
	f.bearing(token).get("/upA/auth").expect(40101)
}

func TestDevicesStayInsideByDefault(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "private-networks=10.8.0.0/24")
	_, token, err := f.access.AddDevice(acl.DeviceOrder{Name: "ann", Endpoints: topic.Patterns{"up*"}})
	must.Succeed(t, err)
	if refusal := f.bearing(string(token)).get("/upA/auth").expect(40390); !strings.Contains(refusal.body, "public-device-access") {
		t.Errorf("%s names no setting", refusal.body)
	}
}
