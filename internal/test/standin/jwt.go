package standin

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
)

// A jwt has been parsed, but not verified.
type jwt struct {
	header struct {
		Algorithm string `json:"alg"`
		KeyID     string `json:"kid"`
	}
	claims struct {
		Issuer   string `json:"iss"`
		Audience string `json:"aud"`
		Scope    string `json:"scope"`
		IssuedAt int64  `json:"iat"`
		Expires  int64  `json:"exp"`
	}
	digest    [sha256.Size]byte
	signature []byte
}

func parseJWT(text string) (token jwt, ok bool) {
	parts := strings.Split(text, ".")
	if len(parts) != 3 {
		return token, false
	}
	var decoded [3][]byte
	for i, part := range parts {
		var err error
		if decoded[i], err = base64.RawURLEncoding.Strict().DecodeString(part); err != nil {
			return token, false
		}
	}
	token.digest, token.signature = sha256.Sum256([]byte(parts[0]+"."+parts[1])), decoded[2]
	ok = json.Unmarshal(decoded[0], &token.header) == nil && json.Unmarshal(decoded[1], &token.claims) == nil
	return token, ok
}

// bearer returns the token in an Authorization header, or nothing.
func bearer(authorization string) string {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "bearer") {
		return ""
	}
	return token
}
