package wire

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

// A sealed token is a one-time key, a nonce and a box. In the box are the
// platform, the length of the device's token, that token, and random padding.
const (
	keySize    = len(nostr.PublicKey{})
	boxAt      = keySize + chacha20poly1305.NonceSize
	headerSize = 3
)

// A Platform is the service that reaches a device.
type Platform byte

// The platforms, as they are numbered on the wire.
const (
	APNs Platform = 1
	FCM  Platform = 2
)

var errPlatform = errors.New("the platforms are apns and fcm")

func (p Platform) String() string { return map[Platform]string{APNs: "apns", FCM: "fcm"}[p] }

// MarshalText implements encoding.TextMarshaler.
func (p Platform) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Platform) UnmarshalText(text []byte) error {
	for _, *p = range []Platform{APNs, FCM} {
		if p.String() == string(text) {
			return nil
		}
	}
	return errPlatform
}

// checkLength applies a dialect's bounds on a device's token.
func (d Dialect) checkLength(p Platform, n int) error {
	least, most := 1, d.TokenSize()-boxAt-chacha20poly1305.Overhead-headerSize
	switch {
	case p != APNs && p != FCM:
		return errPlatform
	case d == Draft && p == APNs:
		least, most = 32, 32
	case d == Draft:
		most = 200
	}
	if n < least || n > most {
		return fmt.Errorf("the token has %d bytes, and %s takes %d to %d for %s", n, d, least, most, p)
	}
	return nil
}

func (d Dialect) key(sharedX []byte) []byte {
	key, _ := hkdf.Key(sha256.New, sharedX, []byte(formats[d].salt), formats[d].info, chacha20poly1305.KeySize) // the size is valid
	return key
}

func (d Dialect) cipher(own nostr.SecretKey, peer nostr.PublicKey) (cipher.AEAD, error) {
	shared, err := own.SharedX(peer)
	if err != nil {
		return nil, err
	}
	return chacha20poly1305.New(d.key(shared))
}

// Seal encrypts a device's token to a server, with a new key, nonce and padding.
func Seal(d Dialect, server nostr.PublicKey, p Platform, token []byte) ([]byte, error) {
	if _, known := formats[d]; !known {
		return nil, errors.New("there is no such dialect")
	}
	if err := d.checkLength(p, len(token)); err != nil {
		return nil, err
	}
	once := nostr.NewSecretKey()
	aead, err := d.cipher(once, server)
	if err != nil {
		return nil, fmt.Errorf("the server's key: %w", err)
	}
	sealed, public := Padding(d), once.Public()
	text := sealed[boxAt : len(sealed)-aead.Overhead()]
	copy(sealed, public[:])
	copy(text, slices.Concat([]byte{byte(p)}, binary.BigEndian.AppendUint16(nil, uint16(len(token))), token))
	aead.Seal(text[:0], sealed[keySize:boxAt], text, nil)
	return sealed, nil
}

// Padding returns a random chunk of a token's size.
func Padding(d Dialect) []byte {
	chunk := make([]byte, d.TokenSize())
	rand.Read(chunk)
	return chunk
}

// Open returns the device's token in a chunk of the dialect's size, if it holds one.
func Open(d Dialect, server nostr.SecretKey, chunk []byte) (p Platform, token []byte, ok bool) {
	aead, err := d.cipher(server, nostr.PublicKey(chunk))
	if err != nil {
		return 0, nil, false
	}
	text, err := aead.Open(nil, chunk[keySize:boxAt], chunk[boxAt:], nil)
	if err != nil {
		return 0, nil, false
	}
	p, length := Platform(text[0]), int(binary.BigEndian.Uint16(text[1:]))
	if d.checkLength(p, length) != nil {
		return 0, nil, false
	}
	return p, text[headerSize:][:length], true
}
