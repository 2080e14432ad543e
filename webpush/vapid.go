package webpush

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/base64"
	"errors"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const scalarSize = 32

// An Identity is how this server proves itself to push services (RFC 8292).
type Identity struct {
	key    *ecdsa.PrivateKey
	public string
}

// ParseIdentity reads a private key, as "tacet webpush keys" writes it.
func ParseIdentity(privateKey string) (Identity, error) {
	scalar := lenient.Base64(privateKey)
	if len(scalar) == scalarSize-1 {
		scalar = slices.Insert(scalar, 0, 0) // some generators drop a leading zero
	}
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
	if err != nil {
		return Identity{}, errors.New(`it is no P-256 private key in base64; make a pair with "tacet webpush keys"`)
	}
	point, err := key.PublicKey.Bytes()
	return Identity{key, base64.RawURLEncoding.EncodeToString(point)}, err
}

// PublicKey returns the key as browsers take it.
func (id Identity) PublicKey() string { return id.public }

// HasPublicKey reports whether text is this identity's public key, in any spelling.
func (id Identity) HasPublicKey(text string) bool {
	return base64.RawURLEncoding.EncodeToString(lenient.Base64(text)) == id.public
}

// Authorization returns the header for requests to one service. The contact is
// a mailto: or https: URL.
func (id Identity) Authorization(service origin.Origin, contact string, expires time.Time) (string, error) {
	claims := jwt.MapClaims{"aud": service.String(), "sub": contact, "exp": expires.Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodES256, claims).SignedString(id.key)
	return "vapid t=" + token + ", k=" + id.public, err
}
