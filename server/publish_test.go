package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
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

func TestBodiesAreReadInTheirDeclaredCharset(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, c := range []struct{ path, contentType, body, want string }{
		{"/news", "text/plain; charset=iso-8859-1", "gr\xfc\xdfe", "grüße"},
		{"/news", "text/plain; charset=ISO-8859-1", "grüße", "grüße"},
		{"/news", `application/x-www-form-urlencoded; charset="Shift_JIS"`, "\x93\xfa\x96\x7b", "日本"},
		{"/news", "text/plain; charset=utf-16", "\x14\x04\x30\x04!\x00", "Да!"},
		{"/news?attach=https://example.org/a", "text/plain; charset=windows-1252", "5 \x80", "5 €"},
		{"/news?tpl=1&m={{.a}}", "application/json; charset=koi8-r", "{\"a\":\"\xe4\xc1\"}", "Да"},
		{"/", "application/json; charset=windows-1251", "{\"topic\":\"news\",\"message\":\"\xc4\xe0\"}", "Да"},
		{"/", "application/json", "{\"topic\":\"news\",\"message\":\"grüße\",\"title\":\"\xff\"}", "grüße"},
	} {
		equal(t, c.contentType, f.with("Content-Type: "+c.contentType).post(c.path, c.body).event().Message, c.want)
	}
	for _, contentType := range []string{"image/png; charset=iso-8859-1", "text/plain; charset=utf-8", "text/plain; charset=binary"} {
		f.with("Content-Type: "+contentType).post("/news", "\x89PNG").expect(40014)
	}
	equal(t, "an encoded word", f.with("Message: =?windows-1252?q?5=80?=").publish("news", "").Message, "5€")
}

func TestMarkupIsNotEscapedInJSON(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, got := range []reply{f.post("/news", "a & <b>"), f.get("/news/json?poll=1"), f.get("/news/sse?poll=1")} {
		if !strings.Contains(got.body, `"message":"a & <b>"`) {
			t.Errorf("got %s", got.body)
		}
	}
}

func TestDelaysAreAsWrittenOrRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t).with("Timezone: Asia/Kolkata")
	due := time.Now().Add(48 * time.Hour).Truncate(time.Minute).In(time.FixedZone("", 330*60))
	for _, layout := range []string{"2006-01-02 15:04", "2006-01-02T15:04:05", "Monday at 3:04pm"} {
		equal(t, layout, f.with("At: "+due.Format(layout)).publish("news", "later").Time, due.Unix())
	}
	f.with("At: tomorrow at teatime").post("/news", "").expect(40004)
	if refusal := f.with("In: 4d").post("/news", "").expect(40006).body; !strings.Contains(refusal, "the most is 72h") {
		t.Errorf("got %s", refusal)
	}
}
