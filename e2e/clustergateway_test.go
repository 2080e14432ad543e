package e2e

import (
	"testing"

	"github.com/tacet-push/tacet/internal/test/testpg"
)

// A gateway with no broker has no setting that would send its operator to "tacet migrate".
func TestAGatewayThatGetsADatabaseKeepsItsRevocations(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	revoked := g.register(g.iPhone())
	g.run("wake", "revoke", "--gateway", g.Origin, "--pin", g.pin, capabilityText(revoked))
	g.stop()

	g.setenv("NTFY_DATABASE_URL="+testpg.Database(t), "TACET_STORAGE_KEY_FILE="+g.path("tacet.key"), "NTFY_LISTEN_HTTP=-", "TACET_WAKE_DIR="+g.path("wake"))
	g.start()
	g.expect("revoked", kommsUse(revoked))
}
