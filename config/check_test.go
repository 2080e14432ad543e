package config

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

func TestAllProblemsAreReportedAtOnce(t *testing.T) {
	_, err := Load(invocation{
		file: "bas-url: x\ncache-duration: 1w\n",
		env:  []string{"NTFY_DISALLOWED_TOPICS=a,b/c", "NTFY_DATABASE_URL=postgres://db"},
		args: []string{"-p", "all"},
	}.command(t))
	wantProblems(t, err,
		`server.yml:1: unknown key "bas-url"; did you mean base-url?`,
		"server.yml:2: cache-duration: not a duration",
		"variable NTFY_DISALLOWED_TOPICS: item 2 of disallowed-topics: a topic is",
		"flag --auth-default-access: auth-default-access: a permission is",
		"variable NTFY_DATABASE_URL: database-url: it needs storage-key-file",
	)
}

func TestKeysThatContradictEachOther(t *testing.T) {
	for file, want := range map[string]string{
		"auth-users: ann:" + testHash + ":user":    "1: auth-users: there is no access control without auth-file",
		"auth-access: everyone:up*:wo":             "1: auth-access: there is no access control without auth-file",
		"auth-bootstrap-user: phone":               "1: auth-bootstrap-user: there is no access control without auth-file",
		"unifiedpush-ownership: true":              "1: unifiedpush-ownership: there is no access control without auth-file",
		"auth-file: a.db\ncache-file: ./x/../a.db": "2: cache-file: it is the same file as auth-file",
		"cache-file: a.db\nstorage-key-file: a.db": "2: storage-key-file: it is the same file as cache-file",
	} {
		_, err := Load(invocation{file: file}.command(t))
		wantProblems(t, err, "server.yml:"+want)
	}
}

func TestLinkedDatabasesAreTheSameFile(t *testing.T) {
	cmd := invocation{file: "auth-file: a.db\ncache-file: b.db"}.command(t)
	writeFile(t, "a.db", "")
	if err := os.Symlink("a.db", "b.db"); err != nil {
		t.Fatal(err)
	}
	_, err := Load(cmd)
	wantProblems(t, err, "server.yml:2: cache-file: it is the same file as auth-file")
}

