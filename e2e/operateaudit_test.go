package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestOperateAuditTrail(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		in, console, root := newRotationTarget(t, postgres), freeAddress(t), account{"root", "the admin's password"}
		in.setenv("SUDO_USER=ann", "TACET_ADMIN_LISTEN="+console, "NTFY_AUTH_USERS=root:"+passwordHash(t, root)+":admin", "NTFY_ENABLE_LOGIN=true")
		in.addUser(pushUser) // with no server
		load := in.startUnderLedger()
		token := regexp.MustCompile(`tk_\w+`).FindString(outputOf(t, in.tacet("token", "add", pushUser.name)))
		in.run("access", pushUser.name, "upSecretName", "read-only")
		in.run("device", "add", "phone")
		in.run("device", "remove", "phone")
		in.expectAnswer("POST", "/v1/users/access", root.header(), `{"username":"*","topic":"news*","permission":"ro"}`, http.StatusOK, "")
		in.expectAnswer("GET", "/v1/users", account{"root", "a wrong one"}.header(), "", http.StatusUnauthorized, "")
		in.expectAnswer("POST", "/v1/account/password", pushUser.header(), `{"password":"`+pushUser.password+`","new_password":"a new one"}`, http.StatusOK, "")
		in.expectAnswer("PATCH", "/v1/account/settings", http.Header{"Authorization": {"Bearer " + token}}, `{"language":"de"}`, http.StatusOK, "")
		reply, err := in.client.do(http.MethodPost, "http://"+console+"/v1/admin/remove-user", root.header(), strings.NewReader(`"`+pushUser.name+`"`))
		if err != nil || reply.status != http.StatusOK {
			t.Fatalf("the console answered %d, %v", reply.status, err)
		}
		load.finish()
		in.stop()
		in.rotateAgain()

		trail := outputOf(t, in.tacet("audit"))
		_, entries, _ := strings.Cut(regexp.MustCompile(`(?m)^\d\S+ +`).ReplaceAllString(trail, ""), "\n")
		want := `- settings user root: added with role admin
ann command user push_user: added with role user
ann command user push_user: token ` + token[:7] + `… added (never expires)
ann command user push_user: rule for an endpoint added (read-only)
ann command device phone: added with role user; rule for up* added (read-only); token tk_… added (never expires)
ann command device phone: removed
root API logged in
root API everyone: rule for news* added (read-only)
root API login failed
push_user API user push_user: password changed
root console logged in
root console user push_user: removed
ann command key: rotated
`
		got := regexp.MustCompile(`; token tk_\w+…`).ReplaceAllString(regexp.MustCompile(` +`).ReplaceAllString(entries, " "), "; token tk_…")
		if got != want {
			t.Errorf("the trail is\n%s\nwant\n%s", got, want)
		}
	})
}
