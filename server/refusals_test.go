package server

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAFloodWaitsForItsRefusals(t *testing.T) {
	f := newFixture(t, "visitor-request-limit-exempt-hosts=192.0.2.3")
	synctest.Test(t, func(t *testing.T) {
		refuse := func(address string, times int) time.Duration {
			start := time.Now()
			for range times {
				r, w := httptest.NewRequest(http.MethodGet, "/no/such/route/here", nil), httptest.NewRecorder()
				r.RemoteAddr = address + ":1"
				f.server.ServeHTTP(w, r)
				equal(t, "status", w.Code, http.StatusNotFound)
			}
			return time.Since(start)
		}
		equal(t, "the first refusals", refuse("192.0.2.1", promptRefusals.Burst), 0)
		if took := refuse("192.0.2.1", 500); took < 400*time.Millisecond || took > 600*time.Millisecond {
			t.Errorf("500 more took %s, want about a millisecond each", took)
		}
		equal(t, "another address", refuse("192.0.2.2", 10), 0)
		equal(t, "an exempt host", refuse("192.0.2.3", 2*promptRefusals.Burst), 0)
	})
}
