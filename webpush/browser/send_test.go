package browser

import (
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/webpush"
)

func TestEveryServiceTakesTheTTL(t *testing.T) {
	f := newFixture(t)
	f.expect(f.subscribe(acl.Caller{}, f.quick, secret), nil)
	for cached, want := range map[time.Duration]string{0: "60", 12 * time.Hour: "43200", 90 * day: "2419200"} {
		f.options.CacheDuration = cached
		request := must.Get(f.request(t.Context(), f.services[0], f.mirror.All()[0], must.Get(webpush.ParseRecipient(point, secret)), expiring))
		if got := request.Header.Get("Ttl"); got != want {
			t.Errorf("with a cache-duration of %s the TTL is %s, want %s", cached, got, want)
		}
	}
}

// RFC 8292 refuses a signature that has expired, or lasts for more than a day.
func TestASignatureIsKeptUnlessTheClockJumps(t *testing.T) {
	f, now := newFixture(t), time.Now().Round(0)
	sign := func(after time.Duration) string {
		return must.Get(f.services[0].sign(&f.options.WebPush, webpush.OriginOf(f.quick), now.Add(after)))
	}
	first, kept, ahead, back := sign(0), sign(time.Hour), sign(day), sign(0)
	if kept != first || ahead == first || back == ahead {
		t.Errorf("kept for an hour: %t; for a day: %t; when the clock went back: %t", kept == first, ahead == first, back == ahead)
	}
}
