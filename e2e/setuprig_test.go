package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"golang.org/x/sys/unix"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
	"github.com/tacet-push/tacet/internal/test/testca"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

// The guide's own names and address, which exist only inside the test's namespaces.
const (
	guideAddress, guideName, homeserverName = "203.0.113.10", "push.example.org", "matrix.example.org"

	guideURL = "https://" + guideName
)

// A machine is a host with files of its own: what it writes to /etc, /usr/share,
// /usr/local and /var/lib is kept in memory, and is gone when the test ends.
type machine struct {
	host
	holder string // the ID of the process that keeps its mounts alive
}

const machineScript = `
mount -t tmpfs -o mode=755 layers "$1"
for folder in /etc /usr/share /usr/local /var/lib; do
	mkdir -p "$1/upper$folder" "$1/work$folder"
	mount -t overlay -o "lowerdir=$folder,upperdir=$1/upper$folder,workdir=$1/work$folder" layer $folder
done
rm -rf /etc/tacet /etc/ntfy /var/lib/tacet /etc/hosts /usr/local/bin/sudo
printf '127.0.0.1 localhost\n' >/etc/hosts
printf '#!/bin/sh\n[ "$1" = -u ] || exec "$@"\nuser=$2; shift 2\nexec setpriv --reuid "$user" --regid "$user" --clear-groups "$@"\n' >/usr/local/bin/sudo
chmod +x /usr/local/bin/sudo
echo ready
exec sleep infinity`

func newMachine(h host) machine {
	h.t.Helper()
	holder := launch(h.t, h.command("unshare", "--mount", "sh", "-ec", machineScript, "sh", h.t.TempDir()))
	holder.await("the machine's folders", func() bool { return holder.stdout.String() != "" })
	return machine{h, fmt.Sprint(holder.cmd.Process.Pid)}
}

func (m machine) command(program string, args ...string) *exec.Cmd {
	cmd := m.sandbox.command(systemProgram(m.t, "nsenter"), append([]string{"--target", m.holder, "--mount", "--net", "--wdns=" + m.dir, program}, args...)...)
	cmd.Env = append(cmd.Env, "PATH=/usr/local/bin:/usr/sbin:/sbin:"+os.Getenv("PATH"))
	return cmd
}

func (m machine) run(script string, args ...string) string {
	m.t.Helper()
	return outputOf(m.t, m.command("sh", append([]string{"-ec", script, "sh"}, args...)...))
}

// dialer connects from inside a host, to one address whatever the name. An empty source lets the routes choose.
func (h host) dialer(source, address string) dialFunc {
	return func(ctx context.Context, _, target string) (conn net.Conn, err error) {
		_, port, _ := net.SplitHostPort(target)
		var thread sync.WaitGroup
		thread.Go(func() {
			runtime.LockOSThread() // for good, so that the thread ends with this goroutine
			var namespace *os.File
			if namespace, err = os.Open("/run/netns/" + h.name); err != nil {
				return
			}
			defer namespace.Close()
			if err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err == nil {
				conn, err = dialerAt(source).DialContext(ctx, "tcp4", net.JoinHostPort(address, port))
			}
		})
		thread.Wait()
		return conn, err
	}
}

// A bareServer is a machine with one address, on which the package has just been
// installed. Pebble runs beside it as its certificate authority.
type bareServer struct {
	machine
	phone    host
	identity testcert.Files // of Pebble's own listeners, and of nginx
	trust    *tls.Config    // that, and what Pebble issues
	pebble   *process
	tacet    *process
	commands []string // those of the guide that have not been run yet
}

