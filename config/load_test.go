package config

import (
	"context"
	"io"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ban"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/matrix"
)

const (
	testHash  = "$2a$10$abcdefghijklmnopqrstuuABCDEFGHIJKLMNOPQRSTUVWXYZ01234"
	testToken = "tk_abcdefghijklmnopqrstuvwxyz012"
)

// An invocation is all that an operator gives to one run.
type invocation struct {
	file string // the content of server.yml, the default file in tests
	env  []string
	args []string
}

// isolate moves the test to an empty folder, away from this machine's settings.
func isolate(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TACET_") || strings.HasPrefix(name, "NTFY_") {
			t.Setenv(name, "")
		}
	}
	saved, savedVolume := defaultFiles, volumeFile
	defaultFiles, volumeFile = []string{"server.yml", "ntfy.yml"}, "volume.yml"
	t.Cleanup(func() { defaultFiles, volumeFile = saved, savedVolume })
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// parseArgs returns the command that the arguments select, with its flags parsed.
func parseArgs(t *testing.T, args ...string) *cli.Command {
	t.Helper()
	var selected *cli.Command
	action := func(_ context.Context, cmd *cli.Command) error {
		selected = cmd
		return nil
	}
	root := &cli.Command{Writer: io.Discard, ErrWriter: io.Discard, Flags: LogFlags(), Commands: []*cli.Command{
		{Name: "serve", Flags: Flags(), Action: action},
		{Name: "user", Flags: AccessFlags(), Commands: []*cli.Command{{Name: "add", Action: action}}},
	}}
	if err := root.Run(t.Context(), append([]string{"tacet"}, args...)); err != nil {
		t.Fatal(err)
	}
	return selected
}

func (in invocation) command(t *testing.T) *cli.Command {
	t.Helper()
	isolate(t)
	if in.file != "" {
		writeFile(t, "server.yml", in.file)
	}
	for _, variable := range in.env {
		name, text, _ := strings.Cut(variable, "=")
		t.Setenv(name, text)
	}
	return parseArgs(t, append([]string{"serve"}, in.args...)...)
}

