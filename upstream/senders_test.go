package upstream

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/test/standin"
)

func startSenders(t *testing.T, options ...standin.Option) (*standin.Cloud, *apnsSender, *fcmSender) {
	cloud := must.Get(standin.Start(t.TempDir(), options...))
	t.Cleanup(cloud.Close)
	network, a := Network{Roots: cloud.Roots}, cloud.APNs
	apns := must.Get(newAPNs(config.APNs{KeyFile: a.KeyFile, KeyID: a.KeyID, TeamID: a.TeamID, Topic: a.Topic, URL: must.Get(origin.Parse(a.URL))}, network))
	return cloud, apns, must.Get(newFCM(config.FCM{KeyFile: cloud.FCM.KeyFile, URL: must.Get(origin.Parse(cloud.FCM.URL))}, network))
}

var silent = apnsMessage{APS: aps{ContentAvailable: 1}}

func TestOneRenewalServesAllWaiters(t *testing.T) {
	cloud, _, fcm := startSenders(t)
	message := fcmMessage{Token: cloud.FCM.NewDevice(), Android: fcmAndroid{Priority: "high"}}
	for round := 1; round <= 2; round++ {
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() {
				o := fcm.send(t.Context(), message)
				if o.Class == Reauth {
					o = fcm.send(t.Context(), message)
				}
				if o.Class != Sent {
					t.Errorf("got %+v", o)
				}
			})
		}
		if all.Wait(); cloud.FCM.Exchanges() != round {
			t.Errorf("%d exchanges by round %d", cloud.FCM.Exchanges(), round)
		}
		cloud.FCM.RevokeAccessTokens()
	}
}

func TestAPNsWithOneStream(t *testing.T) {
	cloud, apns, _ := startSenders(t, standin.OneStream)
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() {
			if o := apns.send(t.Context(), hex.EncodeToString(cloud.APNs.NewDevice()), silent); o.Class != Sent {
				t.Errorf("got %+v", o)
			}
		})
	}
	all.Wait()
}

func TestABurstWaitsForOneDial(t *testing.T) {
	cloud, apns, fcm := startSenders(t)
	var all sync.WaitGroup
	for range 18 {
		all.Go(func() {
			apple := apns.send(t.Context(), hex.EncodeToString(cloud.APNs.NewDevice()), silent)
			google := fcm.send(t.Context(), fcmMessage{Token: cloud.FCM.NewDevice(), Android: fcmAndroid{Priority: "high"}})
			if apple.Class != Sent || google.Class != Sent {
				t.Errorf("got %+v and %+v", apple, google)
			}
		})
	}
	all.Wait()
	if cloud.APNs.Connections() != 1 || cloud.FCM.Connections() != 1 {
		t.Errorf("%d connections to APNs, and %d to FCM", cloud.APNs.Connections(), cloud.FCM.Connections())
	}
}

func TestATimeoutIsFollowedByANewConnection(t *testing.T) {
	cloud, apns, _ := startSenders(t)
	device := cloud.APNs.NewDevice()
	cloud.APNs.Script(device, standin.Reply{}, standin.Reply{Stall: true})
	try := func(patience time.Duration) Class {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		return apns.send(ctx, hex.EncodeToString(device), silent).Class
	}
	got := fmt.Sprint([]Class{try(time.Minute), try(500 * time.Millisecond), try(time.Minute), try(time.Minute)})
	if got != "[sent later sent sent]" || cloud.APNs.Connections() != 2 {
		t.Errorf("got %s on %d connections", got, cloud.APNs.Connections())
	}
}

func TestAWrongClockCostsOneProviderToken(t *testing.T) {
	cloud, apns, _ := startSenders(t)
	cloud.APNs.SetClock(func() time.Time { return time.Now().Add(2 * time.Hour) })
	device, tokens := hex.EncodeToString(cloud.APNs.NewDevice()), make(map[string]bool)
	var got []Class
	for range 4 {
		got = append(got, apns.send(t.Context(), device, silent).Class)
	}
	for _, request := range cloud.APNs.Requests() {
		tokens[request.Header.Get("Authorization")] = true
	}
	if fmt.Sprint(got) != "[reauth config config config]" || len(tokens) != 2 {
		t.Errorf("got %s with %d tokens", got, len(tokens))
	}
}

