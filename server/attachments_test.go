package server

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
)

func withUploads(t *testing.T, settings ...string) *fixture {
	return newFixture(t, append(settings, "attachment-cache-dir="+t.TempDir())...)
}

// upload returns the attachment, with only the path of its URL.
func (c client) upload(name, content string) broker.Attachment {
	c.t.Helper()
	var m broker.Content
	must.Succeed(c.t, json.Unmarshal([]byte(c.with("Filename: "+name).post("/files", content).expect(200).body), &m))
	m.Attachment.URL = strings.TrimPrefix(m.Attachment.URL, baseURL)
	return *m.Attachment
}

func TestDownloadByRange(t *testing.T) {
	t.Parallel()
	f := withUploads(t)
	content := strings.Repeat("0123456789", 20000)
	file := f.upload("grüße.txt", content)
	whole := f.get(file.URL).expect(200)
	equal(t, "whole", whole.body == content && file.Size == 200000, true)
	equal(t, "disposition", whole.header.Get("Content-Disposition"), "attachment; filename*=utf-8''gr%C3%BC%C3%9Fe.txt")
	equal(t, "across chunks", f.with("Range: bytes=65533-65540").get(file.URL).expect(206).body, "34567890")
	equal(t, "length", f.do(http.MethodHead, file.URL, nil).expect(200).header.Get("Content-Length"), "200000")
	f.with("Range: bytes=200000-").get(file.URL).expect(416)
	f.get("/file/" + f.poll("files", "")[0].ID + ".txt").expect(40401)
}

func TestUploadIsNeverServedAsAPage(t *testing.T) {
	t.Parallel()
	f := withUploads(t)
	for _, page := range []string{
		`<!DOCTYPE html><script>alert(1)</script>`,
		`<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`,
		`<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>`,
	} {
		header := f.get(f.upload("page.html", page).URL).expect(200).header
		equal(t, "type", header.Get("Content-Type"), "text/plain; charset=utf-8")
		equal(t, "policy", header.Get("Content-Security-Policy"), "sandbox; default-src 'none'")
		equal(t, "sniffing", header.Get("X-Content-Type-Options"), "nosniff")
	}
}

func TestUploadQuotas(t *testing.T) {
	t.Parallel()
	f := withUploads(t, "attachment-file-size-limit=10K", "visitor-attachment-total-size-limit=15K",
		"visitor-attachment-daily-bandwidth-limit=25K", "behind-proxy=true")
	kilobytes := func(n int) string { return strings.Repeat("x", n<<10) }
	f.post("/files", kilobytes(11)).expect(41301)
	f.from("192.0.2.1").do(http.MethodPut, "/files", io.MultiReader(strings.NewReader(kilobytes(11)))).expect(41301)
	f.with("Delay: 4h").post("/files", kilobytes(5)).expect(40015)

	ann := f.from("192.0.2.2")
	file := ann.upload("a", kilobytes(10))
	f.get(file.URL).expect(200)
	f.get(file.URL).expect(42905)
	f.with("Range: bytes=0-9").get(file.URL).expect(206)

	bob := f.from("192.0.2.3")
	bob.upload("a", kilobytes(10))
	bob.post("/files", kilobytes(6)).expect(41301)
	equal(t, "messages", len(f.poll("files", "")), 2)
}

func TestPollsDrawOnBandwidth(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "visitor-attachment-daily-bandwidth-limit=1K")
	f.publish("news", strings.Repeat("x", 2000))
	equal(t, "messages", len(f.poll("news", "")), 1)
	f.get("/news/json?poll=1").expect(42905)
}
