package ohttp

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

// A Config is a gateway's public key, with the cipher that a client is to use.
// The zero value means none.
type Config struct {
	id     byte
	public [publicSize]byte
	aead   uint16
}

// ParseConfig reads a key configuration in hexadecimal, and takes the first suite that it knows.
func ParseConfig(text string) (Config, error) {
	const suitesAt = 3 + publicSize + 2
	b, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(b) < suitesAt || number(b[1:]) != kemX25519 || int(number(b[suitesAt-2:])) != len(b)-suitesAt || (len(b)-suitesAt)%4 != 0 {
		return Config{}, errors.New("write an X25519 key configuration of RFC 9458 in hexadecimal, as tacet wake info prints it")
	}
	for suite := range slices.Chunk(b[suitesAt:], 4) {
		if _, known := ciphers[number(suite[2:])]; known && number(suite) == kdfSHA256 {
			return Config{b[0], [publicSize]byte(b[3:]), number(suite[2:])}, nil
		}
	}
	return Config{}, errors.New("the key offers neither AES-128-GCM nor ChaCha20-Poly1305 with HKDF-SHA256")
}

// A Key is a gateway's private key.
type Key struct {
	id      byte
	private hpke.PrivateKey
}

// NewKey takes the 32 bytes of an X25519 key.
func NewKey(id byte, secret []byte) (Key, error) {
	private, err := ecdh.X25519().NewPrivateKey(secret)
	if err != nil {
		return Key{}, err
	}
	k := Key{id: id}
	k.private, err = hpke.NewDHKEMPrivateKey(private)
	return k, err
}

// Config returns the key configuration that clients need.
func (k Key) Config() []byte {
	suites := appendNumbers(nil, kdfSHA256, aeadAES, kdfSHA256, aeadChaCha)
	b := append(appendNumbers([]byte{k.id}, kemX25519), k.private.PublicKey().Bytes()...)
	return append(appendNumbers(b, uint16(len(suites))), suites...)
}

// Keys returns a body of KeysType.
func (k Key) Keys() []byte {
	config := k.Config()
	return append(appendNumbers(nil, uint16(len(config))), config...)
}

func number(b []byte) uint16 { return binary.BigEndian.Uint16(b) }

func appendNumbers(b []byte, numbers ...uint16) []byte {
	for _, n := range numbers {
		b = binary.BigEndian.AppendUint16(b, n)
	}
	return b
}
