package standin

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

type fixture struct {
	*Cloud
	t         *testing.T
	transport *http.Transport
}

func start(t *testing.T, options ...Option) fixture {
	cloud := must.Get(Start(t.TempDir(), options...))
	t.Cleanup(cloud.Close)
	return fixture{cloud, t, &http.Transport{TLSClientConfig: &tls.Config{RootCAs: cloud.Roots}, ForceAttemptHTTP2: true}}
}

// A call is a request that a test can spoil.
type call struct {
	method, url, body string
	header            http.Header
}

// do returns the status, Retry-After and the body on one line, or the error.
func (f fixture) do(ctx context.Context, c call) string {
	request := must.Get(http.NewRequestWithContext(ctx, c.method, c.url, strings.NewReader(c.body)))
	request.Header = c.header
	response, err := f.transport.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return fmt.Sprintf("%d %s %s", response.StatusCode, response.Header.Get("Retry-After"), must.Get(io.ReadAll(response.Body)))
}

func (f fixture) expect(name string, c call, parts ...string) string {
	f.t.Helper()
	got := f.do(f.t.Context(), c)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			f.t.Errorf("%s: got %q, want %q in it", name, got, part)
		}
	}
	return got
}

// signJWT first puts each change into the header or else the claims.
func signJWT(header, claims, changes object, sign func(digest []byte) []byte) string {
	maps.Copy(claims, changes)
	for name := range header {
		if value, changed := changes[name]; changed {
			header[name] = value
		}
	}
	encode := base64.RawURLEncoding.EncodeToString
	text := encode(must.Get(json.Marshal(header))) + "." + encode(must.Get(json.Marshal(claims)))
	digest := sha256.Sum256([]byte(text))
	return text + "." + encode(sign(digest[:]))
}

func TestRecorderKeepsTheNewestInOrder(t *testing.T) {
	var r recorder
	for i := range maxRecorded + 2 {
		r.record(fmt.Sprint(i), nil, nil, Reply{})
	}
	got := must.Get(r.Await(t.Context(), maxRecorded+2))
	if len(got) != maxRecorded || got[0].Target != "2" || got[maxRecorded-1].Target != fmt.Sprint(maxRecorded+1) {
		t.Errorf("got %d requests from %s", len(got), got[0].Target)
	}
}
