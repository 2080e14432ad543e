package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tacet-push/tacet/internal/must"
)

// savedForms are what editors, mail programs and web pages make of a text.
var savedForms = map[string]func(string) string{
	"a byte-order mark and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s+"\n", "\n", "\r\n") },
	"bare CR":                    func(s string) string { return strings.ReplaceAll(s+"\n", "\n", "\r") },
	"tabs and blank lines":       func(s string) string { return "\n\t" + strings.ReplaceAll(s, "\n", " \n\t") + "\n\n" },
	"no last newline":            strings.TrimSpace,
	"UTF-16": func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s + "\r\n")
		return s
	},
}

func TestSavedKeyFilesMeanTheSame(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	in.enableHTTPS()
	cloud := in.startCloud()
	in.setPushApps(cloud.PushApp("chat"))
	in.setenv("TACET_WAKE_LISTEN="+freeAddress(t), "TACET_WAKE_DIR=wake",
		"TACET_MARMOT_KEYS=[{app: chat, key-file: chat.key}]", "TACET_MARMOT_RELAYS=ws://"+freeAddress(t))
	in.run("marmot", "keygen", "chat.key")
	in.start()
	in.stop()
	identity := func() string {
		return outputOf(t, in.tacet("wake", "info")) + outputOf(t, in.tacet("marmot", "info"))
	}
	want, clean := identity(), make(map[string]string)
	for _, path := range []string{
		cloud.APNs.KeyFile, cloud.FCM.KeyFile, in.certificate.Cert, in.certificate.Key, in.path("tacet.key"), in.path("chat.key"),
		in.path("wake/wake-keyring"), in.path("wake/wake-tls.pem"), in.path("wake/wake-ohttp.key"),
	} {
		content, err := os.ReadFile(path)
		must.Succeed(t, err)
		clean[path] = string(content)
	}

	iPhone, android, sent := base64.StdEncoding.EncodeToString(cloud.APNs.NewDevice()), cloud.FCM.NewDevice(), 0
	for form, save := range savedForms {
		t.Log("with", form)
		for path, content := range clean {
			must.Succeed(t, os.WriteFile(path, []byte(save(content)), 0o600))
		}
		in.start() // opens the sealed databases, and answers over TLS
		in.notify("chat", iPhone, "word")
		in.notify("chat", android, "word")
		sent++
		apple, google := awaitRequests(t, cloud.APNs.Await, sent)[sent-1], awaitRequests(t, cloud.FCM.Await, sent)[sent-1]
		if got := identity(); got != want || apple.Status != http.StatusOK || google.Status != http.StatusOK {
			t.Errorf("Apple said %d and Google %d; the keys are\n%s\nwant\n%s", apple.Status, google.Status, got, want)
		}
		in.stop()
	}

	must.Succeed(t, os.WriteFile(cloud.FCM.KeyFile, []byte("{\n“project_id”: “chat”}"), 0o600))
	in.expectRefusal("line 2: this is not JSON; look for a curly", "check")
}

