package e2e

import (
	"regexp"
	"testing"

	"github.com/tacet-push/tacet/internal/test/testcert"
)

// dendriteEdits keep a generated configuration off the network, and its log short.
var dendriteEdits = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`disable_federation: false`), "disable_federation: true"},
	{regexp.MustCompile(`trusted_third_party_id_servers:(\n +- .*)+`), "trusted_third_party_id_servers: []"},
	{regexp.MustCompile(`level: trace`), "level: warn"},
}

// dendrite is a real Matrix homeserver that anyone may register with.
type dendrite struct {
	*sandbox
	program string
	url     string
	client  client // that reaches it
}

// newDendrite makes keys and a configuration, or skips the test.
func newDendrite(t *testing.T) *dendrite {
	t.Helper()
	d := &dendrite{sandbox: newSandbox(t), program: peerProgram(t, "dendrite"), client: newClient(nil)}
	outputOf(t, d.command(peerProgram(t, "generate-keys"), "--private-key", "matrix_key.pem"))
	config := outputOf(t, d.command(peerProgram(t, "generate-config"), "-ci", "-dir", "."))
	for _, edit := range dendriteEdits {
		if !edit.pattern.MatchString(config) {
			t.Fatalf("Dendrite's configuration has no %q:\n%s", edit.pattern, config)
		}
		config = edit.pattern.ReplaceAllLiteralString(config, edit.replacement)
	}
	d.write("dendrite.yaml", []byte(config))
	return d
}

// start runs the homeserver and makes it trust the gateway's certificate.
func (d *dendrite) start(gateway testcert.Files) {
	d.t.Helper()
	address := freeAddress(d.t)
	d.url = "http://" + address
	d.setenv("SSL_CERT_FILE=" + gateway.CA)
	server := launch(d.t, d.command(d.program,
		"-config", "dendrite.yaml", "-http-bind-address", address, "-really-enable-open-registration"))
	server.await("Dendrite to answer", func() bool { return d.client.answers(d.url + "/_matrix/client/versions") })
}
