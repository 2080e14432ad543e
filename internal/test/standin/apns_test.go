package standin

import (
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/tacet-push/tacet/internal/must"
)

func (f fixture) providerToken(changes object, sign func([]byte) []byte) string {
	if sign == nil {
		sign = func(digest []byte) []byte {
			r, s, _ := ecdsa.Sign(rand.Reader, f.APNs.key, digest)
			return append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)
		}
	}
	return "bearer " + signJWT(object{"alg": "ES256", "kid": f.APNs.KeyID}, object{"iss": f.APNs.TeamID, "iat": f.APNs.now().Unix()}, changes, sign)
}

func (f fixture) alert(device []byte) call {
	return call{http.MethodPost, f.APNs.URL + devicePath + hex.EncodeToString(device), `{"aps":{"alert":"x"}}`, http.Header{
		"Authorization": {f.providerToken(nil, nil)}, "Apns-Topic": {f.APNs.Topic}, "Apns-Push-Type": {"alert"},
	}}
}

func TestAPNsChecks(t *testing.T) {
	f := start(t)
	header := func(name string, values ...string) func(*call) { return func(c *call) { c.header[name] = values } }
	token := func(changes object) func(*call) { return header("Authorization", f.providerToken(changes, nil)) }
	signature := func(sign func([]byte) []byte) func(*call) { return header("Authorization", f.providerToken(nil, sign)) }
	body := func(text string) func(*call) { return func(c *call) { c.body = text } }
	sized := func(n int) func(*call) { return body(`{"aps":{"alert":"` + strings.Repeat("x", n-20) + `"}}`) }
	path := func(path string) func(*call) { return func(c *call) { c.url = f.APNs.URL + path } }
	background := func(priority, aps string) func(*call) {
		return func(c *call) {
			c.header["Apns-Push-Type"], c.header["Apns-Priority"], c.body = []string{"background"}, []string{priority}, `{"aps":{`+aps+`}}`
		}
	}
	for want, changes := range map[string][]func(*call){
		"200": {
			sized(4096), background("5", `"content-available":1`), header("Apns-Expiration", "0"),
			header("Apns-Id", strings.ToUpper(uuid.NewString())), header("Apns-Collapse-Id", strings.Repeat("x", 64)),
		},
		"MethodNotAllowed":     {func(c *call) { c.method = http.MethodPut }},
		"BadPath":              {path("/2/device/00")},
		"MissingDeviceToken":   {path(devicePath)},
		"BadDeviceToken":       {path(devicePath + "00"), path(devicePath + "zz")},
		"MissingProviderToken": {header("Authorization")},
		"InvalidProviderToken": {
			header("Authorization", "bearer x"), token(object{"alg": "none"}), token(object{"kid": "X"}), token(object{"iss": "X"}),
			token(object{"iat": time.Now().UnixMilli()}), signature(func([]byte) []byte { return make([]byte, 64) }),
			signature(func(digest []byte) []byte { return must.Get(ecdsa.SignASN1(rand.Reader, f.APNs.key, digest)) }),
		},
		"ExpiredProviderToken":   {token(object{"iat": time.Now().Unix() - 3601})},
		"DuplicateHeaders":       {header("Apns-Priority", "5", "5")},
		"MissingTopic":           {header("Apns-Topic")},
		"BadTopic":               {header("Apns-Topic", "a b")},
		"DeviceTokenNotForTopic": {header("Apns-Topic", "org.example.other")},
		"InvalidPushType": {
			header("Apns-Push-Type"), header("Apns-Push-Type", "loud"), body(`{}`),
			background("5", ``), background("5", `"content-available":1,"badge":0`),
		},
		"BadPriority":       {header("Apns-Priority", "7"), background("10", `"content-available":1`)},
		"BadExpirationDate": {header("Apns-Expiration", "-1")},
		"BadCollapseId":     {header("Apns-Collapse-Id", strings.Repeat("x", 65))},
		"BadMessageId":      {header("Apns-Id", "1")},
		"PayloadEmpty":      {body(""), body("[]"), body("null")},
		"PayloadTooLarge":   {sized(4097)},
	} {
		for _, change := range changes {
			c := f.alert(f.APNs.NewDevice())
			change(&c)
			f.transport = f.transport.Clone() // a connection is bound to its token
			f.expect(want, c, want)
		}
	}
	f.transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: f.Roots}}
	f.expect("HTTP/1.1", f.alert(f.APNs.NewDevice()), "505 ")
}

func TestAPNsConnectionRemembersItsToken(t *testing.T) {
	f := start(t)
	device := f.APNs.NewDevice()
	first := f.alert(device)
	f.expect("first token", first, "200 ")
	f.expect("first change", f.alert(device), "200 ")
	f.expect("straggler", first, "200 ")
	f.expect("second change", f.alert(device), "429 ", "TooManyProviderTokenUpdates")
	f.APNs.SetClock(func() time.Time { return time.Now().Add(minTokenChangeGap) })
	f.expect("later change", f.alert(device), "200 ")
	first.header.Set("Authorization", f.providerToken(object{"kid": "ANOTHERKEY"}, nil))
	f.expect("another key", first, "UnrelatedKeyIdInToken")
}

func TestScriptsPlayInOrder(t *testing.T) {
	f := start(t, OneStream)
	device := f.APNs.NewDevice()
	c := f.alert(device)
	f.APNs.Script(device, Reply{Status: 410, Reason: "Unregistered"}, Reply{Status: 502, Raw: "<html>", RetryAfter: "7"},
		Reply{Reset: true}, Reply{Status: 503, Reason: "Shutdown", GoAway: true}, Reply{}, Reply{Stall: true})
	for _, want := range []string{`"Unregistered","timestamp":`, "502 7 <html>", "stream error", "Shutdown", "200 "} {
		f.expect("script", c, want)
	}
	if got := f.APNs.Connections(); got < 2 {
		t.Errorf("%d connections despite a GOAWAY", got)
	}
	var stalled sync.WaitGroup
	stalled.Go(func() { f.do(context.Background(), c) })
	if got := must.Get(f.APNs.Await(t.Context(), 6))[5]; got.Status != 0 || got.Target != hex.EncodeToString(device) {
		t.Errorf("recorded %+v for a stall", got)
	}
	before := f.APNs.Connections()
	f.expect("after the script", c, "200 ")
	if f.APNs.Connections() == before {
		t.Error("a second stream shared the stalled connection")
	}
	f.Close()
	stalled.Wait()
}
