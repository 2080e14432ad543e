package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// holdSocket opens a socket as systemd does, and keeps it until the test ends.
func holdSocket(t *testing.T, network, address string) *os.File {
	t.Helper()
	var socket interface {
		io.Closer
		File() (*os.File, error)
	}
	switch network {
	case "udp":
		socket = must.Get(net.ListenPacket(network, address)).(*net.UDPConn)
	case "unix":
		socket = must.Get(net.Listen(network, address)).(*net.UnixListener)
	default:
		socket = must.Get(net.Listen(network, address)).(*net.TCPListener)
	}
	file := must.Get(socket.File())
	t.Cleanup(func() { _, _ = file.Close(), socket.Close() })
	return file
}

// launchWith starts the server with sockets, by systemd's protocol.
func (in *installation) launchWith(sockets ...*os.File) {
	in.t.Helper()
	cmd := in.command("sh", "-c", `LISTEN_PID=$$ exec "$0" serve`, tacetBinary(in.t))
	cmd.Env, cmd.ExtraFiles = append(cmd.Env, fmt.Sprint("LISTEN_FDS=", len(sockets))), sockets
	in.server = launch(in.t, cmd)
}

// pushWithoutRetry is a homeserver that never tries again. It returns its first failure.
func pushWithoutRetry(ctx context.Context, l *ledgerLoad, name, url string) error {
	for n := 0; ctx.Err() == nil; n++ {
		c, message := newClient(nil), fmt.Sprint("entry-", name, "-", n)
		reply, err := c.do(http.MethodPost, url, http.Header{"Connection": {"close"}}, strings.NewReader(message))
		if err != nil {
			return err
		} else if reply.status != http.StatusOK {
			return fmt.Errorf("status %d", reply.status)
		}
		l.accept(name, message)
		time.Sleep(ledgerPace)
	}
	return nil
}

func TestOperateRestartBehindSystemdRefusesNobody(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	sockets := []*os.File{holdSocket(t, "tcp", strings.TrimPrefix(in.baseURL, "http://")), holdSocket(t, "unix", in.path("http.sock"))}
	// The server cannot bind what the test holds, so it starts only if it takes each one.
	for _, setting := range []string{"METRICS_LISTEN_HTTP", "PROFILE_LISTEN_HTTP", "ADMIN_LISTEN", "SMTP_SERVER_LISTEN"} {
		address := freeAddress(t)
		in.setenv("TACET_" + setting + "=" + address)
		sockets = append(sockets, holdSocket(t, "tcp", address))
	}
	udp, spare := freeAddress(t), freeAddress(t)
	sockets = append(sockets, holdSocket(t, "udp", udp), holdSocket(t, "tcp", spare))
	in.setenv("TACET_LISTEN_UNIX=http.sock", "TACET_SMTP_SERVER_DOMAIN=push.example.test", "TACET_PUBLIC_ACCESS=all",
		"TACET_WIREGUARD_LISTEN="+udp, "TACET_WIREGUARD_ENDPOINT="+udp, "TACET_WIREGUARD_ADDRESS="+insideAddress)
	_, file := in.addDevice("ann")
	in.launchWith(sockets...)
	in.client.expectGet(t, in.baseURL+"/v1/health", http.StatusOK) // at the first try
	load := startLedgerLoad(t, in.baseURL, in.baseURL)

	ctx, stop := context.WithCancel(t.Context())
	var publishing sync.WaitGroup
	defer publishing.Wait()
	defer stop()
	for _, name := range []string{"one", "two", "three"} {
		publishing.Go(func() {
			if err := pushWithoutRetry(ctx, load, name, in.baseURL+"/"+ledgerEndpoint+"?up=1"); err != nil {
				t.Errorf("a push was lost: %v", err)
			}
		})
	}
	for range 3 {
		load.awaitProgress("one", "two", "three")
		in.stop()
		waiting := dialAndSend(t, "unix", in.path("http.sock"), "GET /v1/health HTTP/1.0\r\n\r\n")
		in.launchWith(sockets...)
		expectStatusOn(t, waiting, http.StatusOK)
	}
	in.throughTunnel(file).expectGet(t, in.baseURL+"/v1/health", http.StatusOK)
	stop()
	publishing.Wait()
	load.finish()
	in.stop()
	if log := in.server.output(); strings.Count(log, "no setting names") != 1 || !strings.Contains(log, spare) {
		t.Error("the log does not name the one socket that is left over")
	}
}

