package matrix

import (
	"strings"
	"testing"
)

func notificationFor(devices int, fields string) string {
	list := strings.Repeat(`,{"pushkey":"https://push.example.org/upA"}`, devices)
	return `{"notification":{` + fields + `,"devices":[` + list[1:] + `]}}`
}

func TestDevicesAreBounded(t *testing.T) {
	if got := len(route(t, ModeIDs, notificationFor(maxDevices, `"event_id":"$e"`))); got != maxDevices {
		t.Errorf("got %d deliveries, want %d", got, maxDevices)
	}
	_, err := new(Gateway).Route([]byte(notificationFor(maxDevices+1, `"event_id":"$e"`)))
	if err == nil || !strings.Contains(err.Error(), "more than 100 devices") {
		t.Errorf("one more gave %v", err)
	}
}

func TestLongEventIDsStayApartAndAreNotCopiedForEachDevice(t *testing.T) {
	once := func(end string) string {
		return route(t, ModeIDs, notificationFor(1, `"event_id":"$`+strings.Repeat("x", 100_000)+end+`"`))[0].Once
	}
	if first, again, other := once("a"), once("a"), once("b"); first != again || first == other || len(first) > longestID {
		t.Errorf("got the keys %.80q, %.80q and %.80q", first, again, other)
	}
}
