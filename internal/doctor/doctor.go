// Package doctor answers "why did it not arrive?". It walks the path that phones
// and homeservers take through base-url, compares what it sees with what the
// running server saw, and names each fault with its cure. It changes nothing,
// and connects to nothing but base-url, the server's socket for commands and the
// upstreams in its settings.
package doctor

import (
	"context"
	"crypto/x509"
	"net"
	"net/netip"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/disk"
	"github.com/tacet-push/tacet/marmot"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/upstream"
)

// An Installation is what is examined.
type Installation struct {
	Settings *config.Config
	Socket   string    // for commands; empty if a server with these settings has none
	Secrets  []string  // files that only their owner should open; they need not exist
	Built    time.Time // zero if the program does not know

	OldCopies []string // that migrations and restores have left

	Senders  func() (upstream.Senders, error)       // reads the providers' keys
	Marmot   func() (*marmot.Server, error)         // reads marmot-keys
	Gateways func(context.Context) []upstream.Probe // tries the wake gateways
}

// A Machine is the doctor's view of the world.
type Machine struct {
	Resolve   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
	Roots     *x509.CertPool // nil for the system's
	Now       func() time.Time
	FreeSpace func(folder string) (bytes int64, err error)
	Patience  time.Duration // the longest of any one wait
}

// ThisMachine returns the real one.
func ThisMachine() Machine {
	return Machine{
		Resolve: net.DefaultResolver.LookupNetIP, Dial: new(net.Dialer).DialContext,
		Now: time.Now, FreeSpace: disk.Free, Patience: 5 * time.Second,
	}
}

// An exam is one run of the checks. Later ones use what earlier ones have learnt.
type exam struct {
	Installation
	Machine
	report

	server       *running      // nil unless one answers
	addresses    []netip.Addr  // of base-url
	skew         time.Duration // between this clock and the Date of its answer
	proxied      bool
	proxyRefuses bool // to let this machine read
}

// Examine runs the checks. One that depends on another that failed is left out,
// so that a cause is named once.
func Examine(ctx context.Context, in Installation, m Machine) []Finding {
	e := &exam{Installation: in, Machine: m}
	if in.Settings.HasBroker() {
		e.checkServer(ctx)
		e.checkSettings()
		e.checkOwnCertificate()
		e.checkPlainHTTP()
		e.walk(ctx)
		e.checkDroppedOrigins()
		e.checkPrivateAddress()
		e.checkTunnel(ctx)
		e.checkKeepalive()
		e.checkAccess()
	}
	e.checkUpstreams(ctx)
	e.checkMarmot(ctx)
	e.checkGateways(ctx)
	e.checkFiles()
	e.checkClock()
	e.checkDisk()
	e.checkBackups()
	e.checkOldCopies()
	e.checkCache()
	return e.findings
}

// walk follows base-url for as far as it leads.
func (e *exam) walk(ctx context.Context) {
	stopped := e.server == nil && e.Socket != ""
	if e.checkName(ctx) && !stopped && e.checkDiscovery(ctx) && e.server != nil {
		e.checkStreams(ctx)
	}
}

// ask is one bounded call to the running server.
func ask[In, Out any](ctx context.Context, e *exam, op admin.LiveOp[In, Out], in In) (Out, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Patience)
	defer cancel()
	return op.Call(ctx, admin.Remote(e.Socket), in)
}
