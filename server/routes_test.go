package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/released"
	"github.com/tacet-push/tacet/server/admin"
)

func TestDiscoveryAndHealthAlwaysAnswer(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "base-url=", "visitor-request-limit-burst=1", "visitor-request-limit-replenish=1h")
	f.get("/news/auth").expect(40301)
	f.get("/news/auth").expect(42901)
	for _, c := range []client{f.client, f.bearing("wrong"), f.with("Authorization: " + basic("alice", "wrong"))} {
		c.get(notifyPath).expectJSON(`{"unifiedpush":{"gateway":"matrix"}}`)
		c.get("/upPhone?up=1").expectJSON(`{"unifiedpush":{"version":1}}`)
		c.get("/v1/health").expectJSON(`{"healthy":true}`)
	}
	f.post(notifyPath, notification("$e", endpoint("upPhone"))).expect(50003)
}

func TestBadRequestsGetNtfysCodes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "disallowed-topics=secret", "enable-metrics=false", "web-root=disable")
	f.publish("news", "no route lists this topic")
	for request, code := range map[string]int{
		"GET /": 40401, "GET /news": 40401, "GET /v1/topics": 40401, "GET /metrics": 40401,
		"GET /*/json": 40401, "GET /news,/json": 40401, "GET /news/xml": 40401,
		"PATCH /news": 40401, "POST /a,b": 40401, "POST /a%00b": 40401, "POST /gr%C3%BC": 40401,
		"POST /" + strings.Repeat("a", 65): 40401,

		"POST /docs": 40010, "POST /secret": 40010, "GET /news,secret/json": 40010,
		"GET /news/json?since=1d": 40008, "GET /news/json?since=yesterday": 40008,
		"GET /news/ws": 40016,
	} {
		method, path, _ := strings.Cut(request, " ")
		got := f.do(method, path, nil)
		equal(t, request, got.code(), code)
		equal(t, request+": CORS", got.header.Get("Access-Control-Allow-Origin"), "*")
	}
	equal(t, "an error", f.get("/").body, `{"code":40401,"http":404,"error":"page not found"}`+"\n")
}

func TestMonitorsAndTrailingSlashesAreServed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, request := range []string{
		"HEAD /v1/health", "HEAD /v1/ready", "HEAD " + notifyPath, "GET /v1/health/",
		"POST /news/?tags=a&m=one", "PUT /news/job/?m=two", "GET /news/publish/?m=three", "GET /news/json/?poll=1",
	} {
		method, path, _ := strings.Cut(request, " ")
		equal(t, request, f.do(method, path, nil).code(), http.StatusOK)
	}
	f.expectStored("news", "all", "one", "two", "three")
}

func TestPreflightNeedsNoLogin(t *testing.T) {
	t.Parallel()
	header := newAppliance(t).bearing("wrong").do(http.MethodOptions, "/any/path", nil).expect(200).header
	equal(t, "methods", header.Get("Access-Control-Allow-Methods"), "GET, PUT, POST, PATCH, DELETE")
	equal(t, "headers", header.Get("Access-Control-Allow-Headers"), "*")
}

func TestDoubledSlashesRedirectWithinTheServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for path, want := range map[string]string{
		"//upPhone?up=1":   "/upPhone?up=1",
		"///example.org/x": "/example.org/x",
		"//%5Cexample.org": "/%5Cexample.org",
	} {
		equal(t, path, f.post(path, "x").expect(307).header.Get("Location"), want)
	}
}

func TestReleasedRoutesStay(t *testing.T) {
	t.Parallel()
	var lines []string
	for _, route := range newAppliance(t).server.routes {
		if strings.HasPrefix(route.Path, "/static/") || strings.Contains(route.Path, admin.ProbeTopic) || route.Path == "/v1/emoji" ||
			strings.HasPrefix(route.Path, "/v1/invite/") && route.Path != "/v1/invite/" {
			continue // for the pages and the doctor of the same version
		}
		for _, method := range route.Methods {
			lines = append(lines, route.Path+" "+method)
		}
	}
	released.Check(t, "routes", lines)
}