func newBareServer(t *testing.T, lifetime time.Duration) *bareServer {
	t.Helper()
	t.Parallel()
	pebble, s := peerProgram(t, "pebble"), newSandbox(t)
	for _, program := range []string{"unshare", "setpriv", "systemd-sysusers", "wg-quick", "wireguard-go"} {
		systemProgram(t, program)
	}
	if _, err := os.Stat("/dev/net/tun"); err != nil {
		programs.GiveUp(t, "wireguard-go needs a tun device: %v", err)
	}
	b := &bareServer{machine: newMachine(newHost(s)), identity: must.Get(testcert.Write(s.dir, guideName, homeserverName))}
	b.phone, b.trust = b.attach(1), &tls.Config{RootCAs: b.identity.Trust.RootCAs}
	guide := contentOf(t, filepath.Join(moduleRoot, "docs", "setup.md"))
	for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)\n```$").FindAllStringSubmatch(guide, -1) {
		b.commands = append(b.commands, block[1])
	}

	ca := testca.Options{Listen: "127.0.0.1:14000", Management: "127.0.0.1:15000", HTTPPort: 80, TLSPort: 443, Lifetime: lifetime, Identity: b.identity}
	s.setenv(testca.Environment...)
	s.setenv("TACET_ACME_DIRECTORY="+ca.Directory(), "SSL_CERT_FILE=/etc/roots.pem", "TACET_METRICS_LISTEN_HTTP=127.0.0.1:9586", "GORACE=atexit_sleep_ms=0")
	b.run(`ip addr add "$1/32" dev lo; echo "$*" >>/etc/hosts`, guideAddress, guideName, homeserverName)
	b.pebble = launch(t, b.command(pebble, must.Get(ca.Write(s.dir))...))
	root := "https://" + ca.Management + "/roots/0"
	b.pebble.await("Pebble", func() bool { return b.local().answers(root) })
	roots := b.local().expectGet(t, root, http.StatusOK) + contentOf(t, b.identity.CA)
	b.trust.RootCAs.AppendCertsFromPEM([]byte(roots))

	// What the package does; TestPackageInstallsAndRunsTheRecipe runs dpkg itself.
	b.run(`systemd-sysusers "$1"; systemd-tmpfiles --create "$2"; install "$3" /usr/local/bin/tacet
		for folder in /etc /usr/share; do mkdir -p $folder/tacet; install -m 644 "$4" $folder/tacet; done
		install -m 644 "$5" /etc/roots.pem`,
		deployPath(t, "systemd/sysusers.conf"), deployPath(t, "systemd/tmpfiles.conf"), tacetBinary(t), deployPath(t, "../server.yml"), s.write("roots.pem", []byte(roots)))
	return b
}

func (b *bareServer) transport(dial dialFunc) *http.Transport {
	return &http.Transport{DialContext: dial, TLSClientConfig: b.trust.Clone(), DisableKeepAlives: true}
}

func (b *bareServer) client(dial dialFunc) client {
	return client{&http.Client{Transport: b.transport(dial), Timeout: patience}}
}

func (b *bareServer) local() client     { return b.client(b.dialer("", "127.0.0.1")) }
func (b *bareServer) outside() dialFunc { return b.phone.dialer("", guideAddress) }

// next returns the guide's next block of commands, which must be the expected step.
func (b *bareServer) next(step string) string {
	b.t.Helper()
	if len(b.commands) == 0 || !strings.Contains(b.commands[0], step) {
		b.t.Fatalf("the guide goes on with %q, want %s", b.commands, step)
	}
	block := b.commands[0]
	b.commands = b.commands[1:]
	return block
}

// initialise types the answers, and returns what is printed.
func (b *bareServer) initialise(proxy, tunnelOnly string) string {
	b.t.Helper()
	cmd := b.command("sh", "-ec", b.next("tacet init"))
	cmd.Stdin = strings.NewReader(strings.Join([]string{guideName, "ann@example.org", proxy, tunnelOnly, ""}, "\n"))
	return outputOf(b.t, cmd)
}

// start does what systemd would: it runs the unit's command as its user, with its one capability.
func (b *bareServer) start() {
	b.t.Helper()
	b.next("systemctl enable --now tacet")
	arguments := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)`).FindSubmatch(shipped(b.t, "systemd/tacet.service"))[1]
	b.tacet = launch(b.t, b.command("sh", "-ec", "cd /var/lib/tacet; exec setpriv --reuid tacet --regid tacet --clear-groups "+
		"--inh-caps +net_bind_service --ambient-caps +net_bind_service tacet "+string(arguments)))
	b.awaitLog("Got a certificate", 1)
}

func (b *bareServer) awaitLog(text string, times int) {
	b.t.Helper()
	b.tacet.await(text, func() bool { return strings.Count(b.tacet.output(), text) >= times })
}

