package e2e

import (
	"encoding/base64"
	"strings"
	"testing"
)

// Tokens, because ntfy runs bcrypt for each request with a password.
const (
	rootToken = "tk_root0000000000000000000000000"
	adaToken  = "tk_ada00000000000000000000000000"
	asRoot    = "Authorization: Bearer " + rootToken
	asAda     = "Authorization: Bearer " + adaToken
	asNobody  = "Authorization:"
)

const secretHash = "$2a$10$dsyIbB1uc1XX4A5gIPFXwef35Dnjz6bAHPbm.3T6j4O6I5lW8FMeW"

// newClosedDuet has the admin root and the user ada, whose password is "secret".
func newClosedDuet(t *testing.T, requests int, settings ...string) *duet {
	t.Helper()
	return newDuet(t, requests, append(settings,
		"NTFY_AUTH_FILE=auth.db",
		"NTFY_AUTH_DEFAULT_ACCESS=deny-all",
		"NTFY_AUTH_USERS=root:"+secretHash+":admin,ada:"+secretHash+":user",
		"NTFY_AUTH_TOKENS=root:"+rootToken+",ada:"+adaToken,
	)...)
}

func basicLogin(pair string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
}

func TestNtfyRules(t *testing.T) {
	d := newClosedDuet(t, 100, "NTFY_AUTH_ACCESS=ada:ada*:rw,ada:ada-log:ro,ada:ada_*:deny,ada:*-in:wo,*:news:ro,*:drop*:wo,*:ada-open:rw,ada:drop-ada:ro")
	for _, caller := range []string{asNobody, asAda, asRoot} {
		for _, topic := range []string{"ada", "ada-log", "ada_x", "adaXx", "mail-in", "ada-in", "news", "drop", "drop-ada", "ada-open", "other"} {
			d.same("POST /"+topic, "text", caller)
			d.same("GET /"+topic+"/json?poll=1", "", caller)
		}
		for _, line := range []string{
			"GET /ada/auth", "GET /ada,news/auth", "GET /ada,other/auth", "GET /ada,other/sse?poll=1&m=none", "WS /ada/ws?poll=1&m=none",
			"GET /ada/publish", "DELETE /ada/job", "PUT /ada/job/clear", "POST /ada?p=9", "GET /ada/json?since=soon", "POST /",
		} {
			d.same(line, `{"topic":"ada"}`, caller)
		}
	}
	d.differs("status 200", "40301", "POST /ADA", "", asAda)
}

func TestNtfyCredentials(t *testing.T) {
	d := newClosedDuet(t, 26, "NTFY_AUTH_ACCESS=ada:ada:rw,*:news:rw")
	inQuery := func(header string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(strings.TrimPrefix(header, "Authorization: ")))
	}
	for _, header := range []string{
		basicLogin("ada:secret"), basicLogin("ada:wrong"), basicLogin("ADA:secret"), basicLogin("nobody:secret"), basicLogin("ada"),
		basicLogin(":" + adaToken), basicLogin("*:"), asAda, "Authorization: Bearer tk_wrong", "Authorization: Basic !",
		"Authorization: vapid t=a,k=b", "Authorization: " + adaToken,
		strings.Replace(basicLogin("ada:secret"), "Basic", "basic", 1),
	} {
		d.same("GET /ada/auth", "", header)
	}
	for _, header := range []string{basicLogin("ada:secret"), basicLogin(":" + adaToken), asAda, "Bearer tk_wrong", "vapid t=a"} {
		d.same("POST /ada?auth="+inQuery(header), "")
	}
	const wrong = "Authorization: Bearer tk_wrong"
	d.same("GET /ada/auth?authorization="+inQuery(asAda), "", wrong)
	d.refused(40101, "GET /ada/auth?auth="+inQuery(wrong), "", asAda)
	d.refused(40101, "GET /no/such/page/here", "", wrong)

	d.differs("40101", "status 200", "GET /v1/health", "", wrong)
	d.differs("40101", "status 200", "GET /ada/auth", "", "Authorization: bearer "+adaToken)
	d.differs("40101", "status 200", "POST /news", "", "Authorization: Bearer eyJh.eyJi.c")
	d.same("POST /news", "", "Authorization: Bearer")
	d.differs("50001", "40101", "GET /ada/auth?auth=!", "")
}
