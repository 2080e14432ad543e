package standin

import (
	"crypto"
	"crypto/rsa"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

func (f fixture) grant(changes object) call {
	now := time.Now().Unix()
	claims := object{"iss": clientEmail, "aud": f.FCM.URL + exchangePath, "scope": messagingScope, "iat": now, "exp": now + 3600}
	assertion := signJWT(object{"alg": "RS256", "kid": f.FCM.keyID}, claims, changes, func(digest []byte) []byte {
		return must.Get(rsa.SignPKCS1v15(nil, serviceAccountKey(), crypto.SHA256, digest))
	})
	return call{
		http.MethodPost, f.FCM.URL + exchangePath, "grant_type=" + jwtBearerGrant + "&assertion=" + assertion,
		http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
	}
}

func (f fixture) message(fields string) call {
	token := regexp.MustCompile(`standin\.\w+`).FindString(f.expect("exchange", f.grant(nil), `"expires_in":3600`))
	return call{
		http.MethodPost, f.FCM.URL + "/v1/projects/" + f.FCM.Project + "/messages:send", `{"message":{` + fields + `}}`,
		http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}},
	}
}

func TestExchangeChecks(t *testing.T) {
	f := start(t)
	now := time.Now().Unix()
	for _, changes := range []object{
		{"alg": "none"}, {"kid": "x"}, {"iss": "x"}, {"aud": "x"}, {"exp": now + 4000},
		{"iat": now - 100, "exp": now - 1}, {"iat": now + 1000},
	} {
		f.expect("assertion", f.grant(changes), "400 ", "invalid_grant")
	}
	f.expect("scope", f.grant(object{"scope": "x"}), "invalid_scope")
	c := f.grant(nil)
	c.body = c.body[:strings.LastIndex(c.body, ".")] + ".AAAA"
	f.expect("signature", c, "invalid_grant")
	c.body = "grant_type=password"
	f.expect("grant type", c, "unsupported_grant_type")
	c.header = http.Header{}
	f.expect("no form", c, "invalid_request")
	f.FCM.ScriptExchange(Reply{Status: 503, Reason: "busy"})
	f.expect("script", f.grant(nil), "503 ", `"error":"busy"`)
	if f.FCM.Exchanges() != 12 || f.FCM.Count() != 0 {
		t.Errorf("counted %d exchanges and %d sends", f.FCM.Exchanges(), f.FCM.Count())
	}
}

func TestFCMChecks(t *testing.T) {
	f := start(t)
	to := `"token":"` + f.FCM.NewDevice() + `",`
	data := func(size int) string { return `"data":{"k":"` + strings.Repeat("x", size-1) + `"}` }
	for want, messages := range map[string][]string{
		"/messages/": {
			to + data(4096), `"topic":"~poll",` + data(2048), `"condition":"'a' in topics"`,
			to + `"notification":{"title":"x"},"android":{"priority":"HIGH","ttl":"2419200s","notification":{"tag":"x"}}`,
			to + `"apns":{"headers":{"apns-priority":"5"},"payload":{"aps":{}}}`,
		},
		"UNREGISTERED":      {`"token":"unknown"`},
		`"field":"message"`: {``, to + `"topic":"a"`, `broken`},
		`"message.extra"`:   {to + `"extra":1`},
		`"message.topic"`:   {`"topic":"a b"`},
		`"message.data"`: {
			to + data(4097), `"topic":"a",` + data(2049), to + `"data":{"k":1}`, to + `"data":{"from":""}`, to + `"data":{"google.x":""}`,
		},
		`"message.android.ttl"`:      {to + `"android":{"ttl":60}`, to + `"android":{"ttl":"1m0s"}`, to + `"android":{"ttl":"2419201s"}`},
		`"message.android.priority"`: {to + `"android":{"priority":"urgent"}`},
		`"message.apns.headers"`:     {to + `"apns":{"headers":{"apns-priority":5}}`, to + `"apns":{"headers":{"apns-push-type":"background"}}`},
		`"message.apns.payload"`:     {to + `"apns":{"payload":{` + data(4096) + `}}`},
	} {
		for _, fields := range messages {
			f.expect(want, f.message(fields), want)
		}
	}

	c := f.message(`"topic":"a"`)
	f.FCM.Script("a", Reply{Status: 429, Reason: "QUOTA_EXCEEDED", RetryAfter: "60"})
	f.expect("script", c, "429 60 ", `"errorCode":"QUOTA_EXCEEDED"`)
	f.FCM.RevokeAccessTokens()
	f.expect("revoked", c, "UNAUTHENTICATED")
	c = f.message(`"topic":"a"`)
	f.FCM.SetClock(func() time.Time { return time.Now().Add(oauthLifetime) })
	f.expect("expired", c, "UNAUTHENTICATED")
	c.url = strings.Replace(c.url, f.FCM.Project, "other", 1)
	f.expect("another project", c, "NOT_FOUND")
}
