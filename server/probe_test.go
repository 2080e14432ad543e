package server

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/server/admin"
)

// headOf returns the status and header of an answer, less its date.
func headOf(t *testing.T, url string) (int, http.Header) {
	t.Helper()
	response, err := http.Get(url)
	must.Succeed(t, err)
	defer response.Body.Close()
	response.Header.Del("Date")
	return response.StatusCode, response.Header
}

func TestProbeOpensOneStreamLikeARealOne(t *testing.T) {
	f := newFixture(t)
	site := httptest.NewServer(f.server)
	defer site.Close()
	probe, err := f.server.StartProbe()
	must.Succeed(t, err)
	equal(t, "a guess", f.get(admin.Probe("guess").Path("json")).status, http.StatusNotFound)

	status, header := headOf(t, site.URL+probe.Path("json"))
	equal(t, "status", status, http.StatusOK)
	equal(t, "counts as a read", f.server.broker.WasRead(admin.ProbeTopic), false)
	if _, want := headOf(t, site.URL+"/news/json"); !reflect.DeepEqual(header, want) {
		t.Errorf("got the header %v, want %v", header, want)
	}
	equal(t, "a second use", f.get(probe.Path("json")).status, http.StatusNotFound)

	seen := f.server.EndProbe(probe)
	equal(t, "peer", seen.JSON.Peer.Addr().String(), "127.0.0.1")
	equal(t, "WebSocket", seen.WebSocket, nil)
	equal(t, "after the end", f.get(probe.Path("ws")).status, http.StatusNotFound)
}
