package account

import (
	"cmp"
	"errors"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/server/internal/api"
)

const (
	consoleLifetime = 12 * time.Hour
	tokenLifetime   = 72 * time.Hour
	lastExpiry      = 253402300799 // the end of the year 9999; more is probably milliseconds
)

var (
	errNoTokenGiven = api.Error{Code: 40023, Text: "invalid request: no token was given"}
	errExpiry       = api.Error{Code: 40000, Text: "invalid request: expires is a time in Unix seconds, or 0 for never"}

	paramToken = api.NewParam("x-token", "token")
)

// A TokenView is a token as the API shows it.
type TokenView struct {
	Token       string `json:"token"` // the hint, unless the client has the token or is being given it
	Label       string `json:"label,omitempty"`
	LastAccess  int64  `json:"last_access,omitempty"`
	Expires     int64  `json:"expires,omitempty"`
	Provisioned bool   `json:"provisioned,omitempty"`
	*acl.Scope
}

func describeToken(shown string, t acl.TokenRecord) TokenView {
	return TokenView{
		Token: shown, Label: t.Label, Provisioned: t.Declared, Scope: t.Scope,
		LastAccess: max(0, t.LastAccess.Unix()), Expires: max(0, t.Expires.Unix()), // the zero time is before 1970
	}
}

func tokensOf(user *acl.User) []TokenView {
	tokens := make([]TokenView, len(user.Tokens))
	for i, t := range user.Tokens {
		tokens[i] = describeToken(t.Hint, t)
	}
	return tokens
}

// A tokenRequest is the body of a request for a new token.
type tokenRequest struct {
	Label      string   `json:"label"`
	Expires    *int64   `json:"expires"`
	Topics     []string `json:"topics"`
	Permission string   `json:"permission"`
}

// tokenExpiry reads Unix seconds, of which 0 means never and none the usual lifetime.
func tokenExpiry(seconds *int64) (time.Time, error) {
	switch {
	case seconds == nil:
		return time.Now().Add(tokenLifetime), nil
	case *seconds == 0:
		return time.Time{}, nil
	case *seconds < 0 || *seconds > lastExpiry:
		return time.Time{}, errExpiry
	}
	return time.Unix(*seconds, 0).UTC(), nil
}

func (h *Handlers) issueToken(r *api.Request, user string, body tokenRequest) error {
	expires, expiryErr := tokenExpiry(body.Expires)
	scope, scopeErr := acl.NewScope(body.Topics, body.Permission)
	if err := cmp.Or(expiryErr, scopeErr); err != nil {
		return err
	}
	token, err := h.by(r).AddToken(user, body.Label, expires, scope)
	if err != nil {
		return err
	}
	return api.ReplyJSON(r, describeToken(string(token), acl.TokenRecord{Label: body.Label, Expires: expires, Scope: scope, LastAccess: time.Now()}))
}

func (h *Handlers) logIn(r *api.Request) error {
	token, err := h.by(r).AddToken(r.Visitor.Name(), "", time.Now().Add(tokenLifetime), nil)
	if err != nil {
		return err
	}
	return api.ReplyJSON(r, struct {
		Token    string `json:"token"`
		Username string `json:"username"`
	}{string(token), r.Visitor.Name()})
}

func (h *Handlers) addOwnToken(r *api.Request) error {
	body, err := api.ReadChange[tokenRequest](h.Access, r)
	if err != nil && !errors.Is(err, api.ErrNoJSON) {
		return err
	}
	return h.issueToken(r, r.Visitor.Name(), body)
}

// tokenOrOwn returns the token that a request names, or else the one that it came with.
func tokenOrOwn(r *api.Request, named string) (acl.Token, error) {
	credentials, _ := r.Credentials()
	if token := cmp.Or(acl.Token(named), credentials.Token); token != "" {
		return token, nil
	}
	return "", errNoTokenGiven
}

func (h *Handlers) changeOwnToken(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Token   string  `json:"token"`
		Label   *string `json:"label"`
		Expires *int64  `json:"expires"`
	}](h.Access, r)
	if err != nil && !errors.Is(err, api.ErrNoJSON) {
		return err
	}
	token, tokenErr := tokenOrOwn(r, body.Token)
	at, expiryErr := tokenExpiry(body.Expires)
	if err := cmp.Or(tokenErr, expiryErr); err != nil {
		return err
	}
	expires := &at
	if body.Expires == nil && body.Label != nil {
		expires = nil // a new label alone extends nothing
	}
	changed, err := h.by(r).ChangeToken(r.Visitor.Name(), token, body.Label, expires)
	if err != nil {
		return err
	}
	return api.ReplyJSON(r, describeToken(string(token), changed))
}

func (h *Handlers) removeOwnToken(r *api.Request) error {
	token, err := tokenOrOwn(r, r.Param(paramToken))
	if err != nil {
		return err
	}
	return r.Conclude(h.by(r).RemoveToken(r.Visitor.Name(), token))
}

// LogInToConsole gives the caller a token for one working day.
func (h *Handlers) LogInToConsole(r *api.Request) error {
	return h.withAccounts(func(r *api.Request) error {
		return h.issueToken(r, r.Visitor.Name(), tokenRequest{Label: "console", Expires: new(time.Now().Add(consoleLifetime).Unix())})
	})(r)
}
