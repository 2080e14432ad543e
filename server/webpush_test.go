package server

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestWebPushBytesArriveUnchanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "message-size-limit=1K") // which a push's 4096 bytes override
	phone, sender := f.subscribe("/upPhone/ws"), f.with("Content-Encoding: aes128gcm")
	bodies := []string{
		"x", "\x00", "\xff", " padded\r\n", "a\x00b", `a\nb`, "\ufeff<&>\u2028", "\xed\xa0\x80",
		strings.Repeat("x", 4096), strings.Repeat("\x00", 4096), strings.Repeat("\x80\x00", 2048),
	}
	for _, body := range bodies {
		sender.post("/upPhone", body).expect(201)
	}
	tooLarge := strings.Repeat("x", 4097)
	sender.post("/upPhone", tooLarge).expect(41390)
	f.do(http.MethodPost, "/upPhone?up=1", io.MultiReader(strings.NewReader(tooLarge))).expect(41390) // of unknown length
	phone.expect(bodies...)
	f.expectStored("upPhone", "all", bodies...)
}

func TestWebPushStatusAndTTL(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "cache-duration=1h", "unifiedpush-retention=0")
	for header, ttl := range map[string]int64{
		"TTL: 60": 60, "TTL: 3601": 3600, "TTL: 99999999999999999999": 3600,
		"Content-Encoding: aes128gcm": 3600, "Content-Encoding: aesgcm": 3600,
	} {
		got := f.with(header).post("/upPhone", "x").expect(201)
		e := got.event()
		equal(t, header, got.header.Get("TTL"), fmt.Sprint(ttl))
		equal(t, header+": kept for", e.Expires-e.Time, ttl)
		equal(t, header+": Location", got.header.Get("Location"), baseURL+"/v1/messages/"+e.ID)
	}
	plain := f.with("X-UnifiedPush: 1").post("/upPhone", "\xff").expect(200)
	equal(t, "Location and TTL without Web Push", plain.header.Get("Location")+plain.header.Get("TTL"), "")
	f.with("TTL: 60").post("/upPhone", "").expect(201)
	f.with("TTL: soon").post("/upPhone", "x").expect(40000)
	f.with("TTL: 60", "Topic: no spaces").post("/upPhone", "x").expect(40000)
}

func TestWebPushWithTTLZeroIsNeverStored(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	sender := f.with("TTL: 0")
	equal(t, "TTL", sender.post("/upPhone", "not held").expect(201).header.Get("TTL"), "0")
	phone := f.subscribe("/upPhone/ws?since=all")
	sender.post("/upPhone", "live").expect(201)
	phone.expect("live")
	f.expectStored("upPhone", "all")
}

func TestWebPushTopicReplacesAndItsIDStaysACursor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.expectStored("upA,upB", "")
	send := func(endpoint, topic, text string) event {
		return f.with("TTL: 60", "Topic: "+topic).post("/"+endpoint, text).expect(201).event()
	}
	send("upB", "mail", "another endpoint")
	replaced := send("upA", "mail", "old")
	send("upA", "chat", "another topic")
	send("upA", "mail", "new")
	f.expectStored("upA,upB", "all", "another endpoint", "another topic", "new")
	f.expectStored("upA,upB", replaced.ID, "another topic", "new")
}

func TestVAPIDIsNeverAFailedLogin(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	const jwt = "eyJhbGciOiJFUzI1NiJ9.e30.c2ln"
	for _, value := range []string{"vapid t=" + jwt + ", k=BKey", "WebPush " + jwt, "Bearer " + jwt, "key=abc"} {
		sender := f.with("TTL: 60", "Authorization: "+value)
		sender.post("/upPhone", "x").expect(201)
		sender.get("/upPhone/auth").expect(40301)
	}
}
