package storage

import (
	"crypto/cipher"
	"crypto/rand"
	"errors"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tacet-push/tacet/internal/must"
)

// A sealer encrypts with XChaCha20-Poly1305, whose nonces are safe to draw at
// random and which is quick on processors without AES instructions.
type sealer struct{ aead cipher.AEAD }

const sealOverhead = chacha20poly1305.NonceSizeX + chacha20poly1305.Overhead

var errDamaged = errors.New("a sealed record is damaged")

func newSealer(key []byte) sealer { return sealer{must.Get(chacha20poly1305.NewX(key))} }

func (s sealer) seal(plain, context []byte) []byte {
	nonce := make([]byte, s.aead.NonceSize(), len(plain)+sealOverhead)
	rand.Read(nonce)
	return s.aead.Seal(nonce, nonce, plain, context)
}

func (s sealer) open(sealed, context []byte) ([]byte, error) {
	if len(sealed) < sealOverhead {
		return nil, errDamaged
	}
	n := s.aead.NonceSize()
	plain, err := s.aead.Open(nil, sealed[:n], sealed[n:], context)
	if err != nil {
		return nil, errDamaged
	}
	return plain, nil
}
