package acl

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"regexp"
	"strings"
	"time"
)

const (
	tokenLength     = 32
	tokenHintLength = 7
	redactedToken   = "[token]"
)

// A Token is a bearer credential. fmt and slog hide it; string(token) is the
// way to its text.
type Token string

var tokenText = regexp.MustCompile(`^tk_[-_A-Za-z0-9]{29}$`)

// NewToken returns a token of 145 random bits in ntfy's form.
func NewToken() Token {
	return Token(("tk_" + strings.ToLower(rand.Text()+rand.Text()))[:tokenLength])
}

// ParseToken checks a token that was made elsewhere.
func ParseToken(text string) (Token, error) {
	if !tokenText.MatchString(text) {
		return "", errors.New(`a token is tk_ and 29 letters or digits; make one with "tacet token generate"`)
	}
	return Token(text), nil
}

// Format hides the token from every fmt verb.
func (Token) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redactedToken) }

// LogValue hides the token from slog.
func (Token) LogValue() slog.Value { return slog.StringValue(redactedToken) }

// A TokenHash is what is kept of a token.
type TokenHash [sha256.Size]byte

func (t Token) hash() TokenHash { return sha256.Sum256([]byte(t)) }

func (t Token) hint() string { return string(t[:tokenHintLength]) }

// A TokenRecord describes a token without holding it.
type TokenRecord struct {
	Hash       TokenHash
	Hint       string // "tk_" and the next four characters, to tell tokens apart
	Label      string
	Expires    time.Time // zero for never
	Declared   bool      // it comes from auth-tokens
	Scope      *Scope    // nil for all that its user may do
	LastAccess time.Time // when it was made or last changed; its uses are not recorded
}

// Record returns what is kept of a well-formed token.
func (t Token) Record(label string, expires time.Time) TokenRecord {
	return TokenRecord{Hash: t.hash(), Hint: t.hint(), Label: label, Expires: expires}
}

func (r *TokenRecord) expired(now time.Time) bool {
	return !r.Expires.IsZero() && !now.Before(r.Expires)
}

func (r *TokenRecord) endsBefore(other *TokenRecord) bool {
	return !r.Expires.IsZero() && (other.Expires.IsZero() || r.Expires.Before(other.Expires))
}

func (r *TokenRecord) equal(other *TokenRecord) bool {
	if *r == *other {
		return true
	}
	a, b := *r, *other // as read from a store, a time has another form
	a.Expires, a.LastAccess, b.Expires, b.LastAccess = a.Expires.UTC(), a.LastAccess.UTC(), b.Expires.UTC(), b.LastAccess.UTC()
	return reflect.DeepEqual(a, b)
}
