package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
)

// A host is a network namespace. Nothing in it can reach the machine's own network.
type host struct {
	*sandbox
	name string
}

func newHost(s *sandbox) host {
	s.t.Helper()
	h := host{s, "tacet" + strings.ToLower(rand.Text()[:8])}
	ip := systemProgram(s.t, "ip")
	if output, err := exec.Command(ip, "netns", "add", h.name).CombinedOutput(); err != nil {
		programs.GiveUp(s.t, "making a network namespace needs root: %s", output)
	}
	s.t.Cleanup(func() { must.Succeed(s.t, exec.Command(ip, "netns", "delete", h.name).Run()) })
	h.shell("ip link set lo up")
	return h
}

func (h host) command(program string, args ...string) *exec.Cmd {
	return h.sandbox.command(systemProgram(h.t, "ip"), append([]string{"netns", "exec", h.name, program}, args...)...)
}

func (h host) shell(format string, args ...any) string {
	h.t.Helper()
	return outputOf(h.t, h.command("sh", "-ec", fmt.Sprintf(format, args...)))
}

// attach links a new host to this one, as 10.200.N.2 with this one as its router.
func (h host) attach(n int) host {
	other := newHost(h.sandbox)
	h.shell("ip link add to%d type veth peer name uplink netns %s; ip addr add 10.200.%[1]d.1/24 dev to%[1]d; ip link set to%[1]d up", n, other.name)
	other.shell("ip addr add 10.200.%d.2/24 dev uplink; ip link set uplink up; ip route add default via 10.200.%[1]d.1", n)
	return other
}

// joinTunnel runs wg-quick on a device's file, which is named after the host
// because all namespaces share the interfaces' control sockets.
func (h host) joinTunnel(file string) {
	// wireguard-go stays in the background, and must not keep the test's pipes.
	h.shell("wg-quick up %s >%[1]s.log 2>&1 || { cat %[1]s.log; exit 1; }", file)
	h.t.Cleanup(func() { h.shell("wg-quick down %s", file) })
}

func TestTunnelWithWireGuardInNamespaces(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"wg-quick", "wireguard-go", "curl"} {
		systemProgram(t, program)
	}
	if _, err := os.Stat("/dev/net/tun"); err != nil {
		programs.GiveUp(t, "wireguard-go needs a tun device: %v", err)
	}
	// One base-url serves the homeserver outside and the phones inside. The UDP
	// endpoint is the server's other address, or wg-quick would route it into the tunnel.
	const baseURL = "http://10.200.9.1:2586"
	in := newAppliance(t)
	in.setenv("NTFY_BASE_URL="+baseURL, "NTFY_LISTEN_HTTP=10.200.9.1:2586", "TACET_UNIFIEDPUSH_OWNERSHIP=true",
		"TACET_WIREGUARD_LISTEN=10.200.9.2:51820", "TACET_WIREGUARD_ENDPOINT=10.200.9.2:51820")
	box := newHost(in.sandbox)
	box.shell("ip addr add 10.200.9.1/32 dev lo; ip addr add 10.200.9.2/32 dev lo")
	homeserver, first, second := box.attach(1), box.attach(2), box.attach(3)
	server := launch(t, box.command(tacetBinary(t), "serve"))
	server.await("a healthy server", func() bool { return homeserver.command("curl", "-sf", baseURL+"/v1/health").Run() == nil })
	in.runRecipeCommands()

	topic, other := newEndpointTopic(), newEndpointTopic()
	login := pushUser.name + ":" + pushUser.password
	subscribe := func(phone host, topics string) *process {
		_, file := in.addDevice(phone.name)
		phone.joinTunnel(file)
		stream := launch(t, phone.command("curl", "-sSN", "-u", login, baseURL+"/"+topics+"/json?since=all"))
		awaitEvent(stream, "open")
		return stream
	}
	owner, snooping := subscribe(first, topic), subscribe(second, topic+","+other)
	text := strings.Repeat("x", 4096) // more than one packet
	homeserver.shell("curl -sSf -d %s '%s/%s?up=1'; curl -sSf -d mine '%[2]s/%[4]s?up=1'", text, baseURL, topic, other)
	if got, snooped := awaitEvent(owner, "message").Message, awaitEvent(snooping, "message").Message; got != text || snooped != "mine" {
		t.Errorf("the owner received %.20q, and the second device %.20q first", got, snooped)
	}
	if answer := homeserver.shell("curl -sS -u '%s' '%s/%s/json?poll=1'", login, baseURL, topic); !strings.Contains(answer, "40390") {
		t.Errorf("a read from outside gave %.100s", answer)
	}

	in.run("device", "remove", first.name)
	if code := owner.wait(); code == 0 {
		t.Error("the removed device's stream ended cleanly")
	}
	server.signal(syscall.SIGTERM)
	server.expectSuccess()
}
