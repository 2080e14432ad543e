package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

const (
	notifyPath  = "/_matrix/push/v1/notify"
	capturedDir = "testdata/dendrite" // bodies that Dendrite 0.13.8 sent, byte for byte
)

func endpoint(topic string) string { return baseURL + "/" + topic + "?up=1" }

// notification returns a homeserver's request with a device for each push key.
func notification(eventID string, pushKeys ...string) string {
	var devices []string
	for _, key := range pushKeys {
		devices = append(devices, fmt.Sprintf(`{"app_id":"app","pushkey":%q}`, key))
	}
	return fmt.Sprintf(`{"notification":{"event_id":%q,"room_id":"!r","devices":[%s]}}`, eventID, strings.Join(devices, ","))
}

// reducedTo is what the phone gets of a notification by default.
func reducedTo(eventID string) string {
	return fmt.Sprintf(`{"notification":{"event_id":%q,"room_id":"!r"}}`, eventID)
}

// notify posts a notification, which must be accepted with no key rejected.
func (c client) notify(body string) {
	c.t.Helper()
	c.post(notifyPath, body).expectJSON(`{"rejected":[]}`)
}

func (f *fixture) dropped(reason string) string {
	f.t.Helper()
	return f.metric(`tacet_matrix_dropped_total{reason="` + reason + `"}`)
}

func TestMatrixServesEveryDevice(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "base-url-aliases=http://10.8.0.1:2586")
	dead := []string{baseURL + "/", endpoint("up%00"), endpoint("up/json"), endpoint("upA,upB")}
	keys := append([]string{"https://other.example/upA", endpoint("forbidden"), endpoint("upA") + "&cache=no"}, dead...)
	rejected, err := json.Marshal(dead)
	must.Succeed(t, err)
	f.post(notifyPath, notification("$e", append(keys, "http://10.8.0.1:2586/upB")...)).expectJSON(`{"rejected":` + string(rejected) + `}`)

	f.as("root").expectStored("upA,forbidden", "all", reducedTo("$e"))
	f.as("alice").expectStored("upB", "none", reducedTo("$e"))
	for reason, want := range map[string]string{"dead_key": "4", "foreign_origin": "1", "forbidden": "1"} {
		equal(t, reason, f.dropped(reason), want)
	}
	f.post(notifyPath, notification("$e", endpoint("forbidden"))).expect(40301)
}

func TestMatrixForeignOriginIsCountedAndWarnedOfOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, origin := range []string{"https://typo.example.org", baseURL + ".evil.example", baseURL + "@evil.example"} {
		f.notify(notification("$e", origin+"/upPhone?up=1"))
	}
	f.expectStored("upPhone", "all")
	equal(t, "drops", f.dropped("foreign_origin"), "3")
	equal(t, "warnings", len(f.logged("level=WARN")), 1)
	equal(t, "warnings that name both origins", len(f.logged("origin=https://typo.example.org base-url="+baseURL)), 1)
	equal(t, "lines with the topic", len(f.logged("upPhone")), 0)
}

func TestMatrixBodyLimit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "matrix-payload=full")
	body := notification("$e", endpoint("upPhone"))
	largest := `{"padding":"` + strings.Repeat("x", 512<<10-len(body)-len(`"padding":"",`)) + `",` + body[1:]
	f.notify(largest)
	f.expectStored("upPhone", "all", reducedTo("$e"))
	f.do(http.MethodPost, notifyPath, io.MultiReader(strings.NewReader(largest+" "))).expect(41302)
	for _, body := range []string{"", "null", "{}", body[:20], notification("$e"), notification("$e", "")} {
		f.post(notifyPath, body).expect(40019)
	}
}

func TestMatrixRetryIsDeliveredOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := notification("$1", endpoint("upA"))
	f.notify(first)
	f.notify(first) // while it is held
	phone := f.subscribe("/upA,upB/ws")
	f.notify(first)
	f.notify(notification("$1", endpoint("upA"), endpoint("upB")))
	f.notify(strings.Replace(first, `"app_id"`, `"data":{"client_name":"work"},"app_id"`, 1))
	f.notify(notification("$2", endpoint("upA")))

	phone.expect(reducedTo("$1"))
	equal(t, "the same event's other endpoint", phone.next().Topic, "upB")
	phone.expect(`{"notification":{"event_id":"$1","room_id":"!r","devices":[{"data":{"client_name":"work"}}]}}`, reducedTo("$2"))
	equal(t, "repeats", f.dropped("repeat"), "3")
}

func TestMatrixLimitAsksForARetryAndSparesOtherDevices(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "unifiedpush-push-limit-burst=1", "unifiedpush-push-limit-replenish=1h")
	f.push("upBusy", "x")
	f.post(notifyPath, notification("$e", endpoint("upBusy"), endpoint("upQuiet"))).expectLimit(42990)
	f.expectStored("upQuiet", "all", reducedTo("$e"))
	f.stopBroker()
	f.post(notifyPath, notification("$e", endpoint("upOther"))).expect(50390)
}

func TestMatrixTestAndCountPushesRepeatInEveryMode(t *testing.T) {
	t.Parallel()
	const test, device = `"event_id":"$THIS_IS_A_FAKE_EVENT_ID"`, `"devices":[{"app_id":"app","pushkey":"` + baseURL + `/upPhone"}]`
	wrap := func(fields string) string { return `{"notification":{` + fields + `}}` }
	for _, mode := range []string{"ids", "wake", "full"} {
		f := newFixture(t, "matrix-payload="+mode)
		phone := f.subscribe("/upPhone/ws")
		for _, c := range []struct{ kept, more string }{
			{test + `,"room_id":"!room:domain"`, ""}, // Element X
			{test, ""},                               // classic Element
			{`"counts":{"unread":0}`, `"id":"","sender":"","type":null,`}, // Synapse
		} {
			body, want := wrap(c.kept+","+c.more+device), wrap(c.kept)
			if mode == "full" {
				want = body
			}
			f.notify(body)
			f.notify(body)
			phone.expect(want, want)
		}
	}
}

func TestMatrixRealBodiesInEveryMode(t *testing.T) {
	t.Parallel()
	files, err := os.ReadDir(capturedDir)
	must.Succeed(t, err)
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			body, err := os.ReadFile(filepath.Join(capturedDir, file.Name()))
			must.Succeed(t, err)
			var sent struct {
				Notification struct {
					EventID string `json:"event_id"`
					RoomID  string `json:"room_id"`
					Counts  json.RawMessage
				}
			}
			must.Succeed(t, json.Unmarshal(body, &sent))
			n := sent.Notification
			wake := fmt.Sprintf(`{"notification":{"counts":%s}}`, n.Counts)
			ids, full := wake, string(body)
			if n.EventID != "" {
				ids = fmt.Sprintf(`{"notification":{"event_id":%q,"room_id":%q,"counts":%s}}`, n.EventID, n.RoomID, n.Counts)
			}
			if len(full) > 4096 {
				full = ids
			}
			for mode, want := range map[string]string{"ids": ids, "wake": wake, "full": full} {
				f := newFixture(t, "matrix-payload="+mode, "base-url=https://127.0.0.1:18443", "cache-file=")
				f.notify(string(body))
				f.expectStored("upFullFormat01,upEventIdOnly1", "none", want)
			}
		})
	}
}

func TestMatrixNamesWhatItDoesNotRecognise(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.post("/_matrix/push/v2/notify", "{}").expect(40401)
	f.do(http.MethodPut, notifyPath, nil).expect(40590)
	for _, got := range []reply{f.get("/_matrix/push/v1/other"), f.do(http.MethodDelete, notifyPath, nil)} {
		if !strings.Contains(got.body, `"errcode":"M_UNRECOGNIZED"`) {
			t.Errorf("got %s", got.body)
		}
	}
}
