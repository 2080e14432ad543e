package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever a client sends, the answer is a message or an error of the client's, in valid JSON.
func FuzzParameters(f *testing.F) {
	f.Add("/news", "title=a%zz;b&tags=,x,&p=high&delay=10m", "X-Actions", "view, Open, https://example.org; http, 'a,b', https://example.org", "text")
	f.Add("/news/sequence", "tpl=yes&m={{.a}}&md=1", "Title", "=?UTF-8?B?w6k=?= \xe9", `{"a":1}`)
	f.Add("/", "", "Content-Type", "application/json", `{"topic":"news","tags":["\u0000"],"priority":9,"actions":[{}]}`)
	f.Add("/upA", "up=1", "TTL", "99999999999999999999", "\xff\x00")
	f.Add("/news", "auth=%%%", "Authorization", "Basic !", "")
	f.Add("/news", "timezone=../x&at=3pm", "X-Forwarded-For", `for="[::1]:1";by=x, 1`, "")
	server := newFixture(f, "behind-proxy=true", "visitor-request-limit-replenish=0", "visitor-topic-creation-limit-burst=0", "cache-file=").server
	f.Fuzz(func(t *testing.T, path, query, name, value, body string) {
		request, answer := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
		request.URL.Path, request.URL.RawQuery = path, query
		request.Header.Set(name, value)
		server.ServeHTTP(answer, request)
		if answer.Code == http.StatusTemporaryRedirect { // to the path without its stray slashes
			return
		}
		if text := answer.Body.Bytes(); answer.Code >= 500 || !json.Valid(text) || !utf8.Valid(text) {
			t.Errorf("got %d %q", answer.Code, text)
		}
	})
}
