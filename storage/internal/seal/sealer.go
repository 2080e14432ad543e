package seal

import (
	"crypto/cipher"
	"crypto/rand"
	"errors"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tacet-push/tacet/internal/must"
)

// A Sealer encrypts with XChaCha20-Poly1305, whose nonces are safe to draw at
// random and which is quick on processors without AES instructions.
type Sealer struct {
	aead    cipher.AEAD
	earlier *Sealer // tried for what this one cannot open
}

// Overhead is how many bytes sealing adds.
const Overhead = chacha20poly1305.NonceSizeX + chacha20poly1305.Overhead

// ErrDamaged means that stored bytes do not open, or are not what they should be.
var ErrDamaged = errors.New("a sealed record is damaged")

func newSealer(key []byte) Sealer { return Sealer{aead: must.Get(chacha20poly1305.NewX(key))} }

func (s Sealer) orElse(earlier Sealer) Sealer {
	if earlier.aead != nil {
		s.earlier = &earlier
	}
	return s
}

// Seal encrypts plain, so that it opens only with the same context.
func (s Sealer) Seal(plain, context []byte) []byte {
	nonce := make([]byte, s.aead.NonceSize(), len(plain)+Overhead)
	rand.Read(nonce)
	return s.aead.Seal(nonce, nonce, plain, context)
}

// Open undoes seal.
func (s Sealer) Open(sealed, context []byte) ([]byte, error) {
	if len(sealed) < Overhead {
		return nil, ErrDamaged
	}
	n := s.aead.NonceSize()
	plain, err := s.aead.Open(nil, sealed[:n], sealed[n:], context)
	switch {
	case err == nil:
		return plain, nil
	case s.earlier != nil:
		return s.earlier.Open(sealed, context)
	}
	return nil, ErrDamaged
}
