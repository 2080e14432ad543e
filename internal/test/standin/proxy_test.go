package standin

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

func TestProxy(t *testing.T) {
	f := start(t)
	f.transport.TLSClientConfig.ServerName = "localhost"
	proxy := must.Get(StartProxy())
	defer proxy.Close()
	port := must.Get(strconv.Atoi(must.Get(url.Parse(f.APNs.URL)).Port()))
	for i, test := range []struct{ host, user, want string }{
		{"127.0.0.1", "", "200 "},
		{"localhost", "ann", "200 "},
		{"push.test", "", "200 "},
		{"refused.invalid", "bob", "not allowed"},
	} {
		via := must.Get(url.Parse(proxy.URL))
		if test.user != "" {
			via.User = url.UserPassword(test.user, test.user)
		}
		f.transport = f.transport.Clone()
		f.transport.Proxy = http.ProxyURL(via)
		c := f.alert(f.APNs.NewDevice())
		c.url = strings.Replace(c.url, "127.0.0.1", test.host, 1)
		f.expect(test.host, c, test.want)
		if got, want := proxy.Connects()[i], (Connect{test.host, port, test.user, test.user}); got != want {
			t.Errorf("recorded %+v, want %+v", got, want)
		}
	}
}

func TestOnlyLoopbackIsAllowed(t *testing.T) {
	for host, want := range map[string]bool{"x.onion": true, "::1": true, "192.0.2.1": false, "0.0.0.0": false, "test": false} {
		if _, got := loopbackFor(host); got != want {
			t.Errorf("%s: allowed is %v", host, got)
		}
	}
}
