package e2e

import "testing"

// pushUser is the account that all of an appliance's phones share.
var pushUser = account{name: "push_user", password: "correct horse battery staple"}

// newAppliance returns an installation with the variables of the ntfy recipe for
// a private push server, which must work unchanged.
func newAppliance(t *testing.T) *installation {
	t.Helper()
	in := newInstallation(t)
	in.setenv(
		"NTFY_WEB_ROOT=disable",
		"NTFY_AUTH_DEFAULT_ACCESS=deny-all",
		"NTFY_KEEPALIVE_INTERVAL=20s",
		"NTFY_CACHE_FILE=cache.db",
		"NTFY_AUTH_FILE=auth.db",
	)
	return in
}

// runRecipeCommands lets anyone push to an endpoint, and only pushUser read one.
func (in *installation) runRecipeCommands() {
	in.t.Helper()
	in.addUser(pushUser)
	in.run("access", "*", "up*", "write-only")
	in.run("access", pushUser.name, "up*", "read-only")
}

// startAppliance follows the whole recipe in its order: the server first, and
// the commands beside it.
func startAppliance(t *testing.T, additions ...func(*installation)) *installation {
	t.Helper()
	in := newAppliance(t)
	for _, add := range additions {
		add(in)
	}
	in.start()
	in.runRecipeCommands()
	return in
}