func mustLoad(t *testing.T, cmd *cli.Command) *Config {
	t.Helper()
	config, err := Load(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func wantConfig(t *testing.T, got, want *Config) {
	t.Helper()
	for field := range reflect.TypeFor[Config]().Fields() {
		if !field.IsExported() {
			continue
		}
		of := func(c *Config) reflect.Value { return reflect.ValueOf(*c).FieldByIndex(field.Index) }
		if !reflect.DeepEqual(of(got).Interface(), of(want).Interface()) {
			t.Errorf("%s:\n got %+v\nwant %+v", field.Name, of(got), of(want))
		}
	}
}

// wantLines checks that each line begins as wanted, and that there are no others.
func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got:\n%s\nwant lines that begin:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	var got []string
	if err != nil {
		got = strings.Split(err.Error(), "\n")
	}
	wantLines(t, got, want...)
}

func networks(texts ...string) []netip.Prefix {
	var prefixes []netip.Prefix
	for _, text := range texts {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return prefixes
}

func defaults() *Config {
	return &Config{
		Listen:                     Listen{HTTP: []string{":80"}},
		ACME:                       acmeDefaults,
		Proxy:                      Proxy{Header: "X-Forwarded-For"},
		KeepaliveInterval:          45 * time.Second,
		WebSocketKeepaliveInterval: 45 * time.Second,
		ManagerInterval:            time.Minute,
		Cluster:                    Cluster{DrainDelay: 5 * time.Second, DrainDuration: 15 * time.Second},
		CacheDuration:              12 * time.Hour,
		CacheSizeLimit:             1 << 30,
		MessageSizeLimit:           4096,
		MessageDelayLimit:          72 * time.Hour,
		TemplateDir:                "/etc/ntfy/templates",
		Private:                    Private{Public: ReachAll},
		Tunnel:                     Tunnel{MTU: 1280},
		Attachments:                Attachments{TotalSize: 5 << 30},
		Ban:                        ban.Settings{Window: 10 * time.Minute, Threshold: 100, Weights: []ban.Weight{{Prefix: "42909", Count: 10}}},
		Auth:                       Auth{DefaultAccess: acl.ReadWrite},
		Limits: acl.Limits{
			Emails:                ratelimit.Rate{Burst: 16, Replenish: time.Hour},
			MessageExpiry:         12 * time.Hour,
			Attachments:           acl.AttachmentQuota{FileSize: 15 << 20, TotalSize: 100 << 20, Bandwidth: 500 << 20, Expiry: 3 * time.Hour},
			Grouping:              ipaddr.Grouping{IPv4: 32, IPv6: 64},
			Requests:              ratelimit.Rate{Burst: 60, Replenish: 5 * time.Second},
			NewTopics:             ratelimit.Rate{Burst: 100, Replenish: time.Minute},
			Subscriptions:         30,
			Topics:                15000,
			EndpointPushes:        ratelimit.Rate{Burst: 1000, Replenish: time.Second},
			UnreadPushes:          ratelimit.Rate{Burst: 1000, Replenish: 100 * time.Millisecond},
			FirstReads:            ratelimit.Rate{Burst: 20000, Replenish: time.Second},
			EndpointSubscriptions: 20000,
		},
		Web:           Web{Root: "/"},
		WebPush:       defaultWebPush(""),
		UnifiedPush:   UnifiedPush{Topics: topic.Patterns{"up*"}, Retention: 14 * 24 * time.Hour},
		MatrixPayload: matrix.ModeIDs,
		Wake:          wakeDefaults,
		Upstream: Upstream{
			Firebase:       FCM{URL: must.Get(origin.Parse("https://fcm.googleapis.com"))},
			PerDestination: ratelimit.Rate{Burst: 60, Replenish: time.Second}, Overall: ratelimit.Rate{Burst: 10000, Replenish: time.Millisecond},
		},
		Marmot: defaultMarmot,
	}
}

func TestDefaults(t *testing.T) {
	wantConfig(t, mustLoad(t, invocation{}.command(t)), defaults())
}

func TestApplianceFile(t *testing.T) {
	got, err := LoadForServing(invocation{file: string(must.Get(os.ReadFile("../server.yml")))}.command(t))
	if err != nil {
		t.Fatal(err)
	}
	want := defaults()
	want.File = "server.yml"
	want.BaseURL = must.Get(origin.Parse("http://127.0.0.1:2586"))
	want.Upstream.Relay.BaseURLs = []string{"http://127.0.0.1:2586"}
	want.Listen.HTTP = []string{"127.0.0.1:2586"}
	want.CacheFile, want.StorageKeyFile = "./data/cache.db", "data/tacet.key"
	want.Auth = Auth{File: "./data/auth.db", DefaultAccess: acl.Deny, BootstrapUser: "phone"}
	want.UnifiedPush.Ownership, want.Web.Root = true, ""
	if err := want.Auth.Declared.AddRule("*:up*:write-only"); err != nil {
		t.Fatal(err)
	}
	wantConfig(t, got, want)
}

func TestEveryKeyReachesItsField(t *testing.T) {
	// No two keys of a type share a value, so that a crossed binding shows.
	settings := [][2]string{
		{"base-url", "https://push.example.org/"}, {"base-url-aliases", "http://10.8.0.1:2586"},
		{"listen-http", ":8080, [::1]:8081"}, {"listen-https", ":8443"},
		{"cert-file", "cert.pem"}, {"key-file", "key.pem"},
		{"listen-unix", "tacet.sock"}, {"listen-unix-mode", "0660"},
		{"behind-proxy", "true"}, {"proxy-forwarded-header", "Forwarded"}, {"proxy-trusted-hosts", "10.1.2.3/8, ::1"},
		{"keepalive-interval", "20s"}, {"websocket-keepalive-interval", "4m"},
		{"cache-file", "cache.db"}, {"storage-key-file", "keys/master"},
		{"cache-duration", "3d"}, {"cache-size-limit", "2G"}, {"message-size-limit", "3K"},
		{"manager-interval", "30s"}, {"disallowed-topics", "one,two"},
		{"auth-file", "auth.db"}, {"auth-default-access", "ro"}, {"auth-bootstrap-user", "phone"},
		{"auth-users", "ann:" + testHash + ":user"}, {"auth-access", "ann:up*:ro"}, {"auth-tokens", "ann:" + testToken},
		{"matrix-payload", "wake,org.kde.neochat:full"}, {"unifiedpush-topics", "up*,push_*"}, {"unifiedpush-ownership", "true"}, {"unifiedpush-retention", "2d"}, {"alarm-topic", "alarms"},
		{"unifiedpush-push-limit-burst", "1"}, {"unifiedpush-push-limit-replenish", "0"},
		{"unifiedpush-unread-limit-burst", "2"}, {"unifiedpush-unread-limit-replenish", "2s"},
		{"unifiedpush-first-read-limit-burst", "3"}, {"unifiedpush-first-read-limit-replenish", "3s"},
		{"unifiedpush-subscription-limit", "4"}, {"global-topic-limit", "50"}, {"visitor-subscription-limit", "6"},
		{"visitor-request-limit-burst", "7"}, {"visitor-request-limit-replenish", "7s"},
		{"visitor-request-limit-exempt-hosts", "192.0.2.1"}, {"visitor-message-daily-limit", "8"},
		{"visitor-topic-creation-limit-burst", "9"}, {"visitor-topic-creation-limit-replenish", "9s"},
		{"visitor-prefix-bits-ipv4", "24"}, {"visitor-prefix-bits-ipv6", "48"},
		{"log-level", "WARN"}, {"log-level-overrides", "tag=matrix -> debug"},
		{"log-format", "json"}, {"no-log-dates", "true"}, {"log-file", "tacet.log"},
		{"enable-metrics", "true"}, {"metrics-listen-http", ":9090"}, {"profile-listen-http", "localhost:6060"},
		{"message-delay-limit", "11s"}, {"template-dir", "templates/"}, {"backup-dir", "backups"}, {"web-push-file", "browsers.db"},
		{"attachment-cache-dir", "files"}, {"attachment-total-size-limit", "120"}, {"attachment-file-size-limit", "13"},
		{"attachment-expiry-duration", "14s"}, {"visitor-attachment-total-size-limit", "110"},
		{"visitor-attachment-daily-bandwidth-limit", "15"}, {"enable-login", "true"}, {"enable-signup", "true"},
		{"smtp-sender-addr", "mail.example.org:587"}, {"smtp-sender-from", "push@example.org"},
		{"smtp-sender-user", "push"}, {"smtp-sender-pass", "secret"}, {"smtp-sender-verify", "true"},
		{"smtp-server-listen", ":25"}, {"smtp-server-domain", "example.org"}, {"smtp-server-addr-prefix", "to-"},
		{"visitor-email-limit-burst", "16"}, {"visitor-email-limit-replenish", "16s"},
		{"private-networks", "10.8.0.0/24"}, {"public-access", "pushes"}, {"public-device-access", "true"}, {"wireguard-listen", ":51820"},
		{"wireguard-endpoint", "vpn.example.org:51821"}, {"wireguard-address", "192.0.2.7"}, {"wireguard-network", "10.9.0.1/24"},
		{"wireguard-forward", "8448:[::1]:8008"}, {"wireguard-mtu", "1300"},
		{"database-url", "postgres://db/tacet"}, {"drain-delay", "41s"}, {"drain-duration", "42s"},
		{"ban-file", "ban.log"}, {"ban-window", "17s"}, {"ban-threshold", "17"}, {"ban-weights", "4*:2"},
		{"upstream-base-url", "https://relay.example.org"}, {"upstream-access-token", "tk_relay"}, {"upstream-topics", "alerts"},
		{"upstream-window", "18s"}, {"upstream-delay", "19s"}, {"upstream-proxy", "socks5://[::1]:9050"},
		{"firebase-key-file", "firebase.json"}, {"firebase-url", "https://fcm.example.org"},
		{"upstream-destination-limit-burst", "20"}, {"upstream-destination-limit-replenish", "20s"},
		{"upstream-limit-burst", "21"}, {"upstream-limit-replenish", "21s"},
	}
	want := &Config{
		BaseURL:        must.Get(origin.Parse("https://push.example.org")),
		BaseURLAliases: []origin.Origin{must.Get(origin.Parse("http://10.8.0.1:2586"))},
		Listen: Listen{
			HTTP: []string{":8080", "[::1]:8081"}, HTTPS: []string{":8443"}, CertFile: "cert.pem", KeyFile: "key.pem",
			Unix: "tacet.sock", UnixMode: 0o660, Metrics: ":9090", Profile: "localhost:6060",
		},
		Proxy:             Proxy{Behind: true, Header: "Forwarded", Trusted: networks("10.0.0.0/8", "::1/128")},
		KeepaliveInterval: 20 * time.Second, WebSocketKeepaliveInterval: 4 * time.Minute, ManagerInterval: 30 * time.Second,
		StorageKeyFile: "keys/master", CacheFile: "cache.db", CacheDuration: 72 * time.Hour,
		CacheSizeLimit: 2 << 30, MessageSizeLimit: 3072, DisallowedTopics: []topic.Name{"one", "two"},
		Auth:              Auth{File: "auth.db", DefaultAccess: acl.Read, BootstrapUser: "phone"},
		MessageDelayLimit: 11 * time.Second, TemplateDir: "templates/", BackupDir: "backups", WebPush: defaultWebPush("browsers.db"), Web: Web{Root: "/"},
		Attachments: Attachments{Dir: "files", TotalSize: 120}, Accounts: Accounts{Login: true, Signup: true},
		Cluster: Cluster{"postgres://db/tacet", 41 * time.Second, 42 * time.Second},
		Private: Private{Networks: networks("10.8.0.0/24"), Public: ReachPushes, Devices: true},
		Tunnel: Tunnel{
			Listen: ":51820", Endpoint: "vpn.example.org:51821", Address: netip.MustParseAddr("192.0.2.7"),
			Network: networks("10.9.0.0/24")[0], MTU: 1300, Forwards: []Forward{{8448, "[::1]:8008"}},
		},
		Mail: Mail{
			SenderAddr: "mail.example.org:587", From: "push@example.org", User: "push", Password: "secret", Verify: true,
			Listen: ":25", Domain: "example.org", Prefix: "to-",
		},
		Ban: ban.Settings{File: "ban.log", Window: 17 * time.Second, Threshold: 17, Weights: []ban.Weight{{Prefix: "4", Count: 2}}},
		Limits: acl.Limits{
			Emails: ratelimit.Rate{Burst: 16, Replenish: 16 * time.Second}, MessageExpiry: 72 * time.Hour,
			Attachments:           acl.AttachmentQuota{FileSize: 13, TotalSize: 110, Bandwidth: 15, Expiry: 14 * time.Second},
			EndpointPushes:        ratelimit.Rate{Burst: 1},
			UnreadPushes:          ratelimit.Rate{Burst: 2, Replenish: 2 * time.Second},
			FirstReads:            ratelimit.Rate{Burst: 3, Replenish: 3 * time.Second},
			Requests:              ratelimit.Rate{Burst: 7, Replenish: 7 * time.Second},
			NewTopics:             ratelimit.Rate{Burst: 9, Replenish: 9 * time.Second},
			EndpointSubscriptions: 4, Topics: 50, Subscriptions: 6, DailyMessages: 8,
			Grouping: ipaddr.Grouping{IPv4: 24, IPv6: 48}, Exempt: networks("192.0.2.1/32"),
		},
		UnifiedPush: UnifiedPush{Topics: topic.Patterns{"up*", "push_*"}, Ownership: true, Retention: 48 * time.Hour},
		AlarmTopic:  "alarms",
		Log: Log{
			Level: slog.LevelWarn, Overrides: []logging.Override{{Field: "tag", Value: "matrix", Level: slog.LevelDebug}},
			Format: logging.Format{JSON: true, NoDates: true}, File: "tacet.log",
		},
		Upstream: Upstream{
			Relay: Relay{
				URL: must.Get(origin.Parse("https://relay.example.org")), AccessToken: "tk_relay", Topics: topic.Patterns{"alerts"},
				Window: 18 * time.Second, BaseURLs: []string{"https://push.example.org", "http://10.8.0.1:2586"},
			},
			Firebase: FCM{KeyFile: "firebase.json", URL: must.Get(origin.Parse("https://fcm.example.org"))},
			Proxy:    &url.URL{Scheme: "socks5", Host: "[::1]:9050"}, Delay: 19 * time.Second,
			PerDestination: ratelimit.Rate{Burst: 20, Replenish: 20 * time.Second}, Overall: ratelimit.Rate{Burst: 21, Replenish: 21 * time.Second},
		},
		MatrixPayload: matrix.ModeWake, MatrixAppPayloads: map[string]matrix.Mode{"org.kde.neochat": matrix.ModeFull}, EnableMetrics: true,

		Marmot: defaultMarmot,
	}
	want.ACME = acmeDefaults // TestACMEKeysReachTheirFields changes them
	want.Wake = wakeDefaults // TestWakeKeysReachTheirFields changes them
	declared := &want.Auth.Declared
	wantProblems(t, declared.AddUser("ann:"+testHash+":user"))
	wantProblems(t, declared.AddRule("ann:up*:ro"))
	wantProblems(t, declared.AddToken("ann:"+testToken))

	var file, flags, tacetEnv, ntfyEnv invocation
	for _, s := range settings {
		variable := strings.ToUpper(strings.ReplaceAll(s[0], "-", "_")) + "=" + s[1]
		file.file += s[0] + ": '" + s[1] + "'\n"
		flags.args = append(flags.args, "--"+s[0]+"="+s[1])
		tacetEnv.env = append(tacetEnv.env, "TACET_"+variable)
		ntfyEnv.env = append(ntfyEnv.env, "NTFY_"+variable)
	}
	for name, in := range map[string]invocation{"file": file, "flags": flags, "TACET": tacetEnv, "NTFY": ntfyEnv} {
		t.Run(name, func(t *testing.T) {
			got := mustLoad(t, in.command(t))
			if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "wireguard-forward makes every device look like a local client") {
				t.Errorf("the warnings are %q", got.Warnings)
			}
			got.File, got.Warnings = "", nil
			wantConfig(t, got, want)
		})
	}
}

func TestPrecedence(t *testing.T) {
	const file = "cache-file: file.db"
	for name, c := range map[string]struct {
		invocation
		want string
	}{
		"file":             {invocation{file: file}, "file.db"},
		"underscores":      {invocation{file: "cache_file: file.db"}, "file.db"},
		"letter":           {invocation{file: "C: file.db"}, "file.db"},
		"NTFY over file":   {invocation{file: file, env: []string{"NTFY_CACHE_FILE=ntfy.db"}}, "ntfy.db"},
		"TACET over NTFY":  {invocation{env: []string{"NTFY_CACHE_FILE=ntfy.db", "TACET_CACHE_FILE=tacet.db"}}, "tacet.db"},
		"empty variable":   {invocation{env: []string{"NTFY_CACHE_FILE=ntfy.db", "TACET_CACHE_FILE="}}, "ntfy.db"},
		"quoted variable":  {invocation{env: []string{`NTFY_CACHE_FILE="ntfy.db"`}}, "ntfy.db"},
		"unknown variable": {invocation{file: file, env: []string{"NTFY_CACHE_FIEL=x"}}, "file.db"},
		"flag over all":    {invocation{file, []string{"TACET_CACHE_FILE=tacet.db"}, []string{"-C", "flag.db"}}, "flag.db"},
		"empty flag":       {invocation{file: file, args: []string{"--cache_file="}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustLoad(t, c.command(t)).CacheFile; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDebugAndTraceBeatTheLevel(t *testing.T) {
	for args, want := range map[string]slog.Level{"": slog.LevelError, "-d": slog.LevelDebug, "--trace -d": logging.LevelTrace} {
		in := invocation{file: "log-level: error", args: strings.Fields(args)}
		if got := mustLoad(t, in.command(t)).Log.Level; got != want {
			t.Errorf("%q: got %v, want %v", args, got, want)
		}
	}
}

func TestAccessFlagsGoBeforeOrAfterTheSubcommand(t *testing.T) {
	isolate(t)
	writeFile(t, "other.yml", "auth-file: a/auth.db\ncache-duration: 2h")
	for _, args := range []string{"user -c other.yml -p deny add ann", "user add -c other.yml -p deny ann", "user -p deny add ann -c other.yml"} {
		want := defaults()
		want.File, want.StorageKeyFile, want.CacheDuration = "other.yml", "a/tacet.key", 2*time.Hour
		want.Limits.MessageExpiry = want.CacheDuration
		want.Auth = Auth{File: "a/auth.db", DefaultAccess: acl.Deny}
		wantConfig(t, mustLoad(t, parseArgs(t, strings.Fields(args)...)), want)
	}
	if got, want := len(AccessFlags()), 1+len(accessKeys); got != want {
		t.Errorf("got %d flags, want %d", got, want)
	}
}

func TestLoadAgainReadsTheFileAnew(t *testing.T) {
	cmd := invocation{file: "log-level: warn", args: []string{"--disallowed-topics", "one", "--disallowed-topics", "two"}}.command(t)
	mustLoad(t, cmd)
	writeFile(t, "server.yml", "log-level: debug")
	want := defaults()
	want.File, want.Log.Level, want.DisallowedTopics = "server.yml", slog.LevelDebug, []topic.Name{"one", "two"}
	wantConfig(t, mustLoad(t, cmd), want)
}

func TestNoTwoKeysShareASpelling(t *testing.T) {
	seen := map[string]bool{"help": true, "h": true}
	for _, flag := range append(Flags(), LogFlags()...) {
		for _, name := range flag.Names() {
			if seen[name] {
				t.Errorf("%s is declared twice", name)
			}
			seen[name] = true
		}
	}
}