func TestSavedJSONMeansTheSameOrNamesItsLine(t *testing.T) {
	t.Parallel()
	const endpoint = "upAbcdefghijkl"
	gateway, console := startWakeGateway(t, "window: 0"), freeAddress(t)
	in := newAppliance(t)
	service := in.startPushService()
	const token = "tk_abcdefghijklmnopqrstuvwxyz012"
	in.setenv("NTFY_WEB_ROOT=/", "TACET_ADMIN_LISTEN="+console, "TACET_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1",
		fmt.Sprintf("TACET_WAKE_GATEWAYS=[{origin: %q, pin: %q}]", gateway.Origin, gateway.pin),
		"TACET_AUTH_USERS=root:"+passwordHash(t, pushUser)+":admin", "TACET_AUTH_TOKENS=root:"+token)
	in.start()
	capability := capabilityText(gateway.register(gateway.iPhone()))
	browser := fmt.Sprintf(`"endpoint":"%s/a","auth":"BTBZMqHH6r4Tts7J_aSIgg","p256dh":%q`, service.url, vapidPublicKey)

	// Each body has one member on its second line, and gives an answer that holds want.
	for _, route := range []struct{ request, before, member, after, want string }{
		{"POST /", `{"topic":"news",`, `"message":"Grüße"`, `}`, `"message":"Grüße"`},
		{"POST /news?template=yes&message={{.text}}", `{`, `"text":"Grüße"`, `}`, `"message":"Grüße"`},
		{"POST /_matrix/push/v1/notify", `{"notification":{"devices":[{`, `"pushkey":"` + in.baseURL + `/a/b"`, `}]}}`, `"rejected":["http`},
		{"POST /_matrix/push/v1/notify", `{"notification":{`, `"devices":[{"pushkey":"` + in.baseURL + `/a/b"}]`, `}}`, `"rejected":["http`},
		{"POST /_matrix/push/v1/notify", `{`, `"notification":{"devices":[{"pushkey":"` + in.baseURL + `/a/b"}]}`, `}`, `"rejected":["http`},
		{"POST /v1/wake", `{"topic":"news","device":"phone","capability":"` + capability + `",`, `"gateway":"` + gateway.Origin + `/"`, `}`, "success"},
		{"DELETE /v1/wake", `{"topic":"news",`, `"device":"phone"`, `}`, "success"},
		{"POST /v1/webpush", `{` + browser + `,`, `"topics":["other"]`, `}`, "success"},
		{"POST /v1/account/token", `{`, `"label":"Grüße"`, `}`, `"label":"Grüße"`},
		{"PATCH /v1/account/settings", `{"notification":{`, `"min_priority":3`, `}}`, "success"},
		{"PUT /v1/users/access", `{"username":"*","topic":"news",`, `"permission":"read-only"`, `}`, "success"},
		{"POST http://" + console + "/v1/admin/list-users", `{`, `"unused":true`, `}`, `"root"`},
	} {
		method, target, _ := strings.Cut(route.request, " ")
		if strings.HasPrefix(target, "/") {
			target = in.baseURL + target
		}
		expect := func(form, body string, status int, want string) {
			t.Helper()
			got, err := in.client.do(method, target, http.Header{"Authorization": {"Bearer " + token}}, strings.NewReader(body))
			must.Succeed(t, err)
			if got.status != status || !strings.Contains(string(got.body), want) {
				t.Errorf("%s with %s: status %d and %s, want %d and %s", route.request, form, got.status, got.body, status, want)
			}
		}
		around := func(member string) string { return route.before + "\n" + member + route.after }
		for form, save := range savedForms {
			expect(form, save(around(route.member)), http.StatusOK, route.want)
		}
		expect("curly quotes", around(strings.Replace(route.member, `"`, "“", 1)), http.StatusBadRequest, "line 2: this is not JSON; look for a curly")
		expect("a stray comma", around(route.member+","), http.StatusBadRequest, "line 2: this is not JSON")
		twice := around(route.member + ",\n" + route.member)
		if strings.Contains(target, "/_matrix/") {
			expect("a repeated key", twice, http.StatusBadRequest, "line 3: ")
			expect("a repeated key", twice, http.StatusBadRequest, "is given twice")
		} else {
			expect("a repeated key", twice, http.StatusOK, route.want)
		}
		expect("a repeated key that is not used", around(`"spare":1,"spare":2,`+route.member), http.StatusOK, route.want)
	}

	// A sender chooses an event's content, and must not be able to stall a pusher with it.
	in.request(http.MethodPost, "/_matrix/push/v1/notify", `{"notification":{"content":{"a":1,"a":2},"devices":[{"pushkey":"`+in.endpoint(endpoint)+`"}]}}`, "Authorization: Bearer "+token)

	in.setenv("TACET_SERVER="+in.baseURL, "TACET_TOKEN="+token, "TACET_GATEWAY="+gateway.Origin)
	bind := in.tacet("wake", "bind", "--device=phone", in.endpoint(endpoint), "-")
	bind.Stdin = strings.NewReader(savedForms["UTF-16"](capability))
	outputOf(t, bind)
	in.post("/"+endpoint+"?up=1", "hello", "Authorization: Bearer "+token)
	awaitRequests(t, gateway.cloud.APNs.Await, 1)
}
