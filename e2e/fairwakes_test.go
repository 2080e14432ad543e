package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// The quota lets five wakes a second through, so the made-up tokens wait for minutes.
func TestFairWakesOutlastMadeUpTokens(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	cloud := in.startCloud()
	in.setPushApps(cloud.PushApp("chat", "matrix-ids: true"))
	in.start("--enable-metrics", "--upstream-limit-burst=8", "--upstream-limit-replenish=200ms")
	phones := []string{hex.EncodeToString(cloud.APNs.NewDevice()), cloud.FCM.NewDevice()}
	wakePhones := func(round int) {
		for _, phone := range phones {
			in.notify("chat", phone, fmt.Sprint("event", round))
		}
		in.server.await("both phones to be woken", func() bool { return in.wakes("apns", "sent") == round && in.wakes("fcm", "sent") == round })
	}
	wakePhones(1)

	const madeUp = 2000
	for range madeUp / 10 {
		var devices []string
		for range 5 {
			token := make([]byte, 32)
			rand.Read(token)
			devices = append(devices, fmt.Sprintf(`{"app_id":"chat","pushkey":"%x"},{"app_id":"chat","pushkey":"made:up%[1]x"}`, token))
		}
		in.request(http.MethodPost, "/_matrix/push/v1/notify", `{"notification":{"event_id":"$flood","devices":[`+strings.Join(devices, ",")+`]}}`)
	}
	for round := 2; round <= 4; round++ {
		wakePhones(round)
	}
	if waiting := in.wakeSeries("tacet_wake_queue_length"); waiting < madeUp/2 {
		t.Errorf("only %d made-up tokens still wait, so the phones did not pass them", waiting)
	}
}
