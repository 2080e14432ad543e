package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// Ports come from below the range that the kernel hands to outgoing connections,
// so that none is taken while its server is being restarted.
const firstPort, portCount = 20000, 12000

var portsTried atomic.Int64

// freeAddress returns a loopback host and port that no other test will be given.
func freeAddress(t *testing.T) string {
	t.Helper()
	offset := int64(os.Getpid()) * 251 // keeps simultaneous test runs apart
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+(offset+portsTried.Add(1))%portCount)
		if listener, err := net.Listen("tcp", address); err == nil {
			must.Succeed(t, listener.Close())
			return address
		}
	}
	t.Fatal("found no free port")
	return ""
}

// A client makes HTTP requests, each on a new connection, so that none is sent
// to a server that has since been restarted.
type client struct {
	http *http.Client
}

// A reply is a response that has been read to its end.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// newClient returns a client that trusts what config does, which may be nil.
func newClient(config *tls.Config) client {
	transport := &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}
	return client{&http.Client{Transport: transport, Timeout: patience}}
}

func (c client) do(method, url string, header http.Header, body io.Reader) (reply, error) {
	request, err := http.NewRequest(method, url, body)
	if err != nil {
		return reply{}, err
	}
	request.Header = header
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return reply{status: response.StatusCode, header: response.Header, body: content}, err
}

// answers reports whether a GET of url succeeds.
func (c client) answers(url string) bool {
	reply, err := c.do(http.MethodGet, url, http.Header{}, nil)
	return err == nil && reply.status == http.StatusOK
}
