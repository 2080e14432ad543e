// Package wgkey holds WireGuard's keys, in the base64 form that its tools use.
package wgkey

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
)

const size = 32

// A Public key names a peer.
type Public [size]byte

// ParsePublic reads what "wg pubkey" prints.
func ParsePublic(text string) (key Public, err error) {
	err = key.UnmarshalText([]byte(text))
	return key, err
}

func (k Public) String() string { return base64.StdEncoding.EncodeToString(k[:]) }

// MarshalText implements encoding.TextMarshaler.
func (k Public) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Public) UnmarshalText(text []byte) error {
	raw, err := decode(string(text))
	if err != nil {
		return err
	}
	// With a point of low order, the handshake's secret would be known to all.
	point, _ := ecdh.X25519().NewPublicKey(raw) // the length is right
	if _, err := NewPrivate().key.ECDH(point); err != nil {
		return errors.New("that is not a usable WireGuard key")
	}
	*k = Public(raw)
	return nil
}

func decode(text string) ([]byte, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(raw) != size {
		return nil, errors.New("a WireGuard key is 44 characters of base64 that end in =")
	}
	return raw, nil
}

// A Private key is hidden from fmt. Bytes and Text are the ways to it.
type Private struct{ key *ecdh.PrivateKey }

// NewPrivate returns a random key.
func NewPrivate() Private {
	var seed [size]byte
	rand.Read(seed[:])
	return PrivateFrom(seed)
}

// PrivateFrom makes a key of secret bytes.
func PrivateFrom(seed [size]byte) Private {
	seed[0], seed[size-1] = seed[0]&248, seed[size-1]&127|64 // as "wg genkey" does
	key, _ := ecdh.X25519().NewPrivateKey(seed[:])           // the length is right
	return Private{key}
}

// ParsePrivate reads what "wg genkey" prints.
func ParsePrivate(text string) (Private, error) {
	raw, err := decode(text)
	if err != nil {
		return Private{}, err
	}
	return PrivateFrom([size]byte(raw)), nil
}

// Public returns the key that peers know this one by.
func (k Private) Public() Public { return Public(k.key.PublicKey().Bytes()) }

// Bytes returns the secret.
func (k Private) Bytes() []byte { return k.key.Bytes() }

// Text returns the secret as a configuration file has it.
func (k Private) Text() string { return base64.StdEncoding.EncodeToString(k.Bytes()) }

// Format hides the key from every fmt verb.
func (Private) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[private key]") }
