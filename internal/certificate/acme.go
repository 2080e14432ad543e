package certificate

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"
	"go.uber.org/zap"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/records"
)

const (
	orderTimeout = 5 * time.Minute // on top of acme-dns-delay
	firstRetry   = time.Minute     // authorities allow only a few failures an hour
	lastRetry    = time.Hour
	// A timer does not notice that the clock was set, or that another node has given up.
	longestSleep = time.Minute
)

// Options are what an ACME source is built on.
type Options struct {
	Settings *config.Config
	Table    records.Table
	Roots    *x509.CertPool      // that the authority's own certificate is checked against; nil for the system's
	Count    func(result string) // of each order
	Log      *slog.Logger
}

// ACME is a Source that orders one certificate for each name, so that a name which
// fails holds up no other. certmagic speaks to the authority and answers its challenges.
// The schedule is kept here, because certmagic's own would save a key apart from its
// certificate, ask OCSP servers, and leave goroutines running at a stop.
type ACME struct {
	options Options
	names   []string // base-url's comes first
	store   *store
	cache   *certmagic.Cache
	magic   *certmagic.Config
	issuer  *certmagic.ACMEIssuer

	mu       sync.Mutex
	failures map[string]failure // by name
}

// A failure is a run of failed orders to replace one certificate.
type failure struct {
	err   error
	due   time.Time // of that certificate
	wait  time.Duration
	retry time.Time
}

// NewACME reads the stored certificates, and connects to nothing before Run. It must be closed.
func NewACME(o Options) (*ACME, error) {
	settings := &o.Settings.ACME
	stored, err := openStore(o.Table, settings.Directory)
	if err != nil {
		return nil, fmt.Errorf("reading the certificates: %w", err)
	}
	a := &ACME{options: o, names: o.Settings.CertifiedNames(), store: stored, failures: make(map[string]failure)}
	quiet := zap.NewNop() // certmagic's lines hold clients' addresses
	a.cache = certmagic.NewCache(certmagic.CacheOptions{
		Logger: quiet, GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return a.magic, nil },
	})
	a.magic = certmagic.New(a.cache, certmagic.Config{Storage: stored, Logger: quiet})
	// certmagic opens a listener for a challenge unless it finds its port taken, so it is given the server's own.
	httpHost, httpPort := firstListener(o.Settings.Listen.HTTP)
	httpsHost, httpsPort := firstListener(o.Settings.Listen.HTTPS)
	template := certmagic.ACMEIssuer{
		CA: settings.Directory, Email: settings.Email, Agreed: true, TrustedRoots: o.Roots, Logger: quiet,
		HTTPProxy:   onlyTo(settings.Directory),
		DNS01Solver: newDNSSolver(settings),
		AltHTTPPort: httpPort, DisableHTTPChallenge: httpPort == 0,
		AltTLSALPNPort: httpsPort, DisableTLSALPNChallenge: httpsPort == 0,
	}
	if httpHost == httpsHost || httpPort == 0 || httpsPort == 0 {
		template.ListenHost = cmp.Or(httpHost, httpsHost)
	}
	a.issuer = certmagic.NewACMEIssuer(a.magic, template)
	a.magic.Issuers = []certmagic.Issuer{a.issuer}
	return a, nil
}

func firstListener(addresses []string) (host string, port int) {
	if len(addresses) > 0 {
		var number string
		host, number, _ = net.SplitHostPort(addresses[0])
		port, _ = strconv.Atoi(number)
	}
	return host, port
}

// onlyTo refuses redirects, and requests to another origin than the directory's.
// It takes the place of the choice of a proxy, certmagic's only hook for each request.
func onlyTo(directory string) func(*http.Request) (*url.URL, error) {
	return func(r *http.Request) (*url.URL, error) {
		u, err := url.Parse(directory)
		if err != nil {
			return nil, err
		}
		want, _ := origin.Of(u)
		got, err := origin.Of(r.URL)
		if err != nil || got != want || r.Response != nil {
			return nil, errors.New("the authority redirects, or names another host than that of acme-directory")
		}
		return nil, nil //nolint:nilnil // no proxy
	}
}

// Close frees what NewACME took.
func (a *ACME) Close() error {
	a.cache.Stop()
	return nil
}

// TLSConfig implements Source. A client that asks for an unknown name gets base-url's certificate.
func (a *ACME) TLSConfig() *tls.Config {
	return &tls.Config{NextProtos: []string{"http/1.1", acmez.ACMETLS1Protocol}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		name := strings.ToLower(hello.ServerName)
		if !slices.Contains(a.names, name) {
			name = a.names[0]
		} else if slices.Equal(hello.SupportedProtos, []string{acmez.ACMETLS1Protocol}) {
			return a.magic.GetCertificate(hello)
		}
		if pair := a.store.pair(name); pair != nil {
			return pair, nil
		}
		return nil, errors.New("there is no certificate yet")
	}}
}

