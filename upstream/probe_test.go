package upstream

import (
	"crypto/x509"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/origin"
)

// The console's doctor probes from inside the server, with new senders each time.
func TestAProbeLeavesNoConnection(t *testing.T) {
	closed := make(chan struct{})
	relay := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	relay.EnableHTTP2 = true
	relay.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	relay.StartTLS()
	defer relay.Close()
	queue := NewQueue(config.Upstream{Relay: config.Relay{URL: must.Get(origin.Parse(relay.URL))}}, metrics.New(), slog.New(slog.DiscardHandler))
	queue.Network.Roots = x509.NewCertPool()
	queue.Network.Roots.AddCert(relay.Certificate())
	if probes := must.Get(queue.Open()).Probe(t.Context()); probes[0].Class != Sent {
		t.Fatalf("got %+v", probes)
	}
	select {
	case <-closed:
	case <-time.After(20 * time.Second):
		t.Error("the connection is still open")
	}
}
