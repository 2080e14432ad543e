package e2e

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/standin"
)

// startCloud starts the stand-ins for Apple and Google, and makes an installation trust them.
func (in *installation) startCloud() *standin.Cloud {
	in.t.Helper()
	cloud, err := standin.Start(in.t.TempDir())
	must.Succeed(in.t, err)
	in.t.Cleanup(cloud.Close)
	in.setenv("SSL_CERT_FILE=" + cloud.CAFile)
	return cloud
}

func (in *installation) setPushApps(apps ...string) {
	in.setenv("TACET_PUSH_APPS=[" + strings.Join(apps, ", ") + "]")
}

// awaitRequests waits until a stand-in, whose Await it is given, has had n requests.
func awaitRequests(t *testing.T, await func(context.Context, int) ([]standin.Request, error), n int) []standin.Request {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	requests, err := await(ctx, n)
	must.Succeed(t, err)
	return requests
}

// wakes returns one series of tacet_wakes_total. It needs enable-metrics.
func (in *installation) wakes(platform, class string) int {
	in.t.Helper()
	series := regexp.MustCompile(fmt.Sprintf(`tacet_wakes_total\{class=%q,platform=%q\} (\d+)`, class, platform))
	n, err := strconv.Atoi(string(append(series.FindSubmatch(in.request(http.MethodGet, "/metrics", "")), nil, nil)[1]))
	must.Succeed(in.t, err)
	return n
}

// notify posts a full-format notification in which all that varies holds the word, and returns the answer.
func (in *installation) notify(app, pushKey, word string) string {
	in.t.Helper()
	return string(in.request(http.MethodPost, "/_matrix/push/v1/notify", strings.ReplaceAll(fmt.Sprintf(`{"notification":{
		"event_id":"$WORD","room_id":"!WORD:example.org","type":"m.room.message","sender":"@WORD:example.org","room_name":"WORD","prio":"WORD",
		"content":{"body":"WORD"},"counts":{"unread":%d},"devices":[{"app_id":%q,"pushkey":%q,"pushkey_ts":1700000000,"tweaks":{"sound":"WORD"},
		"data":{"default_payload":{"aps":{"alert":"WORD"},"WORD":1,"cs":"5b6f-0c","pusher_notification_client_identifier":"account"}}}]}}`, len(word), app, pushKey), "WORD", word)))
}

func TestUpstreamSendsTheSameBytesForAnyMessage(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	cloud := in.startCloud()
	const (
		text   = `{"title":"New activity","body":"You have a new notification"}`
		client = `"pusher_notification_client_identifier":"account"`
		ids    = `"room_id":"!WORD:example.org","event_id":"$WORD",`
	)
	apps := []struct{ settings, headers, apns, fcm string }{
		{"window: 1ms", "alert 10", `{"aps":{"alert":` + text + `,"sound":"default","mutable-content":1},` + client + `}`, `"data":{"wake":"1",` + client + `,"cs":"5b6f-0c"},"android":{"priority":"high"}`},
		{"window: 0, profile: background", "background 5", `{"aps":{"content-available":1},` + client + `}`, `"data":{"wake":"1",` + client + `,"cs":"5b6f-0c"},"android":{"priority":"normal"}`},
		{"window: 5m, profile: alert, title: '', body: Ping, matrix-ids: yes", "alert 10", `{"aps":{"alert":{"body":"Ping"},"sound":"default"},` + ids + client + `}`,
			`"data":{"wake":"1",` + ids + client + `,"cs":"5b6f-0c"},"notification":{"body":"Ping"},"android":{"priority":"high"}`},
	}
	var entries []string
	for i, app := range apps {
		entries = append(entries, cloud.PushApp("app"+strconv.Itoa(i), app.settings))
	}
	in.setPushApps(entries...)
	in.start()

	iPhone, android, sent := cloud.APNs.NewDevice(), cloud.FCM.NewDevice(), 0
	for i, app := range apps {
		var headers []string
		for _, word := range []string{"short", "somewhat-longer"} {
			in.notify("app"+strconv.Itoa(i), base64.StdEncoding.EncodeToString(iPhone), word)
			in.notify("app"+strconv.Itoa(i), android, word)
			sent++
			apple, google := awaitRequests(t, cloud.APNs.Await, sent)[sent-1], awaitRequests(t, cloud.FCM.Await, sent)[sent-1]
			got := fmt.Sprint(apple.Status, " ", apple.Header.Get("apns-push-type"), " ", apple.Header.Get("apns-priority"), " ", string(apple.Body), " ", google.Status, " ", string(google.Body))
			if want := strings.ReplaceAll(fmt.Sprintf(`200 %s %s 200 {"message":{"token":%q,%s}}`, app.headers, app.apns, android, app.fcm), "WORD", word); got != want {
				t.Errorf("with %s\n got %s\nwant %s", app.settings, got, want)
			}
			if strings.Contains(app.settings, "matrix-ids") {
				apple.Header.Del("Content-Length")
				google.Header.Del("Content-Length")
			}
			headers = append(headers, fmt.Sprint(apple.Header, google.Header))
		}
		if headers[0] != headers[1] || strings.Contains(headers[0], "User-Agent") {
			t.Errorf("the headers differ, or name the sender: %q", headers)
		}
	}
	in.expectDoctor(0, "ok upstream APNs for app0", "ok upstream FCM for app2")
}

