package e2e

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestUpstreamAHomeserversRetryAlertsOnce(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	cloud := in.startCloud()
	in.setPushApps(cloud.PushApp("chat", "matrix-ids: true"))
	in.start("--enable-metrics")
	iPhone, iPad := hex.EncodeToString(cloud.APNs.NewDevice()), hex.EncodeToString(cloud.APNs.NewDevice())
	for range 2 {
		in.notify("chat", iPhone, "event")
		in.notify("chat", iPad, "event")
		in.notify("chat", iPhone, "THIS_IS_A_FAKE_EVENT_ID") // an app's test push
	}
	awaitRequests(t, cloud.APNs.Await, 4)
	repeats := in.wakes("apns", "coalesced")
	if in.stop(); cloud.APNs.Count() != 4 || repeats != 2 {
		t.Errorf("%d wakes and %d repeats, want 4 and 2", cloud.APNs.Count(), repeats)
	}
}

func TestUpstreamA429PausesTheWholeRelay(t *testing.T) {
	t.Parallel()
	const pause = 2 * time.Second
	type ping struct {
		id string
		at time.Time
	}
	pings := make(chan ping, 10)
	var refuse sync.Once
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pings <- ping{r.Header.Get("X-Poll-Id"), time.Now()}
		refuse.Do(func() {
			w.Header().Set("Retry-After", fmt.Sprint(pause.Seconds()))
			w.WriteHeader(http.StatusTooManyRequests)
		})
	}))
	defer relay.Close()
	in := newInstallation(t)
	in.start("--upstream-base-url="+relay.URL, "--enable-metrics")

	first := in.post("/first", "text")
	in.server.await("the ping to be queued again", func() bool {
		return in.wakes("relay", "later") == 1 &&
			(len(pings) > 1 || strings.Contains(string(in.request(http.MethodGet, "/metrics", "")), "tacet_wake_queue_length 1\n"))
	})
	second := in.post("/second", "text")
	in.server.await("both pings", func() bool { return in.wakes("relay", "sent") == 2 })
	refused, waited := <-pings, make(map[string]time.Duration)
	for range len(pings) {
		p := <-pings
		waited[p.id] = p.at.Sub(refused.at)
	}
	if waited[first] < pause || waited[second] < pause {
		t.Errorf("the refused ping came after %s and another topic's after %s, want %s", waited[first], waited[second], pause)
	}
}
