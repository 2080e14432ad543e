package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/certificate"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
	"github.com/tacet-push/tacet/internal/test/testca"
	"github.com/tacet-push/tacet/internal/test/testcert"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

var newFormat = flag.String("write-format", "", "add an installation of the present format to "+formatsFolder+", under this `name`")

const formatSettings = `base-url: https://push.example.org
listen-http: 127.0.0.1:0
listen-https: 127.0.0.1:0
acme-email: admin@example.org
acme-directory: https://%s/dir
log-level: error
enable-metrics: true
cache-file: cache.db
attachment-cache-dir: files
auth-file: auth.db
auth-default-access: deny-all
auth-access: ["*:up*:write-only"]
auth-bootstrap-user: phone
unifiedpush-ownership: true
wake-listen: 127.0.0.1:0
wake-origin: https://wake.example.org
wake-gateways: [{origin: "https://wake.example.org", pin: "%064d"}]
push-apps: [{id: org.example.chat, apns: {key-file: apns.p8, key-id: ABCDE12345, team-id: TEAM567890}}]
web-push-file: browsers.db
web-push-email-address: admin@example.org
web-push-public-key: BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8
web-push-private-key: yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw
`

func TestWriteFormat(t *testing.T) {
	if *newFormat == "" {
		t.Skip("it runs only with -write-format")
	}
	defer testpg.Stop()
	folder, backup := must.Get(filepath.Abs(filepath.Join(formatsFolder, *newFormat))), must.Get(filepath.Abs(filepath.Join(backupsFolder, *newFormat)))
	t.Setenv("SUDO_USER", "ann") // for the audit trail
	enterCopy(t, t.TempDir())
	ca := startAuthority(t)
	ensure(os.WriteFile(settingsFile, fmt.Appendf(nil, formatSettings, ca.Listen, 1), 0o600))
	t.Run("certificate", func(t *testing.T) { orderCertificate(t, ca) })
	recorded := answers{At: time.Now().UTC().Truncate(time.Hour)}
	recorded.Exchanges = liveThroughADay(t, recorded.At)

	runAt(t, recorded.At, "backup", "--with-key", backup)
	writeDump(t, recorded.At)
	remove("*.lock", "*/*.lock", "*.before-*", "*/*.before-*", "apns.p8", "bootstrap-password")
	ensure(os.CopyFS(folder, os.DirFS("."))) // which replaces no file

	record := func(question *exchange, got exchange) {
		if question.Lines != nil { // these name the lines that matter
			got.Lines = slices.DeleteFunc(got.Lines, func(line string) bool {
				return !slices.ContainsFunc(question.Lines, func(start string) bool { return strings.HasPrefix(line, start) })
			})
		}
		*question = got
	}
	enterCopy(t, folder)
	recorded.ask(t, onSQLite, record)
	enterCopy(t, folder)
	usePostgreSQL(loadDump(t))
	recorded.ask(t, onPostgreSQL, func(question *exchange, got exchange) {
		if question.Only == onPostgreSQL {
			record(question, got)
		}
	})
	ensure(os.WriteFile(filepath.Join(folder, answersFile), append(must.Get(json.MarshalIndent(recorded, "", "\t")), '\n'), 0o644))
}

// writeDump moves the data to PostgreSQL. A crash and an expiry there fill what only that store has.
func writeDump(t *testing.T, at time.Time) {
	url, settings := testpg.Database(t), must.Get(os.ReadFile(settingsFile))
	runAt(t, at, "migrate", "--database-url="+url, "to-postgresql")
	ensure(testpg.Exec(url, "TRUNCATE tacet.intact"))
	usePostgreSQL(url)
	expireAt(t, at)
	ensure(os.WriteFile(settingsFile, settings, 0o600))

	programs := filepath.Dir(must.Get(filepath.EvalSymlinks(must.Get(testpg.Find()))))
	dump := must.Get(exec.Command(filepath.Join(programs, "pg_dump"), "--inserts", "--no-owner", url).Output())
	// Only psql reads the lines with a backslash, and older servers lack some of the timeouts.
	ensure(os.WriteFile(dumpFile, regexp.MustCompile(`(?m)^(\\|--$|-- (Name|Data)|SET \w+_timeout ).*\n+`).ReplaceAll(dump, nil), 0o600))
}

// startAuthority starts a Pebble that takes every challenge as met, and so connects to nothing.
func startAuthority(t *testing.T) testca.Options {
	spare, folder := must.Get(net.Listen("tcp", "127.0.0.1:0")), t.TempDir()
	ca := testca.Options{Listen: spare.Addr().String(), Lifetime: 90 * day, Identity: must.Get(testcert.Write(folder))}
	pebble := exec.Command(must.Get(programs.Find("pebble")), must.Get(ca.Write(folder))...)
	pebble.Env = append(slices.Clone(testca.Environment), "PEBBLE_VA_ALWAYS_VALID=1")
	ensure(spare.Close())
	ensure(pebble.Start())
	t.Cleanup(func() { _, _ = pebble.Process.Kill(), pebble.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", ca.Listen); err == nil && conn.Close() == nil {
			break
		}
	}
	return ca
}

// orderCertificate stores an account and a certificate.
func orderCertificate(t *testing.T, ca testca.Options) {
	settings, challenges := loadSettings(t), must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer challenges.Close()
	settings.Listen.HTTP = []string{challenges.Addr().String()}
	stores := openStores(t, settings)
	must.Get(stores.Access(acl.Deny))
	ctx, done := context.WithTimeout(t.Context(), time.Minute)
	defer done()
	acme := must.Get(certificate.NewACME(certificate.Options{
		Settings: settings, Table: stores.Certificates(), Roots: ca.Identity.Trust.RootCAs, Log: slog.Default(), Count: func(string) { done() },
	}))
	defer acme.Close()
	acme.Run(ctx)
	if expires, err := acme.State(); expires.IsZero() {
		t.Fatalf("there is no certificate: %v", err)
	}
}