// startHomeserver runs Dendrite behind nginx, with the snippet that init has printed beside it.
func (b *bareServer) startHomeserver(printed string) *dendrite {
	b.t.Helper()
	nginx, d := peerProgram(b.t, "nginx"), newDendrite(b.t)
	dendrite := launch(b.t, b.command("sh", "-ec", `cd "$1"; exec "$2" -config dendrite.yaml -http-bind-address 127.0.0.1:8008 -really-enable-open-registration`, "sh", d.dir, d.program))
	b.run(`mkdir -p "$1"; cp "$2" "$1/fullchain.pem"; cp "$3" "$1/privkey.pem"`, "/etc/letsencrypt/live/"+guideName, b.identity.Cert, b.identity.Key)
	settings := b.write("nginx.conf", fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; error_log stderr warn; events {}
		http {
			access_log off;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			server {
				listen 443 ssl default_server; server_name %s; ssl_certificate %s; ssl_certificate_key %s;
				location / { proxy_pass http://127.0.0.1:8008; }
			}
			%s
		}`, homeserverName, b.identity.Cert, b.identity.Key, b.find(`(?s)# nginx\n(.*)# Caddy`, printed)))
	launch(b.t, b.command(nginx, "-e", "stderr", "-p", b.dir, "-c", settings))
	d.url, d.client = "https://"+homeserverName, b.client(b.outside())
	dendrite.await("the homeserver, by its name", func() bool { return d.client.answers(d.url + "/_matrix/client/versions") })
	return d
}

func (b *bareServer) find(pattern, text string) string {
	b.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		b.t.Fatalf("%s is not in:\n%s", pattern, text)
	}
	return match[1]
}

// acceptInvitation opens the guide's link in a browser on the phone. Chromium runs outside the
// namespaces, so its connections are relayed, and it trusts the chain that the phone has verified.
func (b *bareServer) acceptInvitation() invitationPage {
	t := b.t
	t.Helper()
	link := invitationLink.FindString(b.run(b.next("tacet device invite")))
	response, err := b.client(b.outside()).http.Get(guideURL + "/v1/health")
	must.Succeed(t, err)
	defer response.Body.Close()
	chain := response.TLS.PeerCertificates
	pin := sha256.Sum256(chain[len(chain)-1].RawSubjectPublicKeyInfo)

	relay := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	var relays sync.WaitGroup
	t.Cleanup(func() { relay.Close(); relays.Wait() })
	relays.Go(func() {
		for {
			near, err := relay.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				continue
			}
			far, err := b.outside()(t.Context(), "tcp", ":443")
			if err != nil {
				near.Close()
				continue
			}
			relays.Go(func() { _, _ = io.Copy(near, far); near.Close() })
			relays.Go(func() { _, _ = io.Copy(far, near); far.Close() })
		}
	})
	browser := startChromium(t,
		chromedp.Flag("host-resolver-rules", fmt.Sprintf("MAP %s %s, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", guideName, relay.Addr())),
		chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(pin[:])))
	return acceptInvitation(t, browser, link, "Android")
}

// joinAsDistributor routes a profile's addresses only for sockets that are bound to the tunnel's
// address, as Android routes them only for IncludedApplications. It returns such a dialer.
func (b *bareServer) joinAsDistributor(profile string) dialFunc {
	b.t.Helper()
	apps, source := b.find(`(IncludedApplications = .*io\.heckel\.ntfy.*)`, profile), b.find(`Address = ([\d.]+)`, profile)
	phone := newMachine(b.phone)
	file := b.write(b.phone.name+".conf", bytes.Replace([]byte(profile), []byte(apps), []byte("Table = 77"), 1))
	phone.run(`echo "$1 $2" >>/etc/hosts; ip rule add from "$3" table 77`, guideAddress, guideName, source)
	phone.wgQuick("wg-quick up "+file, file)
	return b.phone.dialer(source, guideAddress)
}

// wgQuick runs commands that bring up a file's tunnel. wireguard-go stays in the background, and must not keep the test's pipes.
func (m machine) wgQuick(commands, file string) {
	m.t.Helper()
	m.run(`sh -ec "$1" >"$2.log" 2>&1 || { cat "$2.log"; exit 1; }`, commands, file)
	m.t.Cleanup(func() { m.run(`wg-quick down "$1"`, file) })
}
