// Package hop makes the one kind of call that clients and relays make: a POST
// over TLS 1.3 on a connection of its own, which says nothing of its sender.
package hop

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
)

const (
	timeout   = 10 * time.Second
	maxHeader = 8 << 10
)

// A StatusError is an answer with an unexpected HTTP status.
type StatusError int

func (e StatusError) Error() string { return "the answer had status " + strconv.Itoa(int(e)) }

// A Route leads to one peer.
type Route struct {
	Dial  func(ctx context.Context, network, address string) (net.Conn, error) // nil to connect directly
	Pin   komms.Pin                                                            // if set, it alone decides about the certificate
	Roots *x509.CertPool                                                       // otherwise these do; nil for the system's
}

// Post follows no redirect, and reads one byte more than the largest valid answer at most.
func (r Route) Post(ctx context.Context, link string, content ohttp.Content) (ohttp.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, link, bytes.NewReader(content.Body))
	if err != nil || request.URL.Scheme != "https" {
		return ohttp.Response{}, errors.New("the address of a gateway or a relay is an https:// URL")
	}
	request.Header = http.Header{"Content-Type": {content.Type}, "User-Agent": {""}} // which leaves it out
	transport := &http.Transport{
		DialContext: r.Dial, TLSClientConfig: r.trust(), TLSHandshakeTimeout: timeout,
		DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeader,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return ohttp.Response{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, ohttp.Size+1))
	return ohttp.Response{Status: response.StatusCode, Content: ohttp.Content{Type: response.Header.Get("Content-Type"), Body: body}}, err
}

// Forward posts a sealed request, and returns the sealed response.
func (r Route) Forward(ctx context.Context, link string, sealed []byte) ([]byte, error) {
	response, err := r.Post(ctx, link, ohttp.Content{Type: ohttp.RequestType, Body: sealed})
	switch {
	case err != nil:
		return nil, err
	case response.Status != http.StatusOK:
		return nil, StatusError(response.Status)
	case response.Type != ohttp.ResponseType || len(response.Body) != ohttp.Size:
		return nil, errors.New("the answer is not an oblivious response of 4096 bytes")
	}
	return response.Body, nil
}

// trust keeps no sessions, which would link one call to the next.
func (r Route) trust() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS13, RootCAs: r.Roots}
	if r.Pin != (komms.Pin{}) {
		config.InsecureSkipVerify = true // the handshake still proves that the peer has the pinned certificate's key
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if komms.PinOf(state.PeerCertificates[0].Raw) != r.Pin {
				return &tls.CertificateVerificationError{Err: errors.New("it does not match the pin")}
			}
			return nil
		}
	}
	return config
}
