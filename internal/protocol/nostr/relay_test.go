package nostr

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestConnectRefusesAnOddHandshake(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"status 307": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusTemporaryRedirect) },
		"too long": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Long", strings.Repeat("x", 2*largestHandshake))
		},
	} {
		relay := httptest.NewServer(answer)
		if _, err := Connect(t.Context(), new(net.Dialer).DialContext, "ws://"+relay.Listener.Addr().String()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		relay.Close()
	}
}
