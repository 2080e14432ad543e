// Package komms has the fixed-size messages of Komms wake v1, and does no I/O.
// Integers are big-endian, and a decoder refuses any padding that is not zero.
package komms

import (
	"encoding/binary"
	"errors"
	"time"
)

// The HTTP side of the protocol.
const (
	MediaType    = "application/komms-wake-v1"
	RegisterPath = "/v1/wake/register"
	TriggerPath  = "/v1/wake/trigger"
	RevokePath   = "/v1/wake/revoke"
)

// The sizes of the bodies.
const (
	RegistrationSize = 768
	grantSize        = 1024
	useSize          = 1024
	acceptedSize     = 256
)

const (
	// LongestLife is the most that clients and gateways accept of a capability.
	LongestLife = 30 * 24 * time.Hour
	// IssuedLife leaves a day for the client's clock, by which it checks LongestLife.
	IssuedLife = 29 * 24 * time.Hour
)

const version = 1

var (
	// ErrMalformed means that bytes are not the message that they should be.
	ErrMalformed = errors.New("this is not a message of Komms wake v1")
	// ErrRefused means that a gateway issued no capability. It never says why.
	ErrRefused = errors.New("the gateway refused: it does not serve this app, environment and profile, the token is malformed, or this address has registered too often")
)

// A Nonce is random, and not all zero.
type Nonce [16]byte

// Live reports whether a capability with this expiry may be used now.
func Live(expires, now time.Time) bool {
	return expires.After(now) && expires.Sub(now) <= LongestLife
}

// A Registration asks for a capability.
type Registration struct {
	Target
	Nonce Nonce
}

// Encode returns the body of the request.
func (r Registration) Encode() ([]byte, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	return padded(append(r.appendRoute(r.appendKind(nil)), r.Nonce[:]...), RegistrationSize), nil
}

// DecodeRegistration is the reverse of Encode.
func DecodeRegistration(body []byte) (r Registration, _ error) {
	d := newDecoder(body, RegistrationSize)
	d.kind(&r.Target)
	d.route(&r.Target)
	r.Nonce = Nonce(d.nonZero(len(Nonce{})))
	return r, d.finish()
}

// A Grant is the answer to a registration that succeeded.
type Grant struct {
	Capability Capability
	Expires    time.Time
}

// EncodeGrant returns the body of the answer.
func EncodeGrant(g Grant) []byte {
	return padded(appendCapability(appendTime([]byte{version, 1}, g.Expires), &g.Capability), grantSize)
}

// Refusal returns the answer to a registration that failed.
func Refusal() []byte { return padded([]byte{version}, grantSize) }

// DecodeGrant reads the answer to a registration. A refusal is ErrRefused.
func DecodeGrant(body []byte) (g Grant, _ error) {
	d := newDecoder(body, grantSize)
	issued := d.take(1)[0]
	if issued == 0 && d.finish() == nil {
		return g, ErrRefused
	}
	d.expect(issued == 1)
	g.Expires = d.time()
	g.Capability = d.capability()
	return g, d.finish()
}

// A Use is a trigger or a revocation. Only the path tells which.
type Use struct {
	Capability Capability
	Nonce      Nonce
}

// Encode returns the body of the request.
func (u *Use) Encode() []byte {
	return padded(append(appendCapability([]byte{version}, &u.Capability), u.Nonce[:]...), useSize)
}

// DecodeUse is the reverse of Encode.
func DecodeUse(body []byte) (u Use, _ error) {
	d := newDecoder(body, useSize)
	u.Capability = d.capability()
	u.Nonce = Nonce(d.nonZero(len(Nonce{})))
	return u, d.finish()
}

// Accepted returns the one answer to every use.
func Accepted() []byte { return padded([]byte{version}, acceptedSize) }

func appendCapability(b []byte, c *Capability) []byte {
	return append(binary.BigEndian.AppendUint16(b, uint16(len(c))), c[:]...)
}

func appendTime(b []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint64(b, uint64(t.Unix()))
}

func padded(b []byte, size int) []byte { return append(b, make([]byte, size-len(b))...) }
