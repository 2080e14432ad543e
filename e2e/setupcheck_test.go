package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

func TestCheckRefusesWhatServeWould(t *testing.T) {
	t.Parallel()
	in, spare := newAppliance(t), freeAddress(t)
	in.run("token", "list") // makes the accounts' database and the key
	files := must.Get(testcert.Write(in.dir))
	in.write("text", []byte("neither a key nor a database, but long enough to be taken for either\n"))
	in.run("token", "list", "--auth-file=other/auth.db", "--storage-key-file=other/tacet.key")
	tunnel := "--base-url=https://192.0.2.1 --wireguard-listen=" + spare + " --wireguard-endpoint=192.0.2.2:51820 --key-file=" + files.Key
	in.run(strings.Fields("check " + tunnel + " --cert-file=" + files.Cert)...)

	for flags, cause := range map[string]string{
		tunnel + " --cert-file=missing.pem":                          "cert-file",
		tunnel + " --cert-file=" + files.CA:                          "no pair with key-file",
		"--log-file=missing/tacet.log":                               "log-file",
		"--listen-unix=text":                                         "not a socket",
		"--attachment-cache-dir=text":                                "attachment-cache-dir",
		"--cache-file=text/cache.db":                                 "not a directory",
		"--cache-file=text":                                          "database",
		"--storage-key-file=other/tacet.key":                         "a different key",
		"--storage-key-file=missing.key":                             "is missing",
		"--listen-http=" + spare + " --metrics-listen-http=" + spare: "listen-http",
	} {
		for _, command := range []string{"check", "serve"} {
			in.expectRefusal(cause, strings.Fields(command+" "+flags)...)
		}
	}
	if _, err := os.Stat(in.path("missing.key")); err == nil {
		t.Error("a key was made")
	}
	in.start()
	in.run("check") // its own ports and locks are no obstacle
}
