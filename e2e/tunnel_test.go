package e2e

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/test/wgpeer"
)

// insideAddress is reached only through a peer's own network stack.
const insideAddress = "10.213.255.1"

func withTunnel(in *installation) {
	udp := freeAddress(in.t)
	in.setenv("TACET_WIREGUARD_LISTEN="+udp, "TACET_WIREGUARD_ENDPOINT="+udp, "TACET_WIREGUARD_ADDRESS="+insideAddress,
		"TACET_UNIFIEDPUSH_OWNERSHIP=true")
}

// addDevice returns the device's login and the path of its WireGuard file.
func (in *installation) addDevice(name string, flags ...string) (account, string) {
	in.t.Helper()
	file := in.path(name + ".conf")
	output := outputOf(in.t, in.tacet(slices.Concat([]string{"device", "add", "--output", file}, flags, []string{name})...))
	return account{name, regexp.MustCompile(`tk_\w+`).FindString(output)}, file
}

// bringUp returns the way into the tunnel for the peer that a file's text describes.
// Every connection goes to the address that the file routes.
func bringUp(t *testing.T, file string) dialFunc {
	t.Helper()
	peer, err := wgpeer.Up(file)
	must.Succeed(t, err)
	t.Cleanup(peer.Close)
	routed := regexp.MustCompile(`AllowedIPs = ([^/]+)`).FindStringSubmatch(file)[1]
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address)
		return peer.DialContext(ctx, network, net.JoinHostPort(routed, port))
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must.Succeed(t, err)
	return string(content)
}

func (in *installation) expectAnswer(method, path string, header http.Header, body string, status int, holds string) {
	in.t.Helper()
	reply, err := in.client.do(method, in.baseURL+path, header, strings.NewReader(body))
	if must.Succeed(in.t, err); reply.status != status || !strings.Contains(string(reply.body), holds) {
		in.t.Errorf("%s %s: got %d %s, want %d and %s", method, path, reply.status, reply.body, status, holds)
	}
}

func TestTunnelWithPeersInProcess(t *testing.T) {
	t.Parallel()
	in := startAppliance(t, withTunnel, (*installation).enableHTTPS, func(in *installation) { in.setenv("NTFY_TRACE=true") })
	topic, other := newEndpointTopic(), newEndpointTopic()
	ann, annsFile := in.addDevice("ann")
	bobsKey := wgkey.NewPrivate()
	_, bobsFile := in.addDevice("bob", "--public-key", bobsKey.Public().String())
	viaAnn := bringUp(t, contentOf(t, annsFile))
	viaBob := bringUp(t, strings.Replace(contentOf(t, bobsFile), "(the phone's own)", bobsKey.Text(), 1))

	shared := in.connectPhoneVia(viaAnn, pushUser, topic, "none")
	own := in.connectPhoneVia(viaAnn, ann, topic, "none")
	snooping := in.connectPhoneVia(viaBob, pushUser, topic+","+other, "all")
	in.push(topic, "for ann")
	in.push(other, "for bob")
	if got := slices.Concat(shared.receiveUntil("for ann"), own.receiveUntil("for ann"), snooping.receiveUntil("for bob")); len(got) > 0 {
		t.Errorf("the phones also received %q", got)
	}
	in.expectAnswer("GET", "/"+topic+"/json?poll=1", ann.header(), "", 403, "40390")
	if list := outputOf(t, in.tacet("device", "list")); !regexp.MustCompile(`ann +10\.213\.0\.1 +1 +heard \d+s ago`).MatchString(list) {
		t.Errorf("the list is\n%s", list)
	}

	in.run("device", "remove", "ann")
	shared.expectEnd()
	own.expectEnd()
	notification := `{"notification":{"devices":[{"pushkey":"` + in.endpoint(topic) + `"}]}}`
	in.expectAnswer("POST", "/"+topic+"?up=1", http.Header{}, "x", 410, "41002")
	in.expectAnswer("POST", "/_matrix/push/v1/notify", http.Header{}, notification, 200, `"rejected":["`+in.endpoint(topic))

	in.run("device", "release", "ann")
	in.push(topic, "for the next phone")
	if got := in.connectPhoneVia(viaBob, pushUser, topic, "all").receiveUntil("for the next phone"); len(got) > 0 {
		t.Errorf("after the release came %q", got)
	}

	in.stop()
	snooping.receiveUntil("for the next phone")
	snooping.expectEnd()
	privateKey := regexp.MustCompile(`PrivateKey = (.*)`).FindStringSubmatch(contentOf(t, annsFile))[1]
	must.Succeed(t, errors.Join(os.Remove(annsFile), os.Remove(bobsFile)))
	places := in.files()
	places["the log"] = in.server.output()
	for place, content := range places {
		if found := findMarkers(content, privateKey, ann.password, bobsKey.Public().String(), "10.213.0.2", topic); found != nil {
			t.Errorf("%s holds %q", place, found)
		}
	}
}

func TestTunnelForwardsOnlyListedPorts(t *testing.T) {
	t.Parallel()
	homeserver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "synced") }))
	defer homeserver.Close()
	in := newAppliance(t)
	withTunnel(in)
	in.setenv("TACET_WIREGUARD_FORWARD=8448:" + homeserver.Listener.Addr().String())
	_, file := in.addDevice("ann") // before the first start
	in.start()

	phone := newClient(nil)
	phone.http.Transport.(*http.Transport).DialContext = bringUp(t, contentOf(t, file))
	if got := phone.expectGet(t, "http://127.0.0.1:8448/", http.StatusOK); got != "synced" {
		t.Errorf("the homeserver said %q", got)
	}
	if phone.answers(homeserver.URL) {
		t.Error("the homeserver's own port is carried too")
	}
}

func TestTunnelProfilesOfEachPlatform(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	withTunnel(in)
	// These files are only read. They are those of a server that has one name for everything.
	oneAddress := func(flags ...string) string {
		add := in.tacet(append([]string{"device", "add"}, flags...)...)
		add.Env = append(add.Env, "NTFY_BASE_URL=http://push.example.test", "TACET_WIREGUARD_ENDPOINT=push.example.test:51820")
		return string(must.Get(add.CombinedOutput()))
	}
	if said := oneAddress("--output", in.path("plain.conf"), "plain"); !strings.Contains(said, "routed into itself") {
		t.Errorf("no warning of the loop in\n%s", said)
	}
	said := oneAddress("--for", "laptop", "named")
	if !strings.Contains(said, "10.212.0.1 push.example.test") || !strings.Contains(said, "Endpoint = "+insideAddress+":51820") || strings.Contains(said, "warning") {
		t.Errorf("the hosts line must not capture the endpoint:\n%s", said)
	}

	in.start()
	for platform, want := range map[string][]string{
		"android": {"IncludedApplications = io.heckel.ntfy, org.unifiedpush.distributor.sunup\n", "AllowedIPs = " + insideAddress + "/32, ::/0\n"},
		"laptop":  {"MTU = 1280\n\n", "AllowedIPs = 10.212.0.1/32\n"},
	} {
		_, path := in.addDevice(platform, "--for", platform)
		file := contentOf(t, path)
		if !strings.Contains(file, want[0]) || !strings.Contains(file, want[1]) {
			t.Errorf("the file for %s lacks one of %q:\n%s", platform, want, file)
		}
		device := newClient(nil)
		device.http.Transport.(*http.Transport).DialContext = bringUp(t, file)
		device.expectGet(t, in.baseURL+"/v1/console/", http.StatusOK)
	}
}