// Challenges implements Source.
func (a *ACME) Challenges(next http.Handler) http.Handler { return a.issuer.HTTPChallengeHandler(next) }

// State implements Source.
func (a *ACME) State() (expires time.Time, problem error) {
	var all []time.Time
	for _, name := range a.names {
		var end time.Time
		if pair := a.store.pair(name); pair != nil {
			end = pair.Leaf.NotAfter
		}
		all = append(all, end)
		problem = cmp.Or(problem, a.failureOf(name).err)
	}
	return slices.MinFunc(all, time.Time.Compare), problem
}

// due returns when a third of a certificate's life is left, or zero if there is none.
func (a *ACME) due(name string) time.Time {
	pair := a.store.pair(name)
	if pair == nil {
		return time.Time{}
	}
	return pair.Leaf.NotAfter.Add(-pair.Leaf.NotAfter.Sub(pair.Leaf.NotBefore) / 3)
}

// failureOf forgets a failure once any node has replaced the certificate.
func (a *ACME) failureOf(name string) failure {
	a.mu.Lock()
	f := a.failures[name]
	a.mu.Unlock()
	if !f.due.Equal(a.due(name)) {
		return failure{}
	}
	return f
}

func (a *ACME) nextTry(name string) time.Time {
	if f := a.failureOf(name); f.err != nil {
		return f.retry
	}
	return a.due(name)
}

// Run gets and renews the certificates until ctx is done. The listeners must be open.
func (a *ACME) Run(ctx context.Context) {
	const shortestSleep = time.Second // while another node orders
	for {
		sleep := longestSleep
		for _, name := range a.names {
			if time.Now().After(a.nextTry(name)) {
				a.renew(ctx, name)
			}
			sleep = min(sleep, time.Until(a.nextTry(name)))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(sleep, shortestSleep)):
		}
	}
}

func (a *ACME) renew(ctx context.Context, name string) {
	earlier, log := a.failureOf(name), a.options.Log.With("tag", "certificate", "name", name)
	ordered, err := a.orderInTurn(ctx, name)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		a.options.Count("failure")
		wait := min(max(2*earlier.wait, firstRetry), lastRetry)
		f := failure{err: fmt.Errorf("%s: %w", name, err), due: a.due(name), wait: wait, retry: time.Now().Add(wait)}
		a.mu.Lock()
		a.failures[name] = f
		a.mu.Unlock()
		if old := a.store.pair(name); old != nil {
			log.Error("The certificate could not be renewed, so the old one stays in use", "expires", old.Leaf.NotAfter, "retry", wait, "error", err)
		} else {
			log.Error("No certificate could be got, so HTTPS fails", "retry", wait, "error", err)
		}
	case ordered:
		a.options.Count("success")
		log.Info("Got a certificate", "renewal", a.due(name))
	}
}

// orderInTurn orders nothing while another node does, or if one has just succeeded.
func (a *ACME) orderInTurn(ctx context.Context, name string) (ordered bool, _ error) {
	limit := orderTimeout + a.options.Settings.ACME.DNSDelay
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if a.options.Settings.IsCluster() {
		release, err := a.store.lease(limit)
		if release == nil {
			return false, err
		}
		defer release()
		if time.Now().Before(a.due(name)) {
			return false, nil
		}
	}
	if err := a.order(ctx, name); err != nil {
		return false, err
	}
	if time.Now().After(a.due(name)) {
		return false, errors.New("the new certificate is due for renewal already; is this machine's clock right?")
	}
	return true, nil
}

func (a *ACME) order(ctx context.Context, name string) error {
	key, err := certmagic.DefaultKeyGenerator.GenerateKey()
	if err != nil {
		return err
	}
	keyPEM, err := certmagic.PEMEncodePrivateKey(key)
	if err != nil {
		return err
	}
	der, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{DNSNames: []string{name}}, key)
	if err != nil {
		return err
	}
	request, err := x509.ParseCertificateRequest(der)
	if err != nil {
		return err
	}
	if err := a.issuer.PreCheck(ctx, request.DNSNames, false); err != nil {
		return err
	}
	issued, err := a.issuer.Issue(ctx, request)
	if err != nil {
		return err
	}
	return a.store.savePair(name, issued.Certificate, keyPEM)
}
