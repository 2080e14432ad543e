package server

import (
	"net/http"
	"strings"
	"testing"
)

func TestInboxIsAtWebRoot(t *testing.T) {
	t.Parallel()
	files := []string{"/news", "/settings", "/sw.js", "/manifest.webmanifest", "/static/inbox/main.js", "/static/shared/base.css", "/v1/emoji"}
	for root, want := range map[string][2]int{"/": {200, 200}, "/app": {40401, 200}, "/my/inbox": {40401, 200}, "disable": {40401, 40401}} {
		f := newFixture(t, "web-root="+root)
		equal(t, root+": /", f.get("/").code(), want[0])
		for _, path := range files {
			equal(t, root+": "+path, f.get(path).code(), want[1])
		}
		f.get("/static/inbox/absent.js").expect(40401)
		f.get("/news?up=1").expectJSON(`{"unifiedpush":{"version":1}}`)
		if root != "disable" {
			f.get(root).expect(200)
			equal(t, root+": the manifest starts there", strings.Contains(f.get("/manifest.webmanifest").body, `"start_url": "`+root+`"`), true)
		}
	}
}

func TestInboxIsPrivateWhereReadingIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "private-networks=10.8.0.0/24")
	for _, path := range []string{"/", "/news", "/sw.js", "/static/inbox/main.js", "/v1/emoji", "/v1/config"} {
		f.get(path).expect(40390)
	}
	f.post("/v1/webpush", "{}").expect(40390)
}

func TestInboxHasAStrictPolicy(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	page := f.get("/news").expect(200).header
	policy := page.Get("Content-Security-Policy")
	for _, directive := range []string{"default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"} {
		equal(t, directive, strings.Contains(policy, directive), true)
	}
	equal(t, "names another host, or is unsafe", strings.ContainsAny(policy, ":*") || strings.Contains(policy, "unsafe"), false)
	equal(t, "referrer", page.Get("Referrer-Policy"), "no-referrer")
	equal(t, "the frame is sandboxed", strings.HasPrefix(f.get("/static/inbox/remote.html").header.Get("Content-Security-Policy"), "sandbox allow-scripts;"), true)
	f.with("If-None-Match: " + page.Get("Etag")).get("/").expect(http.StatusNotModified)
}
