package upstream

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
)

// The nudges are gathered in virtual time, and then sent to the stand-in.
func TestFirebaseNudgesTheAppsSilentlyAndOnTime(t *testing.T) {
	cloud, _, sender := startSenders(t)
	var jobs []*job
	var start time.Time
	synctest.Test(t, func(t *testing.T) {
		start = time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 6*time.Hour+time.Minute)
		defer cancel()
		lane := NewQueue(config.Upstream{}, metrics.New(), slog.New(slog.DiscardHandler)).NewLane(PlatformFirebase, "")
		(&Firebase{sender, lane}).KeepAlive(ctx)
		for range len(lane.unproven.incoming) {
			jobs = append(jobs, <-lane.unproven.incoming)
		}
	})

	minutes, ids := make(map[string][]float64), make(map[string]bool)
	for i, j := range jobs {
		minutes[j.To] = append(minutes[j.To], j.asked.Sub(start).Minutes())
		o := j.Send(t.Context())
		got := string(cloud.FCM.Requests()[i].Body)
		id := regexp.MustCompile(`"id":"\w{12}"`).FindString(got)
		fields := fmt.Sprintf(`%s,"time":"%d","event":"keepalive","topic":%q`, id, j.asked.Unix(), j.To)
		want := fmt.Sprintf(`{"message":{"topic":%q,"data":{%s},"android":{"priority":"normal"},`+
			`"apns":{"headers":{"apns-push-type":"background","apns-priority":"5"},"payload":{"aps":{"content-available":1},%[2]s}}}}`, j.To, fields)
		if o.Class != Sent || got != want || ids[id] {
			t.Errorf("%+v, with an ID used before: %t\n got %s\nwant %s", o, ids[id], got, want)
		}
		ids[id] = true
	}
	const want = "map[~control:[180 360] ~poll:[20 40 60 80 100 120 140 160 180 200 220 240 260 280 300 320 340 360]]"
	if got := fmt.Sprint(minutes); got != want {
		t.Errorf("the nudges came at the minutes %s", got)
	}
}
