package e2e

import (
	"encoding/hex"
	"testing"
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
