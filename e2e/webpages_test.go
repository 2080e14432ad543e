package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

var webUser, webAdmin = account{"ann", "pässword"}, account{"root", "secret"}

// TestWebPages shares one browser. Each installation has an origin, and so storage, of its own.
func TestWebPages(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, chromium){
		"inbox": testInbox, "markup": testInboxMarkup, "account": testInboxAccountAndPush, "console": testConsole,
		"invitations": testInvitations, "console in trouble": testConsoleInTrouble,
		"keeping": testInboxKeeping, "following": testInboxFollowsTheAccount, "touch": testInboxByTouch,
		"publishing": testInboxPublishing, "trouble": testInboxInTrouble, "logins": testInboxLogins,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, browser)
		})
	}
}

// newWebInstallation has the two accounts, of which the user may use news*.
func newWebInstallation(t *testing.T) *installation {
	t.Helper()
	in := newInstallation(t)
	in.setenv("NTFY_AUTH_FILE=auth.db", "NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_ENABLE_LOGIN=true", "NTFY_ENABLE_METRICS=true",
		"NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1", "NTFY_AUTH_USERS=root:"+passwordHash(t, webAdmin)+":admin")
	return in
}

func (in *installation) addWebUser() {
	in.t.Helper()
	in.request(http.MethodPost, "/v1/users", fmt.Sprintf(`{"username":"ann","hash":%q}`, passwordHash(in.t, webUser)), loginOf(webAdmin))
	in.grantNews()
}

func (in *installation) grantNews() {
	in.t.Helper()
	in.request(http.MethodPost, "/v1/users/access", `{"username":"ann","topic":"news*","permission":"rw"}`, loginOf(webAdmin))
}

func loginOf(user account) string { return basicLogin(user.name + ":" + user.password) }