func TestUpstreamMatrixWakes(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	cloud := in.startCloud()
	in.setPushApps(cloud.PushApp("chat", "window: 5m"), fmt.Sprintf("{id: android, fcm: {key-file: %s, url: %q}}", cloud.FCM.KeyFile, cloud.FCM.URL))
	in.start("--enable-metrics")
	iPhone := hex.EncodeToString(cloud.APNs.NewDevice())

	in.request(http.MethodPost, "/_matrix/push/v1/notify", fmt.Sprintf(`{"notification":{"counts":{"unread":0},"devices":[{"app_id":"chat","pushkey":%q}]}}`, iPhone))
	if answer := in.notify("android", iPhone, "misrouted"); answer != `{"rejected":[]}`+"\n" {
		t.Errorf("a wrong setting got the answer %s", answer)
	}
	in.awaitLog("no device token of the provider")
	phone := in.connectPhone(account{}, "upAbcdefghijkl", "")
	in.notify("android", in.endpoint("upAbcdefghijkl"), "UnifiedPush")
	phone.receive()

	in.notify("chat", iPhone, "first")
	awaitRequests(t, cloud.APNs.Await, 1)
	for i := range 10 {
		in.notify("chat", iPhone, "burst"+strconv.Itoa(i))
	}
	in.server.await("the burst to become one", func() bool { return in.wakes("apns", "coalesced") == 9 })
	if in.stop(); cloud.APNs.Count() != 2 || cloud.FCM.Count() != 0 {
		t.Errorf("APNs got %d requests and FCM %d, want a wake and a trailing one for APNs", cloud.APNs.Count(), cloud.FCM.Count())
	}

	must.Succeed(t, os.WriteFile(cloud.APNs.KeyFile, []byte("not a key"), 0o600))
	in.expectDoctor(1, "fault upstream push-apps: chat: the key-file for apns: it is not a P-256 key")
	if check := launch(t, in.tacet("check")); check.wait() == 0 {
		t.Error("tacet check passed a broken key")
	}
}

func TestUpstreamFirebaseGetsOnlyPollRequests(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	cloud := in.startCloud()
	in.start("--firebase-key-file="+cloud.FCM.KeyFile, "--firebase-url="+cloud.FCM.URL)
	in.post("/alerts", "text", "Firebase: no")
	in.post("/", `{"topic":"alerts","firebase":"no"}`)
	in.push("alerts", "text")
	own, relayed := in.post("/alerts", "text", "Title: title", "Priority: 1", "Tags: tag"), in.post("/alerts", "", "Poll-ID: abcdefghijkl")
	for i, request := range awaitRequests(t, cloud.FCM.Await, 2) {
		fields := fmt.Sprintf(`"id":%q,"time":"","event":"poll_request","topic":"alerts","message":"New message","poll_id":%q`, []string{own, relayed}[i], []string{own, "abcdefghijkl"}[i])
		want := `{"message":{"topic":"alerts","data":{` + fields + `},"android":{"priority":"high"},"apns":{"headers":{"apns-push-type":"alert","apns-priority":"10"},` +
			`"payload":{"aps":{"alert":{"body":"New message"},"mutable-content":1},` + fields + `}}}}`
		if got := regexp.MustCompile(`"time":"\d+"`).ReplaceAllString(string(request.Body), `"time":""`); got != want || request.Status != http.StatusOK {
			t.Errorf("status %d\n got %s\nwant %s", request.Status, got, want)
		}
	}
}

// An outcomeRow is a provider's answer, and the class in which tacet must count it.
type outcomeRow struct {
	standin.Reply
	platform, class, token, pushKey string
}

