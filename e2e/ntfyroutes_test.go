package e2e

import (
	"strings"
	"testing"
)

func TestNtfyRoutes(t *testing.T) {
	d := newDuet(t, 183, "NTFY_DISALLOWED_TOPICS=secret")
	d.same("GET /v1/stats", "")
	for _, path := range []string{
		"/", "/news", "/news/auth", "/a,b/auth", "/news/publish", "/a,b", "/a,b/publish", "/news/ws", "/news/a/b/c", "/a.b", "/caf%C3%A9", "/%6Eews",
		"/" + strings.Repeat("t", 64), "/" + strings.Repeat("t", 65), "/docs", "/secret", "/secret/trigger", "/v1/unknown", "/metrics", "/file",
		"/v1/account/token", "/v1/webpush",
	} {
		for _, method := range []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"} {
			d.same(method+" "+path, "", "Origin: https://example.org")
		}
	}
	for _, topics := range []string{"news,", ",news", "a,,b", "a.b", strings.Repeat("t", 65)} {
		d.same("GET /"+topics+"/json?poll=1", "")
		d.same("GET /"+topics+"/auth", "")
	}
	for _, topics := range []string{"secret", "news,secret", "v1", "file"} {
		d.differs("40009", "40010", "GET /"+topics+"/json?poll=1", "")
		d.differs("status 200", "40010", "GET /"+topics+"/auth", "")
	}
	d.same("GET /v1/health", "")
	d.differs("status 404", "status 200", "HEAD /v1/health", "")
	d.differs("40401", "status 200", "POST /news/?tags=a", "")
	d.differs("40010", "40401", "POST /v1/tiers", "{}") // a route of later releases, which needs users
	d.differs("40401", "40010", "GET /docs/json?poll=1", "")
	d.differs(`"messages":16`, `"messages":0`, "GET /v1/stats", "")
	const gateway = "\n" + `{"unifiedpush":{"gateway":"matrix"}}`
	d.differs("json"+gateway, "Origin: *"+gateway, "GET /_matrix/push/v1/notify", "")
	d.differs("307 | Location: /news?t=a\n", "307 | Location: /news?t=a | Access-Control", "POST //news?t=a", "text")
	d.refused(40019, "POST /_matrix/push/v1/notify", "{}")
	d.differs("40401", "unifiedpush", "GET /news?up=1", "")
}

func TestNtfyMatrixGateway(t *testing.T) {
	d := newDuet(t, 7)
	const route = "POST /_matrix/push/v1/notify"
	notification := func(origin, text string) string {
		return `{"notification":{"event_id":"$e","content":{"body":"` + text + `"},"devices":[{"pushkey":"` + origin + `/upAbCdEfGhIjKl?up=1"}]}}`
	}
	for _, body := range []string{"", "text", `{"notification":{"devices":[]}}`} {
		d.refused(40019, route, body)
	}
	const accepted = "\n" + `{"rejected":[]}`
	d.differs("json"+accepted, "Origin: *"+accepted, route, notification("‹base›", "private"))
	d.differs("private", `{"notification":{"event_id":"$e"}}`, "GET /upAbCdEfGhIjKl/raw?poll=1", "")
	d.differs(`"rejected":["https://example.org`, `"rejected":[]`, route, notification("https://example.org", "text"))
	d.differs("41302", "status 200", route, notification("‹base›", strings.Repeat("a", 4096)))
}
