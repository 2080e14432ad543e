package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

func TestAnAuthFileInAnotherFolderFindsTheKey(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	must.Succeed(t, os.Mkdir(in.path("cache"), 0o700))
	in.setenv("NTFY_CACHE_FILE=" + in.path("cache/cache.db"))
	in.start()
	in.post("/news", "kept")
	in.stop()

	key := in.path("cache/tacet.key")
	in.setenv("NTFY_AUTH_FILE=" + in.path("auth.db"))
	in.start()
	in.awaitLog("storage-key-file is " + key)
	if got := in.awaitMailed("news").Message; got != "kept" {
		t.Errorf("got %q", got)
	}
	in.stop()

	must.Succeed(t, os.Remove(key))
	if check := launch(t, in.tacet("check")); check.wait() == 0 || !strings.Contains(check.output(), "is sealed, and its key file") {
		t.Errorf("without the key, tacet check said %s", check.output())
	}
}