func outcomeRows() (rows []*outcomeRow) {
	add := func(platform, class string, status int, reasons string) {
		for reason := range strings.SplitSeq(reasons, " ") {
			rows = append(rows, &outcomeRow{Reply: standin.Reply{Status: status, Reason: reason}, platform: platform, class: class})
		}
	}
	odd := func(platform, class string, reply standin.Reply) {
		rows = append(rows, &outcomeRow{Reply: reply, platform: platform, class: class})
	}
	add("apns", "suspect", 400, "BadDeviceToken DeviceTokenNotForTopic")
	add("apns", "config", 400, "BadTopic MissingTopic TopicDisallowed")
	add("apns", "bug", 400, "BadCollapseId BadExpirationDate BadMessageId BadPriority DuplicateHeaders InvalidPushType MissingDeviceToken PayloadEmpty SomethingNew")
	add("apns", "config", 403, "InvalidProviderToken MissingProviderToken BadCertificate BadCertificateEnvironment BadEnvironmentKeyIdInToken Forbidden")
	add("apns", "bug", 404, "BadPath")
	add("apns", "bug", 405, "MethodNotAllowed")
	add("apns", "bug", 413, "PayloadTooLarge")
	add("apns", "dead", 410, "Unregistered ExpiredToken")
	odd("apns", "dead", standin.Reply{Status: 410, Raw: "gone"})
	add("apns", "reauth", 403, "ExpiredProviderToken")
	add("apns", "later", 400, "IdleTimeout")
	add("apns", "later", 403, "UnrelatedKeyIdInToken")
	add("apns", "later", 500, "InternalServerError")
	add("apns", "later", 503, "ServiceUnavailable")
	odd("apns", "later", standin.Reply{Status: 503, Reason: "Shutdown", GoAway: true})
	odd("apns", "later", standin.Reply{Status: 502, Raw: "<html>"})
	odd("apns", "later", standin.Reply{Reset: true})
	add("apns", "later", 429, "TooManyRequests TooManyProviderTokenUpdates")

	add("fcm", "suspect", 400, "INVALID_ARGUMENT")
	odd("fcm", "bug", standin.Reply{Status: 400, Reason: "INVALID_ARGUMENT", BlameField: "message.android.ttl"})
	add("fcm", "reauth", 401, "")
	add("fcm", "config", 401, "THIRD_PARTY_AUTH_ERROR")
	add("fcm", "config", 403, "SENDER_ID_MISMATCH")
	add("fcm", "config", 403, "")
	add("fcm", "config", 404, "")
	add("fcm", "dead", 404, "UNREGISTERED")
	odd("fcm", "later", standin.Reply{Status: 429, Reason: "QUOTA_EXCEEDED", RetryAfter: "1"})
	odd("fcm", "later", standin.Reply{Status: 500, Reason: "INTERNAL", RetryAfter: "2"})
	odd("fcm", "later", standin.Reply{Status: 503, Reason: "UNAVAILABLE", RetryAfter: time.Now().Add(4 * time.Second).UTC().Format(http.TimeFormat)})
	odd("fcm", "later", standin.Reply{Status: 502, Raw: "<html>", RetryAfter: "1"})
	return rows
}

func TestUpstreamOutcomeTables(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	cloud := in.startCloud()
	in.setPushApps(cloud.PushApp("chat", "window: 0"))
	in.start("--enable-metrics", "--trace", "--cache-file=cache.db")
	rows := outcomeRows()
	for _, row := range rows {
		if row.platform == "apns" {
			token := cloud.APNs.NewDevice()
			cloud.APNs.Script(token, row.Reply)
			row.token, row.pushKey = hex.EncodeToString(token), base64.StdEncoding.EncodeToString(token)
		} else {
			row.token = cloud.FCM.NewDevice()
			cloud.FCM.Script(row.token, row.Reply)
			row.pushKey = row.token
		}
		before := in.wakes(row.platform, row.class)
		in.notify("chat", row.pushKey, "first")
		in.server.await(fmt.Sprintf("%+v to be counted", *row), func() bool { return in.wakes(row.platform, row.class) == before+1 })
	}

	// A second notification shows what became of each token. The requests are the
	// refused one, its retry if it has one, and the second wake unless that is kept back.
	requests := func(row *outcomeRow) (got, want int) {
		all := slices.Concat(cloud.APNs.Requests(), cloud.FCM.Requests())
		got = len(slices.DeleteFunc(all, func(r standin.Request) bool { return r.Target != row.token }))
		if row.Reason == "QUOTA_EXCEEDED" { // for a minute
			return got, 1
		}
		return got, map[string]int{"dead": 1, "suspect": 1, "config": 2, "bug": 2, "reauth": 3, "later": 3}[row.class]
	}
	for _, row := range rows {
		if answer := in.notify("chat", row.pushKey, "second"); strings.Contains(answer, row.pushKey) != (row.class == "dead") {
			t.Errorf("after %+v the homeserver was told %s", *row, answer)
		}
	}
	for _, row := range rows {
		in.server.await(fmt.Sprintf("the wakes after %+v", *row), func() bool { got, want := requests(row); return got >= want })
	}
	in.stop()
	left := in.server.output() + outputOf(t, in.command("sh", "-c", "cat cache.db*"))
	for _, row := range rows {
		if got, want := requests(row); got != want || len(findMarkers(left, row.token, row.pushKey)) > 0 {
			t.Errorf("after %+v there were %d requests, want %d; the log and the database hold %q", *row, got, want, findMarkers(left, row.token, row.pushKey))
		}
	}
}
