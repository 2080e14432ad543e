package autopush

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const (
	longestToken = 24 * time.Hour // RFC 8292, section 2

	// Some senders delete a subscription after one 401, so a clock may be as wrong as a wrong time zone makes it.
	clockSlack = 14 * time.Hour
)

// Why a signature is refused. A sender is told.
var (
	errUnsigned  = errors.New("it needs the header Authorization: vapid t=JWT, k=KEY")
	errOtherKey  = errors.New("the key is not the one that the endpoint was made for")
	errSignature = errors.New("the JWT is not signed with ES256 by that key")
	errAudience  = errors.New("aud is not the endpoint's origin")
	errExpiry    = errors.New("exp must be within the next 24 hours")
)

// A signature is what a request's headers claim (RFC 8292).
type signature struct {
	token string
	key   []byte
}

// signatureOf also reads the drafts' form, which has the key in a header of its own.
func signatureOf(h http.Header) (s signature, _ error) {
	scheme, value, _ := strings.Cut(h.Get("Authorization"), " ")
	switch strings.ToLower(scheme) {
	case "vapid":
		s = signature{parameter(value, "t"), lenient.Base64(parameter(value, "k"))}
	case "webpush", "bearer":
		s = signature{strings.TrimSpace(value), lenient.Base64(parameter(strings.Join(h.Values("Crypto-Key"), ","), "p256ecdsa"))}
	}
	if s.token == "" || len(s.key) == 0 {
		return s, errUnsigned
	}
	return s, nil
}

// parameter finds a value in a header such as `dh="BCd"; p256ecdsa=BEf=`, and strips its quotes and padding.
func parameter(header, name string) string {
	for pair := range strings.FieldsFuncSeq(header, func(r rune) bool { return r == ',' || r == ';' }) {
		if key, value, _ := strings.Cut(pair, "="); strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.Trim(value, " \t\"=")
		}
	}
	return ""
}

func parseKey(point []byte) (*ecdsa.PublicKey, error) {
	return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
}

// A verifier checks signatures. Senders use one for hours, so it remembers the good ones.
type verifier struct {
	known *recent.Map[[sha256.Size]byte, validity]
}

// A validity says where and until when a signature counts.
type validity struct {
	audience origin.Origin
	expires  time.Time
}

func newVerifier() verifier {
	return verifier{recent.New[[sha256.Size]byte, validity](time.Hour, 4096)}
}

func (v verifier) verify(s signature, audiences []origin.Origin, now time.Time) (err error) {
	digest := sha256.Sum256(slices.Concat(s.key, []byte(s.token)))
	valid, known := v.known.Get(digest)
	if !known || !slices.Contains(audiences, valid.audience) {
		if valid, err = validityOf(s, audiences); err != nil {
			return err
		}
		v.known.Put(digest, valid)
	}
	if left := valid.expires.Sub(now); left < -clockSlack || left > longestToken+clockSlack {
		return errExpiry
	}
	return nil
}

// validityOf checks all that does not depend on the time.
func validityOf(s signature, audiences []origin.Origin) (validity, error) {
	var claims jwt.RegisteredClaims
	parser := jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodES256.Name}), jwt.WithoutClaimsValidation())
	if _, err := parser.ParseWithClaims(s.token, &claims, func(*jwt.Token) (any, error) { return parseKey(s.key) }); err != nil {
		return validity{}, errSignature
	}
	if claims.ExpiresAt == nil {
		return validity{}, errExpiry
	}
	for _, audience := range claims.Audience {
		if o, err := origin.Parse(audience); err == nil && slices.Contains(audiences, o) {
			return validity{o, claims.ExpiresAt.Time}, nil
		}
	}
	return validity{}, errAudience
}
