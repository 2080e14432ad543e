package server

import "testing"

func TestWebPushIsGrantedItsTTLUpToTheRetention(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setting, topic, asked, granted string }{
		{"cache-duration=12h", "upA", "60", "60"},
		{"cache-duration=12h", "upA", "172800", "172800"},
		{"cache-duration=12h", "upA", "2592000", "1209600"},
		{"cache-duration=12h", "news", "172800", "43200"},
		{"unifiedpush-retention=0", "upA", "172800", "43200"},
		{"unifiedpush-retention=1h", "upA", "172800", "43200"},
		{"cache-duration=0", "upA", "172800", "0"},
	} {
		answer := newFixture(t, c.setting).with("TTL: "+c.asked).post("/"+c.topic, "x").expect(201)
		equal(t, c.setting+", TTL "+c.asked, answer.header.Get("TTL"), c.granted)
	}
}

func TestPushThatIsNotStoredIsCountedIfNobodyListens(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.subscribe("/upHere/ws")
	f.with("TTL: 0").post("/upHere", "x").expect(201)
	f.with("TTL: 0").post("/upAway", "x").expect(201)
	equal(t, "lost", f.metric(`tacet_pushes_lost_total{reason="not_stored"}`), "1")
}
