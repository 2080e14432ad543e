package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestPublishAnswersWithTheStoredMessage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	got := f.do(http.MethodPut, "/news", strings.NewReader("hello"))
	e := got.event()
	got.expectJSON(fmt.Sprintf(`{"id":%q,"time":%d,"expires":%d,"event":"message","topic":"news","message":"hello"}`, e.ID, e.Time, e.Time+12*3600))
	equal(t, "length of the ID", len(e.ID), 12)
	equal(t, "poll", f.get("/news/json?poll=1").body, got.body)
}

func TestPublishText(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	longest := strings.Repeat("x", 4095)
	for want, body := range map[string]string{"grüße": " grüße\r\n", "a\nb": "a\nb", "triggered": "", longest: longest} {
		equal(t, "text", f.publish("news", body).Message, want)
	}
	f.post("/news", longest+"x").expect(40014)
	f.post("/news", "\xff").expect(40014)
}

func TestUncachedMessageIsOnlyLive(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	live := f.subscribe("/news/json")
	equal(t, "expires", f.with("Cache: no").publish("news", "fleeting").Expires, 0)
	live.expect("fleeting")
	f.expectStored("news", "all")
}

func TestFullStoreRefusesAndKeepsWhatItAccepted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "cache-size-limit=6K")
	text := strings.Repeat("x", 4000)
	f.publish("news", text)
	equal(t, "Retry-After", f.post("/news", text).expect(50790).header.Get("Retry-After"), "60")
	f.expectStored("news", "all", text)
}
