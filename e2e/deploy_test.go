package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/must"
)

func deployPath(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(moduleRoot, "deploy", name))
	must.Succeed(t, err)
	return path
}

// shipped returns a file of deploy/, with each old text replaced by the new one after it.
func shipped(t *testing.T, name string, oldNew ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(deployPath(t, name))
	must.Succeed(t, err)
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(string(content), pair[0]) {
			t.Fatalf("%s lacks %q", name, pair[0])
		}
	}
	return []byte(strings.NewReplacer(oldNew...).Replace(string(content)))
}

func TestDeployUnitIsValidAndHardened(t *testing.T) {
	t.Parallel()
	analyze, s := systemProgram(t, "systemd-analyze"), newSandbox(t)
	unit := s.write("tacet.service", shipped(t, "systemd/tacet.service", "/usr/bin/tacet", tacetBinary(t)))
	verify := launch(t, s.command(analyze, "verify", "--man=no", unit))
	// A misspelt directive is only a warning.
	if verify.expectSuccess(); strings.Contains(verify.output(), "tacet.service") {
		t.Error("systemd-analyze has complaints")
	}
	outputOf(t, s.command(analyze, "security", "--offline=true", "--threshold=20", unit)) // 2.0 of 10
}

func TestDeployServiceManagerIsNotified(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	manager, err := net.ListenPacket("unixgram", in.path("notify"))
	must.Succeed(t, err)
	defer manager.Close()
	must.Succeed(t, manager.SetDeadline(time.Now().Add(patience)))
	expect := func(want string) {
		t.Helper()
		state := make([]byte, 64)
		if n, _, err := manager.ReadFrom(state); err != nil || string(state[:n]) != want {
			t.Fatalf("the manager heard %q and error %v, want %s", state[:n], err, want)
		}
	}

	in.setenv("NOTIFY_SOCKET=" + in.path("notify"))
	command := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)`).FindSubmatch(shipped(t, "systemd/tacet.service"))
	in.server = launch(t, in.tacet(strings.Fields(string(command[1]))...))
	expect("READY=1")
	in.client.expectGet(t, in.baseURL+"/v1/health", http.StatusOK) // at the first try
	in.stop()
	expect("STOPPING=1")
}

func TestDeployHealthAsksEachKindOfListener(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	in.enableHTTPS()
	in.start("--listen-unix=tacet.sock")
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(in.baseURL, "https://"))
	listeners := [][]string{
		{"health"},
		{"health", "--listen-http=-", "--listen-unix=tacet.sock", "--listen-https="},
		{"health", "--listen-http=-"},
		{"health", "--listen-http=-", "--listen-https=:" + port},
	}
	for _, args := range listeners {
		if got := outputOf(t, in.tacet(args...)); got != "healthy\n" {
			t.Errorf("%q printed %q, want healthy", args, got)
		}
	}
	in.stop()
	for _, args := range listeners {
		in.expectRefusal("not healthy: dial", args...)
	}
	in.expectRefusal("no listener", "health", "--listen-http=-", "--listen-https=")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "It works!") }))
	defer other.Close()
	in.expectRefusal("answered 200 OK, but", "health", "--listen-http", other.Listener.Addr().String())
}

func TestDeployComposeStackFitsTogether(t *testing.T) {
	t.Parallel()
	compose, in := peerProgram(t, "docker-compose"), newInstallation(t)
	args := []string{"--file", deployPath(t, "compose/compose.yml"), "--env-file", deployPath(t, "compose/example.env"), "config", "--format=json"}
	for missing, given := range map[string]string{"REGISTRATION_TOKEN": "ACME_EMAIL=ann@example.org", "ACME_EMAIL": "REGISTRATION_TOKEN=secret"} {
		cmd := in.command(compose, args...)
		cmd.Env = append(cmd.Env, given)
		if p := launch(t, cmd); p.wait() == 0 || !strings.Contains(p.output(), missing) {
			t.Errorf("the stack does not insist on %s", missing)
		}
	}
	in.setenv("REGISTRATION_TOKEN=secret", "ACME_EMAIL=ann@example.org")
	var stack struct {
		Services map[string]struct {
			Environment map[string]string
			Hosts       []string `json:"extra_hosts"`
			Networks    map[string]struct {
				Address netip.Addr `json:"ipv4_address"`
			}
		}
	}
	must.Succeed(t, json.Unmarshal([]byte(outputOf(t, in.command(compose, args...))), &stack))
	settings, traefik := stack.Services["tacet"].Environment, stack.Services["traefik"].Networks["default"].Address

	// An unknown variable is ignored but an unknown flag is not, so they go as flags.
	check := []string{"check"}
	for name, value := range settings {
		check = append(check, "--"+strings.ToLower(strings.TrimPrefix(name, "TACET_"))+"="+value)
	}
	if got := outputOf(t, in.tacet(check...)); strings.Contains(got, "warning") {
		t.Errorf("tacet check says: %s", got)
	}
	if got := settings["TACET_PROXY_TRUSTED_HOSTS"]; got != traefik.String() {
		t.Errorf("tacet trusts %s, want Traefik at %s", got, traefik)
	}

	if hosts := stack.Services["tuwunel"].Hosts; !slices.Equal(hosts, []string{"push.example.org=" + traefik.String()}) {
		t.Errorf("Tuwunel's hosts file has %q, want the push host at %s", hosts, traefik)
	}
	if settings["TACET_PUBLIC_DEVICE_ACCESS"] != "true" {
		t.Error("invited phones cannot read")
	}
	var denied []netip.Prefix
	for _, match := range regexp.MustCompile(`"(172\.[\d./]+)"`).FindAllSubmatch(shipped(t, "compose/tuwunel.toml"), -1) {
		denied = append(denied, netip.MustParsePrefix(string(match[1])))
	}
	private := netip.MustParsePrefix("172.16.0.0/12")
	for addr := private.Addr(); private.Contains(addr); addr = addr.Next() {
		if allowed := !slices.ContainsFunc(denied, func(p netip.Prefix) bool { return p.Contains(addr) }); allowed != (addr == traefik) {
			t.Fatalf("Tuwunel may call %s: %t; only %s should be allowed", addr, allowed, traefik)
		}
	}
}

// monitoringQueries returns every query of the dashboard and the alerts.
func monitoringQueries(t *testing.T) (queries []string) {
	t.Helper()
	type exprs []struct{ Expr string }
	var files struct {
		Panels []struct{ Targets exprs }
		Groups []struct{ Rules exprs }
	}
	must.Succeed(t, json.Unmarshal(shipped(t, "monitoring/dashboard.json", "$__rate_interval", "5m"), &files))
	must.Succeed(t, yaml.Unmarshal(shipped(t, "monitoring/alerts.yml"), &files))
	all := files.Groups[0].Rules
	for _, panel := range files.Panels {
		all = append(all, panel.Targets...)
	}
	for _, item := range all {
		queries = append(queries, item.Expr)
	}
	return queries
}

func TestDeployMonitoringUsesOnlyRealMetrics(t *testing.T) {
	t.Parallel()
	in := startAppliance(t, func(in *installation) {
		in.enableHTTPS()
		in.setPushApps(in.startCloud().PushApp("chat"))
		in.run("marmot", "keygen", "chat.key")
		in.setenv("TACET_ENABLE_METRICS=true", "TACET_BACKUP_DIR=backups", "TACET_MARMOT_KEYS=[{app: chat, key-file: chat.key}]", "TACET_MARMOT_RELAYS=ws://"+freeAddress(t))
	})
	// Labelled counters appear with their first event.
	in.connectPhone(pushUser, newEndpointTopic(), "none").disconnect()
	_, err := in.client.do(http.MethodPost, in.baseURL+"/_matrix/push/v1/notify", http.Header{},
		strings.NewReader(`{"notification":{"devices":[{"pushkey":"https://example.org/upElsewhere"}]}}`))
	must.Succeed(t, err)
	var scrape string
	in.server.await("an ended stream", func() bool {
		scrape = in.client.expectGet(t, in.baseURL+"/metrics", http.StatusOK)
		return strings.Contains(scrape, "tacet_streams_ended_total")
	})

	for _, query := range monitoringQueries(t) {
		selectors := regexp.MustCompile(`(\w+)\{(.*?)\}`).FindAllStringSubmatch(query, -1)
		if len(selectors) == 0 {
			t.Errorf("%s selects no job or instance", query)
		}
		for _, selector := range selectors {
			series := regexp.MustCompile(`(?m)^` + selector[1] + `[ {].*`).FindString(scrape)
			if series == "" && selector[1] != "up" {
				t.Errorf("the server has no metric %s", selector[1])
			}
			for _, label := range regexp.MustCompile(`(\w+)(?:!?=|\) \()`).FindAllStringSubmatch(query, -1) {
				if name := label[1]; name != "job" && name != "instance" && !strings.Contains(series, name+`="`) {
					t.Errorf("%s has no label %s", selector[1], name)
				}
			}
		}
	}
}

func TestDeployPrometheusAcceptsRulesAndQueries(t *testing.T) {
	t.Parallel()
	promtool, s := peerProgram(t, "promtool"), newSandbox(t)
	asRules := []byte("groups:\n- name: queries\n  rules:\n")
	for i, query := range monitoringQueries(t) {
		asRules = fmt.Appendf(asRules, "  - {record: query%d, expr: %q}\n", i, query)
	}
	outputOf(t, s.command(promtool, "check", "rules", deployPath(t, "monitoring/alerts.yml"), s.write("queries.yml", asRules)))
	outputOf(t, s.command(promtool, "test", "rules", deployPath(t, "monitoring/alerts_test.yml")))
}