func (in *installation) throughTunnel(deviceFile string) client {
	c := newClient(nil)
	c.http.Transport.(*http.Transport).DialContext = bringUp(in.t, contentOf(in.t, deviceFile))
	return c
}

func dialAndSend(t *testing.T, network, address, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, address)
	must.Succeed(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must.Succeed(t, conn.SetDeadline(time.Now().Add(patience)))
	must.Get(io.WriteString(conn, text))
	return conn
}

func expectStatusOn(t *testing.T, conn net.Conn, status int) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must.Succeed(t, err)
	if _ = response.Body.Close(); response.StatusCode != status {
		t.Fatalf("got status %d, want %d", response.StatusCode, status)
	}
}

func TestOperateStopWaitsForClientsOnlyWhileThePortIsOpen(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	load := in.startUnderLedger()
	address := strings.TrimPrefix(in.baseURL, "http://")
	beginUpload := func() net.Conn {
		conn := dialAndSend(t, "tcp", address, "POST /news HTTP/1.1\r\nHost: x\r\nContent-Length: 4\r\nExpect: 100-continue\r\n\r\n")
		expectStatusOn(t, conn, http.StatusContinue)
		return conn
	}
	silent, halfHeader := dialAndSend(t, "tcp", address, ""), dialAndSend(t, "tcp", address, "GET / HT")
	slow := beginUpload()

	in.server.signal(syscall.SIGTERM)
	for _, conn := range []net.Conn{silent, halfHeader} {
		must.Get(io.ReadAll(conn)) // until the server closes it
	}
	in.post("/news", "while stopping")
	beginUpload() // these two come too late to be waited for
	dialAndSend(t, "tcp", address, "")
	must.Get(io.WriteString(slow, "slow"))
	expectStatusOn(t, slow, http.StatusOK)
	// A wait for the late ones would take 5 seconds.
	if gap := durationOf(in.server.expectSuccess); gap > 4*time.Second {
		t.Errorf("the port was closed for %s before the server ended", gap)
	}

	in.start()
	if got := in.request(http.MethodGet, "/news/raw?poll=1", ""); string(got) != "while stopping\nslow\n" {
		t.Errorf("the messages are %q", got)
	}
	load.awaitProgress()
	load.finish()
}

func TestOperateTunnelledPhoneIsCalledBack(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	withTunnel(in)
	in.setenv("TACET_PUBLIC_ACCESS=all", "TACET_UNIFIEDPUSH_OWNERSHIP=false")
	load := in.startUnderLedger()
	ann, annsFile := in.addDevice("ann")
	_, bobsFile := in.addDevice("bob")
	viaAnn, topic := bringUp(t, contentOf(t, annsFile)), newEndpointTopic()
	phone := in.connectPhoneVia(viaAnn, ann, topic, "none")
	in.throughTunnel(bobsFile).expectGet(t, in.baseURL+"/v1/health", http.StatusOK)

	in.stop()
	phone.expectEnd()
	handOver := in.path("data/auth.db.handover")
	if found := findMarkers(contentOf(t, handOver), "127.0.0.1"); found != nil {
		t.Errorf("the hand-over shows %q", found)
	}
	must.Succeed(t, os.Link(handOver, in.path("blocks"))) // it shows what the file leaves on the disk
	in.run("device", "remove", "bob")

	in.start()
	in.push(topic, "meanwhile")
	// Left alone, the phone needs 15 seconds. The benchmark has the figure for a quiet machine.
	back := durationOf(func() { in.connectPhoneVia(viaAnn, ann, topic, "all").receiveUntil("meanwhile") })
	if t.Logf("the phone was back after %s", back); back > 10*time.Second {
		t.Error("the server did not call the phone")
	}
	if left := must.Get(filepath.Glob(handOver + "*")); left != nil || strings.Trim(contentOf(t, in.path("blocks")), "\x00") != "" {
		t.Errorf("the hand-over was not erased: %q", left)
	}
	if strings.Contains(in.server.output(), "hand-over failed") {
		t.Error("a removed device spoilt the hand-over")
	}
	load.awaitProgress()
	load.finish()
}