func TestProviderTokenIsRenewedAfterFiftyMinutes(t *testing.T) {
	_, apns, _ := startSenders(t)
	synctest.Test(t, func(t *testing.T) {
		first, _ := apns.credential.get(t.Context())
		time.Sleep(49 * time.Minute)
		second, _ := apns.credential.get(t.Context())
		time.Sleep(time.Minute)
		if third, _ := apns.credential.get(t.Context()); first != second || second == third {
			t.Error("the token did not change at 50 minutes, and only then")
		}
	})
}

// Each bubble's clock starts at the same moment.
func TestAClockThatIsSetBackRenewsACredential(t *testing.T) {
	for _, stale := range []string{"a token from the future", ""} {
		bearer := stale
		c := credential{issue: func(context.Context) (string, time.Time, Outcome) {
			return bearer, time.Now().Add(time.Hour), Outcome{}
		}}
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(24 * time.Hour)
			c.get(t.Context())
		})
		bearer = "fresh"
		synctest.Test(t, func(t *testing.T) {
			if got, _ := c.get(t.Context()); got != bearer {
				t.Errorf("after %q came %q", stale, got)
			}
		})
	}
}

func TestExchangeOutcomes(t *testing.T) {
	cloud, _, fcm := startSenders(t)
	for reply, want := range map[standin.Reply]string{
		{Status: 400, Reason: "invalid_grant"}: "config Google gave no access token: status 400, invalid_grant",
		{Status: 503, Raw: "<html>"}:           "later Google gave no access token: status 503",
		{Reset: true}:                          "later the connection failed",
	} {
		cloud.FCM.ScriptExchange(reply)
		if bearer, _, o := fcm.exchange(t.Context()); bearer != "" || string(o.Class)+" "+o.Reason != want {
			t.Errorf("got %+v, want %s", o, want)
		}
	}
}

func TestFCMWaitsAsGoogleAsks(t *testing.T) {
	cloud, _, fcm := startSenders(t)
	message := fcmMessage{Token: cloud.FCM.NewDevice(), Android: fcmAndroid{Priority: "high"}}
	const most = int(24 * time.Hour / time.Second)
	for reply, want := range map[standin.Reply][2]int{ // the least seconds before the first retry, and before the third
		{Status: 429, Reason: "QUOTA_EXCEEDED", RetryAfter: "5"}:   {60, 240},
		{Status: 429, Reason: "QUOTA_EXCEEDED", RetryAfter: "120"}: {120, 240},
		{Status: 500, Reason: "INTERNAL", RetryAfter: "soon"}:      {10, 40},
		{Reset: true}:                           {10, 40},
		{Status: 503, RetryAfter: "3"}:          {3, 4},
		{Status: 503, RetryAfter: "4000000000"}: {most, most},

		{Status: 503, RetryAfter: time.Now().Add(1000 * time.Hour).UTC().Format(http.TimeFormat)}: {most, most},
	} {
		cloud.FCM.Script(message.Token, reply)
		o := fcm.send(t.Context(), message)
		for i, wait := range []time.Duration{o.backOff(1), o.backOff(3)} {
			if least := time.Duration(want[i]) * time.Second; o.Class != Later || wait < least || wait >= 2*least {
				t.Errorf("%+v: got %+v and a wait of %s, want %s to twice that", reply, o, wait, least)
			}
		}
	}
}

func TestAStallEndsWithTheTry(t *testing.T) {
	cloud, apns, _ := startSenders(t)
	device := cloud.APNs.NewDevice()
	cloud.APNs.Script(device, standin.Reply{Stall: true})
	ctx, cancel := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() { _, _ = cloud.APNs.Await(ctx, 1); cancel() })
	defer watcher.Wait()
	if o := apns.send(ctx, hex.EncodeToString(device), silent); o.Class != Later || o.Reason != "the connection failed" {
		t.Errorf("got %+v", o)
	}
}

func TestAnAPNsTokenIsNoFCMToken(t *testing.T) {
	token := bytes.Repeat([]byte{0xfb, 0xef, 0xff, 0x01}, 8)
	for _, spelling := range []string{
		string(token), hex.EncodeToString(token), strings.ToUpper(hex.EncodeToString(token)),
		base64.StdEncoding.EncodeToString(token), base64.RawURLEncoding.EncodeToString(token), "",
	} {
		if _, err := FCMDevice(spelling); !errors.Is(err, errToken) {
			t.Errorf("%q passed", spelling)
		}
	}
}

func TestADeviceDoesNotPrintItsToken(t *testing.T) {
	d := must.Get(FCMDevice("secret:token"))
	if text := fmt.Sprintf("%v %+v %#v %+v", d, d, d, struct{ hidden Device }{d}); strings.Contains(text, "secret") {
		t.Error(text)
	}
}
