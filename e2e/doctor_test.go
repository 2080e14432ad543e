package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// expectDoctor checks the exit code, and that some line begins with each of the
// texts, however it is spaced.
func (in *installation) expectDoctor(code int, want ...string) {
	in.t.Helper()
	doctor := launch(in.t, in.tacet("doctor"))
	if got := doctor.wait(); got != code {
		in.t.Errorf("the doctor's exit code is %d, want %d", got, code)
	}
	for _, text := range want {
		begins := func(line string) bool { return strings.HasPrefix(strings.Join(strings.Fields(line), " "), text) }
		if !slices.ContainsFunc(slices.Concat(doctor.stdout.lines(), doctor.stderr.lines()), begins) {
			in.t.Errorf("the doctor did not say %q", text)
		}
	}
}

func TestDoctorPassesAHealthyPrivateServer(t *testing.T) {
	t.Parallel()
	in := startAppliance(t, (*installation).enableHTTPS, func(in *installation) {
		in.setenv("NTFY_PRIVATE_NETWORKS=10.8.0.0/24", "SSL_CERT_FILE="+in.certificate.CA)
	})
	in.expectDoctor(0, "ok server", "ok certificate", "ok discovery", "ok origin", "ok stream", "ok websocket",
		"ok clients", "ok access", "ok files", "ok clock", "warning homeserver", "cure: in Synapse add 127.0.0.1/32")

	in.setenv("SSL_CERT_FILE=")
	in.expectDoctor(1, "fault certificate")
}

func TestDoctorNamesEachFault(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	target, err := url.Parse(in.baseURL)
	must.Succeed(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Del("Upgrade")
	}})
	defer proxy.Close()
	in.setenv("NTFY_BASE_URL="+proxy.URL, "NTFY_BEHIND_PROXY=true", "NTFY_AUTH_BOOTSTRAP_USER=phone")
	in.expectDoctor(1, "fault server no server is running", "found 1 fault")

	in.start()
	must.Succeed(t, os.Chmod(in.path("tacet.key"), 0o644))
	must.Succeed(t, os.Chmod(in.path("bootstrap-password"), 0o640))
	in.expectDoctor(1, "ok stream", "fault websocket a proxy drops", "fault clients a proxy hides",
		"cure: tacet access everyone 'up*' write-only", "cure: chmod 600 tacet.key", "cure: chmod 600 bootstrap-password", "found 5 faults")
}
