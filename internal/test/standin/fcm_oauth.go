package standin

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

const (
	exchangePath   = "/token"
	jwtBearerGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"
	messagingScope = "https://www.googleapis.com/auth/firebase.messaging"
	clientEmail    = "sender@standin-project.example"
	// oauthLifetime is that of an access token, and the longest of an assertion.
	oauthLifetime = time.Hour
	maxClockSkew  = 5 * time.Minute
)

// An RSA key is slow to make, so a process has one. Accounts differ by key id.
var serviceAccountKey = sync.OnceValue(func() *rsa.PrivateKey { return must.Get(rsa.GenerateKey(rand.Reader, 2048)) })

// ScriptExchange queues replies for the next OAuth requests that pass all checks.
func (f *FCM) ScriptExchange(replies ...Reply) { f.exchangeScripts.add("", replies) }

// Exchanges counts the OAuth requests so far, refused ones too.
func (f *FCM) Exchanges() int { return int(f.exchanges.Load()) }

// RevokeAccessTokens makes every token issued so far get a 401.
func (f *FCM) RevokeAccessTokens() { f.accessTokens.Clear() }

func (f *FCM) writeServiceAccount() error {
	account := must.Get(json.Marshal(object{
		"type": "service_account", "project_id": f.Project, "client_email": clientEmail,
		"private_key": string(privateKeyPEM(serviceAccountKey())), "private_key_id": f.keyID, "token_uri": f.URL + exchangePath,
	}))
	return os.WriteFile(f.KeyFile, account, 0o600)
}

func (f *FCM) exchange(w http.ResponseWriter, r *http.Request) {
	reply := f.exchangeScripts.next("", f.checkExchange(r))
	f.exchanges.Add(1)
	if !reply.succeeds() {
		reply.write(w, r, object{"error": reply.Reason, "error_description": http.StatusText(reply.Status)})
		return
	}
	token := "standin." + rand.Text()
	f.accessTokens.Store(token, f.now().Add(oauthLifetime))
	reply.write(w, r, object{"access_token": token, "token_type": "Bearer", "expires_in": int(oauthLifetime.Seconds())})
}

func (f *FCM) checkExchange(r *http.Request) *Reply {
	form, err := url.ParseQuery(string(readBody(r)))
	assertion, parsed := parseJWT(form.Get("assertion"))
	switch {
	case err != nil || r.Method != http.MethodPost || !hasMediaType(r, "application/x-www-form-urlencoded"):
		return refuse(http.StatusBadRequest, "invalid_request")
	case form.Get("grant_type") != jwtBearerGrant:
		return refuse(http.StatusBadRequest, "unsupported_grant_type")
	case !parsed || !f.verifies(assertion) || !f.timely(assertion):
		return refuse(http.StatusBadRequest, "invalid_grant")
	case !slices.Contains(strings.Fields(assertion.claims.Scope), messagingScope):
		return refuse(http.StatusBadRequest, "invalid_scope")
	}
	return nil
}

func (f *FCM) verifies(assertion jwt) bool {
	return assertion.header.Algorithm == "RS256" && assertion.header.KeyID == f.keyID &&
		assertion.claims.Issuer == clientEmail && assertion.claims.Audience == f.URL+exchangePath &&
		rsa.VerifyPKCS1v15(&serviceAccountKey().PublicKey, crypto.SHA256, assertion.digest[:], assertion.signature) == nil
}

func (f *FCM) timely(assertion jwt) bool {
	now, issued, expires := f.now(), time.Unix(assertion.claims.IssuedAt, 0), time.Unix(assertion.claims.Expires, 0)
	return issued.Sub(now) <= maxClockSkew && expires.After(now) && expires.After(issued) && expires.Sub(issued) <= oauthLifetime
}

func (f *FCM) authorised(r *http.Request) bool {
	expiry, issued := f.accessTokens.Load(bearer(r.Header.Get("Authorization")))
	return issued && f.now().Before(expiry.(time.Time))
}

func hasMediaType(r *http.Request, want string) bool {
	mediaType, _, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return err == nil && mediaType == want
}
