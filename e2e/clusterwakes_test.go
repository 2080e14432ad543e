package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
	wakeclient "github.com/tacet-push/tacet/wake/client"
)

func TestClusterSharesBindingsAndRevocations(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	phone := g.iPhone()
	bound, early, late := g.register(phone), g.register(phone), g.register(phone)
	revoke := func(c wakeclient.Capability) {
		g.run("wake", "revoke", "--gateway", g.Origin, "--pin", g.pin, capabilityText(c))
	}
	revoke(early)
	g.stop()

	// The gateway moves to the database, and gets a twin. Neither has a broker.
	url, keyFile := testpg.Database(t), g.write("tacet.key", []byte(strings.Repeat("ab", 32)))
	g.setenv("NTFY_DATABASE_URL="+url, "TACET_STORAGE_KEY_FILE="+keyFile, "NTFY_LISTEN_HTTP=-", "TACET_WAKE_DIR="+g.path("wake"))
	g.run("migrate", "to-postgresql")
	twin := *g
	twin.installation, twin.address = newInstallation(t), freeAddress(t)
	twin.setenv(append(g.env, "TACET_WAKE_LISTEN="+twin.address, "TACET_METRICS_LISTEN_HTTP="+strings.TrimPrefix(twin.baseURL, "http://"))...)
	startTogether([]*installation{g.installation, twin.installation})
	revoke(late)
	twin.server.await("both revocations", func() bool { return twin.wakeSeries("tacet_gateway_revocations") == 2 })
	twin.expect("revoked", kommsUse(early))
	twin.expect("revoked", kommsUse(late))

	nodes := newCluster(t, url, 2, "TACET_STORAGE_KEY_FILE="+keyFile, "TACET_ENABLE_METRICS=true",
		fmt.Sprintf("TACET_WAKE_GATEWAYS=[{origin: %q, pin: %s, window: 0}]", g.Origin, g.pin),
		"TACET_AUTH_USERS="+pushUser.name+":"+passwordHash(t, pushUser)+":user")
	startTogether(nodes)
	login, topic := wakeclient.Broker{URL: nodes[0].baseURL, Authorization: pushUser.header().Get("Authorization")}, newEndpointTopic()
	must.Succeed(t, login.Bind(t.Context(), wakeclient.Binding{Topic: topic, Device: "phone", Gateway: g.Origin, Grant: wakeclient.Grant{Capability: bound}}))
	nodes[1].server.await("the binding", func() bool { return nodes[1].wakeSeries("tacet_wake_bindings") == 1 })
	nodes[1].push(topic, "one")
	awaitRequests(t, g.cloud.APNs.Await, 1)
	for _, node := range nodes {
		node.stop() // which sends whatever waits
	}
	if got := g.calls("queued"); got != 1 {
		t.Errorf("the gateway was called %d times", got)
	}
}