func TestStorageKeyLiesBesideADatabase(t *testing.T) {
	for file, want := range map[string]string{
		"cache-file: /c/cache.db":                        "/c/tacet.key",
		"cache-file: /c/cache.db\nauth-file: /a/auth.db": "/a/tacet.key",
		"auth-file: auth.db":                             "tacet.key",
	} {
		if got := mustLoad(t, invocation{file: file}.command(t)).StorageKeyFile; got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestStorageKeyIsFoundAfterADatabaseIsAdded(t *testing.T) {
	cmd := invocation{file: "cache-file: cache/cache.db\nauth-file: auth.db"}.command(t)
	must.Succeed(t, os.Mkdir("cache", 0o700))
	writeFile(t, "cache/cache.db", "")
	writeFile(t, "cache/tacet.key", "")
	wantLines(t, mustLoad(t, cmd).Warnings, "default: storage-key-file is cache/tacet.key, and also seals a database in another folder")

	writeFile(t, "auth.db", "")
	later := mustLoad(t, cmd)
	wantLines(t, later.Warnings)
	if later.StorageKeyFile != "cache/tacet.key" {
		t.Errorf("the key is %s", later.StorageKeyFile)
	}
}

func TestSettingsThatAreCutShort(t *testing.T) {
	const uploads = "\nattachment-cache-dir: files\nbase-url: https://push.example.org"
	for file, by := range map[string]string{
		"attachment-expiry-duration: 7d":                                          "cache-duration",
		"attachment-file-size-limit: 200M":                                        "visitor-attachment-total-size-limit",
		"attachment-file-size-limit: 1G\nvisitor-attachment-total-size-limit: 1G": "visitor-attachment-daily-bandwidth-limit",
		"attachment-file-size-limit: 2M\nattachment-total-size-limit: 1M":         "attachment-total-size-limit",
		"visitor-attachment-total-size-limit: 6G":                                 "attachment-total-size-limit",
		"message-size-limit: 4K\ncache-size-limit: 20K":                           "cache-size-limit",
		"visitor-message-daily-limit: 20000":                                      "visitor-request-limit-replenish",
		"visitor-topic-creation-limit-burst: 20000":                               "global-topic-limit",
		"upstream-destination-limit-burst: 20000":                                 "upstream-limit-burst",
		"wake-address-limit-burst: 20000":                                         "wake-connection-limit-burst",
	} {
		name, _, _ := strings.Cut(file, ":")
		wantLines(t, mustLoad(t, invocation{file: file + uploads}.command(t)).Warnings, "server.yml:1: "+name+" is cut short by "+by)
	}
}

func TestWarnings(t *testing.T) {
	for file, want := range map[string]string{
		"auth-default-access: deny-all":            "auth-default-access does nothing without auth-file: THE SERVER IS OPEN",
		"keepalive-interval: 77s":                  "keepalive-interval is 77s or more",
		"message-size-limit: 4097":                 "message-size-limit is above 4K",
		"message-size-limit: 6M":                   "message-size-limit is above the largest, 5M",
		"cache-duration: 59s":                      "cache-duration is below manager-interval",
		"cache-startup-queries: |\n  a;\n  b = c;": "cache-startup-queries is not needed",
		"auth-access-cache: true":                  "auth-access-cache is not needed",
		"default-host: https://push.example.org":   "default-host belongs in client.yml",
		"subscribe:\n  - topic: a":                 "subscribe belongs in client.yml",
		"listen-admin-unix: /run/admin.sock":       "listen-admin-unix is not needed",
		"experimental_cluster_role: active":        "experimental-cluster-role is not needed",
		"stripe-secret-key: x":                     "stripe-secret-key is not offered",
		"database-replica-urls:\n  - x":            "database-replica-urls is not offered: every node reads from the primary",
		"admin-listen: :2587\nauth-file: a.db":     "admin-listen is not on loopback",
	} {
		wantLines(t, mustLoad(t, invocation{file: file}.command(t)).Warnings, "server.yml:1: "+want)
	}
	for _, file := range []string{
		"web-root: disable", "enable-login: false", "upstream-base-url: ''", "database-replica-urls: []",
		"keepalive-interval: 76s", "websocket-keepalive-interval: 10m", "cache-duration: 0",
		"ban-weights: 42909:2,50701:0.05,41002:0.05",
	} {
		wantLines(t, mustLoad(t, invocation{file: file}.command(t)).Warnings)
	}
	irregular := invocation{env: []string{"NTFY_BATCH_SIZE=10"}}
	wantLines(t, mustLoad(t, irregular.command(t)).Warnings, "variable NTFY_BATCH_SIZE: cache-batch-size is not needed")
}

func TestNothingSecretIsQuoted(t *testing.T) {
	const secret = "s3cr3tmark"
	files := []string{secret + ": x", "auth-access: *" + secret, "a: {b: *" + secret + "}", "auth-file: a\nauth-tokens: " + secret + ":ann"}
	for _, k := range new(draft).keys() {
		for _, text := range []string{secret, secret + "!", "ann:" + secret + "!:user", "https://ann:" + secret + "@host/"} {
			files = append(files, k.name+": "+text)
		}
	}
	isolate(t)
	cmd := parseArgs(t, "user", "add") // fewer flags make each load quicker
	for _, file := range files {
		writeFile(t, "server.yml", file)
		var said string
		if config, err := Load(cmd); err != nil {
			said = err.Error()
		} else {
			said = strings.Join(config.Warnings, "\n")
		}
		if strings.Contains(said, secret) {
			t.Errorf("%q gave %q", file, said)
		}
	}
}

func writeKeyPair(t *testing.T, name string) {
	t.Helper()
	files := must.Get(testcert.Write(t.TempDir()))
	writeFile(t, name+".crt", string(must.Get(os.ReadFile(files.Cert))))
	writeFile(t, name+".key", string(must.Get(os.ReadFile(files.Key))))
}

func TestOnlyServingChecksListeners(t *testing.T) {
	isolate(t)
	writeKeyPair(t, "a")
	writeKeyPair(t, "b")
	for args, want := range map[string][]string{
		"-l - -L :443 -E a.crt -K a.key": nil,
		"-l - -U tacet.sock":             nil,
		"-l -":                           {"flag --listen-http: listen-http: the server would listen nowhere"},
		"--listen-http=":                 {"flag --listen-http: listen-http: the server would listen nowhere"},
		"-L :443 -E a.crt -K b.key":      {"flag --cert-file: cert-file: it makes no pair with key-file"},
		"-L :443 -E gone.crt": {
			"flag --cert-file: cert-file: cannot read the file (no such file",
			"flag --listen-https: listen-https: HTTPS needs key-file",
		},
	} {
		cmd := parseArgs(t, strings.Fields("serve "+args)...)
		mustLoad(t, cmd)
		_, err := LoadForServing(cmd)
		wantProblems(t, err, want...)
	}
}

func TestHostNamesAreResolved(t *testing.T) {
	file := "visitor-request-limit-exempt-hosts: synapse, 192.0.2.1, gone.invalid\nproxy-trusted-hosts: [synapse]"
	d := must.Get(newDraft(invocation{file: file}.command(t)))
	d.resolveHosts(func(ctx context.Context, _, host string) ([]netip.Addr, error) {
		if _, bounded := ctx.Deadline(); !bounded || host != "synapse" {
			return nil, errors.New("no such host")
		}
		return []netip.Addr{netip.MustParseAddr("::ffff:192.0.2.2"), netip.MustParseAddr("2001:db8::2")}, nil
	})
	config := must.Get(d.finish())
	want := networks("192.0.2.1/32", "192.0.2.2/32", "2001:db8::2/128")
	if !slices.Equal(config.Limits.Exempt, want) || !slices.Equal(config.Proxy.Trusted, want[1:]) {
		t.Errorf("got %v and %v, want %v and %v", config.Limits.Exempt, config.Proxy.Trusted, want, want[1:])
	}
	wantLines(t, config.Warnings, "server.yml:1: item 3 of visitor-request-limit-exempt-hosts names a host that does not resolve")
}

func TestAnIPv6TunnelNeedsItsLeastMTU(t *testing.T) {
	const file = "wireguard-mtu: 1279\nwireguard-listen: :51820\nbase-url: http://[2001:db8::1]\nauth-file: a.db\nwireguard-endpoint: 192.0.2.1:51820"
	_, err := Load(invocation{file: file}.command(t))
	wantProblems(t, err, "server.yml:1: wireguard-mtu: IPv6 needs 1280 or more")
}
