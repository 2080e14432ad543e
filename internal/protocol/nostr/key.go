// Package nostr has the parts of Nostr that Marmot's notifications need: keys
// and events (NIP-01), encryption (NIP-44), gift wraps (NIP-59), and a
// connection to a relay (NIP-42).
package nostr

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

// A PublicKey is the X coordinate of a point of secp256k1.
type PublicKey [32]byte

var errOffCurve = errors.New("it is not a point of secp256k1; check that it was copied whole")

// ParsePublicKey reads hexadecimal or an npub, as a person may have pasted it.
func ParsePublicKey(text string) (PublicKey, error) {
	key, err := parseKey(text, "npub")
	if err != nil {
		return PublicKey{}, err
	}
	if _, err := schnorr.ParsePubKey(key[:]); err != nil {
		return PublicKey{}, errOffCurve
	}
	return key, nil
}

func (p PublicKey) String() string { return hex.EncodeToString(p[:]) }

// Npub returns the form of NIP-19.
func (p PublicKey) Npub() string { return encodeBech32("npub", p) }

// MarshalText implements encoding.TextMarshaler.
func (p PublicKey) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, p[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *PublicKey) UnmarshalText(text []byte) error { return DecodeHex(p[:], text) }

// A SecretKey signs and decrypts. It prints as "[secret key]".
type SecretKey struct {
	scalar *btcec.ModNScalar // of the point with even Y; a pointer, which fmt does not follow
	public PublicKey
}

// NewSecretKey returns a random key.
func NewSecretKey() SecretKey { return secretKeyOf(randomScalar()) }

// ParseSecretKey reads hexadecimal or an nsec. Its error quotes nothing.
func ParseSecretKey(text string) (SecretKey, error) {
	key, err := parseKey(text, "nsec")
	if err != nil {
		return SecretKey{}, err
	}
	scalar := new(btcec.ModNScalar)
	if scalar.SetBytes(&key) != 0 || scalar.IsZero() {
		return SecretKey{}, errors.New("it is outside the range of secp256k1's keys")
	}
	return secretKeyOf(scalar), nil
}

func secretKeyOf(scalar *btcec.ModNScalar) SecretKey {
	return SecretKey{scalar, liftEven(scalar)}
}

// Public returns the key's public half.
func (k SecretKey) Public() PublicKey { return k.public }

// Reveal returns the key in hexadecimal, for its file.
func (k SecretKey) Reveal() string {
	key := k.scalar.Bytes()
	return hex.EncodeToString(key[:])
}

// Format implements fmt.Formatter.
func (SecretKey) Format(w fmt.State, _ rune) { _, _ = io.WriteString(w, "[secret key]") }

func parseKey(text, prefix string) (key [32]byte, err error) {
	text = strings.TrimPrefix(strings.ToLower(strings.Trim(text, " \t\r\n\u00a0\"'“”")), "nostr:")
	switch {
	case strings.HasPrefix(text, prefix+"1"):
		return decodeBech32(prefix, text)
	case strings.HasPrefix(text, "npub1"):
		return key, errors.New("it is a public key, and the secret one is needed")
	case strings.HasPrefix(text, "nsec1"):
		return key, errors.New("it is a secret key, and the public one is needed")
	case DecodeHex(key[:], []byte(text)) != nil:
		return key, fmt.Errorf("it is neither 64 hexadecimal digits nor an %s", prefix)
	}
	return key, nil
}

// DecodeHex fills a value from the one spelling that Nostr allows.
func DecodeHex(into, text []byte) error {
	if len(text) == 2*len(into) && !strings.ContainsAny(string(text), "ABCDEF") {
		if _, err := hex.Decode(into, text); err == nil {
			return nil
		}
	}
	return fmt.Errorf("not %d hexadecimal digits in lower case", 2*len(into))
}
