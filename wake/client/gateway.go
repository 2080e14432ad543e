// Package client talks to a wake gateway, and binds its capabilities to the
// topics of a tacet broker.
//
// A device calls [Gateway.Register] once for each party that is to wake it, and
// hands that party the capability: a broker gets its own by [Broker.Bind].
// Whoever holds a capability can call [Gateway.Trigger] and [Gateway.Revoke].
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/wake/internal/hop"
)

type (
	// A Target is one app on one device. Its fields are Platform, Environment, Profile,
	// Token (the bytes that iOS gives, or FCM's text) and App (the bundle ID or package name).
	Target = komms.Target
	// A Platform is the provider that issued a token.
	Platform = komms.Platform
	// An Environment tells a build from Xcode from one that was released.
	Environment = komms.Environment
	// A Profile says whether a wake shows on the phone.
	Profile = komms.Profile
	// A Capability is 748 opaque bytes. fmt and slog hide it; as text and in JSON it is base64.
	Capability = komms.Capability
	// A Grant is a Capability, and when it Expires.
	Grant = komms.Grant
	// A Pin is the SHA-256 of a gateway's certificate.
	Pin = komms.Pin
	// An ObliviousKey is a gateway's public key for Oblivious HTTP.
	ObliviousKey = ohttp.Config
	// A StatusError is an answer with an unexpected HTTP status.
	StatusError = hop.StatusError
)

// The platforms, environments and profiles of a Target.
const (
	APNs = komms.APNs
	FCM  = komms.FCM

	Development = komms.Development // a build that Xcode installed
	Production  = komms.Production

	Background = komms.Background
	Visible    = komms.Visible // with the app's fixed alert
)

// ErrRefused means that a gateway issued no capability. It never says why.
var ErrRefused = komms.ErrRefused

// ParsePin reads what "tacet wake info" prints as the pin.
func ParsePin(text string) (Pin, error) { return komms.ParsePin(text) }

// ParseObliviousKey reads what "tacet wake info" prints as the ohttp-key.
func ParseObliviousKey(text string) (ObliviousKey, error) { return ohttp.ParseConfig(text) }

// A Gateway says how to reach one. Each call makes one try, of 10 seconds at
// most, on a new connection.
type Gateway struct {
	Origin string // https://host[:port]
	Pin    Pin    // not needed with a relay

	// With a Relay, which is the URL of an Oblivious HTTP relay, every call is sealed
	// for the Key and the gateway is never contacted.
	Relay string
	Key   ObliviousKey
	Roots *x509.CertPool // for the relay's certificate; nil for the system's

	// Dial, if set, makes the connections: through Tor, for example.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Register trades a device's token for a new capability.
func (g *Gateway) Register(ctx context.Context, t Target) (Grant, error) {
	body, err := komms.Registration{Target: t, Nonce: newNonce()}.Encode()
	if err != nil {
		return Grant{}, err
	}
	answer, err := g.call(ctx, komms.RegisterPath, body, http.StatusOK)
	if err != nil {
		return Grant{}, err
	}
	grant, err := komms.DecodeGrant(answer)
	if err == nil && !komms.Live(grant.Expires, time.Now()) {
		return Grant{}, errors.New("the capability does not expire within the next 30 days; check this machine's clock and the gateway's")
	}
	return grant, err
}

// Trigger asks for the device to be woken. Success says only that the gateway
// has heard: it answers the same for a capability that it does not honour.
func (g *Gateway) Trigger(ctx context.Context, c Capability) error {
	return g.use(ctx, komms.TriggerPath, c)
}

// Revoke ends a capability for good.
func (g *Gateway) Revoke(ctx context.Context, c Capability) error {
	return g.use(ctx, komms.RevokePath, c)
}

func (g *Gateway) use(ctx context.Context, path string, c Capability) error {
	use := komms.Use{Capability: c, Nonce: newNonce()}
	answer, err := g.call(ctx, path, use.Encode(), http.StatusAccepted)
	if err == nil && !bytes.Equal(answer, komms.Accepted()) {
		return komms.ErrMalformed
	}
	return err
}

func (g *Gateway) call(ctx context.Context, path string, body []byte, status int) ([]byte, error) {
	at, err := origin.Parse(g.Origin)
	if err != nil {
		return nil, fmt.Errorf("the gateway's origin: %w", err)
	}
	content := ohttp.Content{Type: komms.MediaType, Body: body}
	var response ohttp.Response
	switch scheme, authority, _ := strings.Cut(at.String(), "://"); {
	case g.Relay != "":
		response, err = g.relay(ctx, ohttp.Request{Method: http.MethodPost, Scheme: scheme, Authority: authority, Path: path, Content: content})
	case g.Pin == Pin{}:
		err = errors.New("a gateway needs its pin, or a relay")
	default:
		response, err = hop.Route{Dial: g.Dial, Pin: g.Pin}.Post(ctx, at.String()+path, content)
	}
	if err == nil && response.Status != status {
		err = StatusError(response.Status)
	}
	return response.Body, err
}

func (g *Gateway) relay(ctx context.Context, request ohttp.Request) (ohttp.Response, error) {
	sealed, exchange, err := ohttp.Seal(g.Key, request)
	if err != nil {
		return ohttp.Response{}, err
	}
	if sealed, err = (hop.Route{Dial: g.Dial, Roots: g.Roots}).Forward(ctx, g.Relay, sealed); err != nil {
		return ohttp.Response{}, err
	}
	return exchange.Open(sealed)
}

func newNonce() (n komms.Nonce) {
	rand.Read(n[:])
	return n
}
