package standin

import (
	"crypto/ecdsa"
	"math/big"
	"net/http"
	"sync"
	"time"
)

const (
	maxProviderTokenAge = 60 * time.Minute
	minTokenChangeGap   = 20 * time.Minute
)

type connectionKey struct{}

// An apnsConnection remembers which provider tokens it has accepted.
type apnsConnection struct {
	mu sync.Mutex
	// The previous token is no change: requests signed just before a renewal may
	// be handled just after it.
	current, previous string
	changed           time.Time
}

func (a *APNs) authorise(r *http.Request) *Reply {
	authorization := r.Header.Get("Authorization")
	if authorization == "" {
		return refuse(http.StatusForbidden, "MissingProviderToken")
	}
	text := bearer(authorization)
	token, ok := parseJWT(text)
	if !ok {
		return refuse(http.StatusForbidden, "InvalidProviderToken")
	}
	now := a.now()
	age := now.Sub(time.Unix(token.claims.IssuedAt, 0))

	c := r.Context().Value(connectionKey{}).(*apnsConnection)
	c.mu.Lock()
	defer c.mu.Unlock()
	// Verifying each token once keeps the stand-in out of the benchmark's figures.
	accepted := text == c.current || text == c.previous
	switch {
	case c.current != "" && token.header.KeyID != a.KeyID:
		return refuse(http.StatusForbidden, "UnrelatedKeyIdInToken")
	case !accepted && !a.verifies(token), age < -maxProviderTokenAge:
		return refuse(http.StatusForbidden, "InvalidProviderToken")
	case age > maxProviderTokenAge:
		return refuse(http.StatusForbidden, "ExpiredProviderToken")
	case accepted:
	case c.current == "":
		c.current = text
	case c.previous != "" && now.Sub(c.changed) < minTokenChangeGap:
		return refuse(http.StatusTooManyRequests, "TooManyProviderTokenUpdates")
	default:
		c.current, c.previous, c.changed = text, c.current, now
	}
	return nil
}

func (a *APNs) verifies(token jwt) bool {
	if token.header.Algorithm != "ES256" || token.header.KeyID != a.KeyID ||
		token.claims.Issuer != a.TeamID || token.claims.IssuedAt == 0 || len(token.signature) != 64 {
		return false
	}
	r, s := new(big.Int).SetBytes(token.signature[:32]), new(big.Int).SetBytes(token.signature[32:])
	return ecdsa.Verify(&a.key.PublicKey, token.digest[:], r, s)
}
