package autopush

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
)

func TestSignaturesAreCheckedWithSlackForClocks(t *testing.T) {
	const site, alias = "https://push.example.org", "https://alias.example.org"
	key, other := must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	point, now := must.Get(key.PublicKey.Bytes()), time.Now()
	sign := func(key *ecdsa.PrivateKey, audience string, left time.Duration) string {
		return must.Get(jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{"aud": audience, "exp": now.Add(left).Unix()}).SignedString(key))
	}
	vapid := func(token string) http.Header {
		return http.Header{"Authorization": {"vapid t=" + token + ", k=" + base64.RawURLEncoding.EncodeToString(point)}}
	}
	good, padded := sign(key, site, time.Hour), base64.StdEncoding.EncodeToString(point)
	v, ours := newVerifier(), []origin.Origin{must.Get(origin.Parse(site)), must.Get(origin.Parse(alias))}
	for name, c := range map[string]struct {
		header http.Header
		want   error
	}{
		"usual":        {vapid(good), nil},
		"respelled":    {http.Header{"Authorization": {`VAPID k="` + padded + `",t=` + good}}, nil},
		"draft":        {http.Header{"Authorization": {"WebPush " + good}, "Crypto-Key": {"dh=AA;p256ecdsa=" + padded}}, nil},
		"alias":        {vapid(sign(key, alias+":443/", time.Hour)), nil},
		"slow clock":   {vapid(sign(key, site, -12*time.Hour)), nil},
		"fast clock":   {vapid(sign(key, site, 36*time.Hour)), nil},
		"none":         {http.Header{}, errUnsigned},
		"no key":       {http.Header{"Authorization": {"Bearer " + good}}, errUnsigned},
		"forged":       {vapid(sign(other, site, time.Hour)), errSignature},
		"HMAC":         {vapid(must.Get(jwt.New(jwt.SigningMethodHS256).SignedString(point))), errSignature},
		"another site": {vapid(sign(key, "https://example.org", time.Hour)), errAudience},
		"expired":      {vapid(sign(key, site, -15*time.Hour)), errExpiry},
		"too long":     {vapid(sign(key, site, 39*time.Hour)), errExpiry},
		"endless":      {vapid(must.Get(jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{"aud": site}).SignedString(key))), errExpiry},
	} {
		s, err := signatureOf(c.header)
		if err == nil {
			err = v.verify(s, ours, now)
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if err := v.verify(signature{good, point}, ours, now.Add(16*time.Hour)); !errors.Is(err, errExpiry) {
		t.Errorf("a remembered signature gave %v after its time", err)
	}
	if err := v.verify(signature{good, point}, ours[1:], now); !errors.Is(err, errAudience) {
		t.Errorf("a remembered signature gave %v after its origin was given up", err)
	}
}
