package setup

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
)

var usual = Answers{Name: "push.example.org", Address: netip.MustParseAddr("203.0.113.10"), Email: "ann@example.org"}

func TestAnswersAsPeopleGiveThem(t *testing.T) {
	zone := map[string][]string{usual.Name: {"2001:db8::1", "127.0.1.1", "::ffff:203.0.113.10"}, "self.example.org": {"127.0.1.1"}}
	with := func(change func(*Answers)) Answers { a := usual; change(&a); return a }
	for _, c := range []struct {
		name, typed string
		flags       map[string]string
		want        Answers
		problem     string
	}{
		{name: "defaults", typed: "push.example.org\nann@example.org\n\n\n", want: usual},
		{name: "pasted", typed: " HTTPS://Push.Example.org./ \r\n\"Ann <ann@example.org>\"\r\nNo\r\nn", want: usual},
		{name: "corrected", typed: "\npush\n203.0.113.10\nhttp://push.example.org\npush.example.org:8443\npush.example.org\nann\nann@example.org\nnginx\nY\nyes\n",
			want: with(func(a *Answers) { a.Proxy, a.TunnelOnly = true, true })},
		{name: "flags", flags: map[string]string{"name": "bücher.example", "address": "203.0.113.10", "email": usual.Email, "proxy": "false"}, typed: "y\n",
			want: with(func(a *Answers) { a.Name, a.TunnelOnly = "xn--bcher-kva.example", true })},
		{name: "own name", typed: "self.example.org\n127.0.0.1\n203.0.113.10\nann@example.org\n", want: with(func(a *Answers) { a.Name = "self.example.org" })},
		{name: "no input", problem: "--name: give a DNS name"},
		{name: "no record", typed: "new.example.org\n", problem: "--address: "},
		{name: "bad flag", flags: map[string]string{"name": "push.example.org\nauth-file: x"}, typed: "push.example.org\n", problem: "--name: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Interview{
				Flag: func(name string) (string, bool) { return c.flags[name], c.flags[name] != "" },
				Resolve: func(_ context.Context, _, host string) (found []netip.Addr, _ error) {
					for _, text := range zone[host] {
						found = append(found, netip.MustParseAddr(text))
					}
					return found, nil
				},
				In: bufio.NewScanner(strings.NewReader(c.typed)), Out: io.Discard,
			}.Run(t.Context())
			if c.problem == "" && (err != nil || got != c.want) || c.problem != "" && (err == nil || !strings.HasPrefix(err.Error(), c.problem)) {
				t.Errorf("got %+v and error %v, want %+v %s", got, err, c.want, c.problem)
			}
		})
	}
}

// newMachine moves the system's folders into an empty one, and makes files there that hold their own base names.
func newMachine(t *testing.T, files ...string) {
	root := t.TempDir()
	for _, path := range []*string{&settingsFolder, &stateFolder, &packagedSample, &ntfySettings} {
		saved := *path
		*path = root + saved
		t.Cleanup(func() { *path = saved })
	}
	for _, file := range files {
		must.Succeed(t, os.MkdirAll(filepath.Dir(root+file), 0o700))
		must.Succeed(t, os.WriteFile(root+file, []byte(filepath.Base(file)), 0o600))
	}
}

func TestPlaces(t *testing.T) {
	const edited, sample = "/etc/tacet/server.yml", "/usr/share/tacet/server.yml"
	for files, want := range map[string]string{
		"":                          "/etc/tacet/server.yml /var/lib/tacet",
		edited + " " + sample:       "/etc/tacet/server.yml /var/lib/tacet",
		"/var/lib/tacet/other":      "/var/lib/tacet/server.yml /var/lib/tacet",
		edited:                      "/etc/tacet/server.yml exists already",
		"/var/lib/tacet/server.yml": "/var/lib/tacet/server.yml exists already",
		"/etc/ntfy/server.yml":      "tacet import",
		edited + " " + sample + " /var/lib/tacet/auth.db":   "auth.db exists already",
		edited + " " + sample + " " + edited + ".dpkg-dist": "dpkg-dist exists already",
	} {
		t.Run("", func(t *testing.T) {
			newMachine(t, strings.Fields(files)...)
			p, err := Places{}.Complete()
			got := strings.ReplaceAll(p.Settings+" "+p.Data, strings.TrimSuffix(stateFolder, "/var/lib/tacet"), "")
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("with %s: got %s, want %s", files, got, want)
			}
		})
	}
}

func TestAFailurePutsTheSampleBack(t *testing.T) {
	newMachine(t, "/etc/tacet/server.yml", "/usr/share/tacet/server.yml")
	p, refused := must.Get(Places{}.Complete()), errors.New("refused")
	if err := Install(t.Context(), usual, p, func() (*config.Config, error) { return nil, refused }, io.Discard); !errors.Is(err, refused) {
		t.Errorf("got error %v", err)
	}
	if !p.holdsSample() || len(must.Get(os.ReadDir(settingsFolder))) != 1 {
		t.Error("the folder is not as it was")
	}
	must.Succeed(t, os.WriteFile(p.Settings, []byte("# edited"), 0o600))
	if _, err := (Places{}).Complete(); err == nil {
		t.Error("an edited sample would be moved")
	}
}

func TestSnippetsHoldAllOfTheShippedOnes(t *testing.T) {
	var printed strings.Builder
	in := installation{Answers: usual}
	in.Proxy = true
	must.Succeed(t, in.render(&printed, "next.tmpl"))
	for _, file := range []string{"nginx.conf", "Caddyfile"} {
		for line := range strings.Lines(string(must.Get(os.ReadFile("../../deploy/proxy/" + file)))) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.Contains(printed.String(), line) {
				t.Errorf("init leaves out %q of %s", line, file)
			}
		}
	}
}
