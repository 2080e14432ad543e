package server

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

func TestBanFileNamesEachOffenderOnce(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "ban.log")
	f := newAppliance(t, "ban-file="+path, "ban-threshold=5", "ban-weights=403:3,4*:1,40401:0",
		"behind-proxy=true", "visitor-request-limit-exempt-hosts=192.0.2.9")
	for range 5 {
		f.from("2001:db8::1").get("/secret/json").expect(40301)
		f.from("192.0.2.9").get("/secret/json").expect(40301)
		f.from("192.0.2.1").bearing("wrong").get("/secret/json").expect(40101)
		f.from("192.0.2.1").get("/no/such/page/here").expect(40401)
	}
	written, err := os.ReadFile(path)
	must.Succeed(t, err)
	if !regexp.MustCompile(`^\d{4}-\S+Z 2001:db8::1 2001:db8::/64 403 40301\n$`).Match(written) {
		t.Errorf("the file holds %q", written)
	}
}
