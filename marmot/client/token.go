// Package client is the sending side of Marmot's push notifications, for apps
// and bots. A device seals its push token to a notification server with [Seal],
// a group keeps its members' tokens in a [List], and a sender wakes them with
// [Triggers].
//
// MLS is the caller's: it carries each [Message] inside the group, and says who
// the members are.
package client

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

type (
	// A PublicKey names a member or a server. It is 32 bytes, and prints in hexadecimal.
	PublicKey = nostr.PublicKey
	// An Event is one of Nostr, and encodes as such with encoding/json.
	Event = nostr.Event
	// An ID is the hash of an Event.
	ID = nostr.ID
	// A Signature is 64 bytes, of BIP-340.
	Signature = nostr.Signature
	// A Dialect is one generation of the protocol.
	Dialect = wire.Dialect
	// A Platform is the service that reaches a device.
	Platform = wire.Platform
)

// The dialects.
const (
	PushV1 = wire.PushV1 // marmot-push-v1, which current clients speak
	MIP05  = wire.MIP05  // MIP-05 with tokens of 1084 bytes
	Draft  = wire.Draft  // MIP-05 with tokens of 280 bytes
)

// The platforms.
const (
	APNs = wire.APNs // its token is the bytes that iOS gives the app
	FCM  = wire.FCM  // its token is the registration token's text
)

// ParseDialect reads marmot-push-v1, mip05-1084 or mip05-280.
func ParseDialect(text string) (Dialect, error) { return wire.ParseDialect(text) }

// ParsePublicKey reads hexadecimal or an npub.
func ParsePublicKey(text string) (PublicKey, error) { return nostr.ParsePublicKey(text) }

// A Server is a notification server, as an app knows it.
type Server struct {
	Key     PublicKey
	Dialect Dialect
	Relay   string // where it takes triggers; it may be empty
}

// A Token is a device's push token that only one server can read. Whoever holds
// it can wake that device.
type Token struct {
	Server Server
	Sealed []byte

	// A List needs these too, and a trigger does not.
	Platform    Platform
	Fingerprint Fingerprint
}

// Seal gives a different result each time. Call it once for each group, or the
// groups' members could tell that they share a device.
func Seal(server Server, platform Platform, deviceToken []byte) (Token, error) {
	sealed, err := wire.Seal(server.Dialect, server.Key, platform, deviceToken)
	if err != nil {
		return Token{}, err
	}
	sum := sha256.Sum256(append([]byte{byte(platform)}, deviceToken...))
	return Token{server, sealed, platform, Fingerprint(sum[:])}, nil
}

// A Fingerprint names a device's token in gossip. It is the same in every group.
type Fingerprint [12]byte

const fingerprintPrefix = "sha256:"

func (f Fingerprint) String() string { return fingerprintPrefix + hex.EncodeToString(f[:]) }

// MarshalText implements encoding.TextMarshaler.
func (f Fingerprint) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Fingerprint) UnmarshalText(text []byte) error {
	digits, ok := strings.CutPrefix(string(text), fingerprintPrefix)
	if !ok {
		return errors.New("the fingerprint is not marked as SHA-256")
	}
	return nostr.DecodeHex(f[:], []byte(digits))
}
