package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestAwayPhoneGetsItsPushesOnceAndInOrder(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		s := startFairServer(t, postgres, "NTFY_CACHE_DURATION=1s", "NTFY_MANAGER_INTERVAL=5s")
		stored := func(want float64) {
			t.Helper()
			s.server.await("expiry", func() bool { return s.gauge("ntfy_messages_cached_total") == want })
		}
		away := s.connectPhone(s.phones, "upAway", "none")
		s.push("upAway", "had")
		cursor := away.receive().ID

		// That phone's socket stays open and takes what is written, but nobody reads it.
		var want []string
		for _, text := range []string{"one", "two", "three"} {
			s.push("upAway", text)
			want = append(want, text)
		}
		reply, err := s.client.do(http.MethodPost, s.baseURL+"/upAway", http.Header{"Ttl": {"2"}}, strings.NewReader("brief"))
		if err != nil || reply.status != http.StatusCreated {
			t.Fatalf("Web Push got %d, %v", reply.status, err)
		}
		s.push("upNeverRead", "for nobody")
		s.post("/upAway", "ordinary")
		s.expectKnownPhoneServed()
		go func() { _, _ = s.phone.read() }() // it answers pings until the server stops

		stored(4) // "had" too, since its phone never answered
		status := outputOf(t, s.tacet("status"))
		for _, reason := range []string{"expired", "never_read"} {
			if s.gauge(`tacet_pushes_lost_total{reason="`+reason+`"}`) != 1 || !strings.Contains(status, "arrived: "+reason) {
				t.Errorf("want one push lost as %s, in the metrics and in\n%s", reason, status)
			}
		}

		s.kill()
		s.start()
		back := s.connectPhone(s.phones, "upAway", cursor)
		s.push("upAway", "welcome back")
		if got := back.receiveUntil("welcome back"); !slices.Equal(got, want) {
			t.Errorf("the phone got %q, want %q", got, want)
		}
		go func() { _, _ = back.read() }()
		stored(0)
	})
}

func TestAwayWrongRuleForWebPushIsNamed(t *testing.T) {
	t.Parallel()
	s := startFairServer(t, false)
	s.run("access", "*", "upDenied*", "deny")
	s.expectAnswer("POST", "/upDenied1", http.Header{"Ttl": {"60"}}, "x", http.StatusForbidden, "40301")
	s.server.await("a warning", func() bool { return strings.Contains(s.server.output(), "Web Push is being REFUSED") })
	doctor := launch(t, s.tacet("doctor"))
	if doctor.wait(); !strings.Contains(doctor.output(), "Web Push to an endpoint was refused with 403") {
		t.Errorf("the doctor said:\n%s", doctor.output())
	}
}
