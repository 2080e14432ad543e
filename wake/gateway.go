// Package wake is a gateway for the sealed wake capabilities of Komms, and an
// Oblivious HTTP relay to stand in front of one.
//
// A device trades its push token for a capability, which only the gateway can
// open. So the gateway keeps keys and revocations, and no table of tokens.
//
// It is not meant for new use outside this module.
package wake

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/internal/records"
)

const (
	replayMemory = 24 * time.Hour
	maxReplays   = 1 << 17
)

// Providers lead to Apple and Google.
type Providers interface {
	// Serves reports whether a target's app is one of this gateway's.
	Serves(komms.Target) bool
	// Accepted reports whether a target's provider has lately accepted a wake for its token.
	Accepted(komms.Target) bool
	// WakeForKomms queues a wake and never waits. It coalesces, and keeps the quotas
	// of a destination and of all. If the token is dead it calls retired, now or later.
	WakeForKomms(t komms.Target, registered time.Time, retired func()) error
}

// Parts are what a gateway is built on.
type Parts struct {
	Settings    config.Wake
	Keyring     Keyring
	Oblivious   ohttp.Key
	Revocations records.Table
	Providers   Providers
	Metrics     *metrics.Metrics
	Log         *slog.Logger
}

// A Gateway issues capabilities, and wakes the devices that they name.
type Gateway struct {
	keyring   Keyring
	oblivious ohttp.Key
	providers Providers
	count     func(verdict)
	warnings  logging.Warnings

	revocations   *revocations
	replays       *recent.Map[replay, struct{}]
	triggers      *ratelimit.Table
	registrations addressQuota
	reserveUses   *ratelimit.Table // by token
}

type replay struct{ capability, request komms.Nonce }

// New loads the revocations.
func New(p Parts) (*Gateway, error) {
	g := &Gateway{
		keyring: p.Keyring, oblivious: p.Oblivious, providers: p.Providers,
		count:         metrics.CounterBy[verdict](p.Metrics, "verdict", "tacet_gateway_calls_total", "Calls to the wake gateway, by what became of them."),
		warnings:      logging.Warnings{Log: p.Log.With("tag", "wake")},
		revocations:   newRevocations(p.Revocations),
		replays:       recent.New[replay, struct{}](replayMemory, maxReplays),
		triggers:      ratelimit.NewTable(p.Settings.Triggers),
		registrations: newAddressQuota(p.Settings.Registrations, p.Settings.Exempt),
		reserveUses:   ratelimit.NewTable(ratelimit.Rate{Burst: 256, Replenish: time.Hour}),
	}
	p.Metrics.Gauge("tacet_gateway_revocations", "Revoked capabilities that have not expired.", g.revocations.Len)
	return g, p.Revocations.Follow(g.revocations.Apply)
}

// Run retires the capabilities of dead tokens, and erases revocations that have
// expired, until ctx is done.
func (g *Gateway) Run(ctx context.Context) {
	sweeps := time.Tick(sweepInterval)
	for g.stored(g.revocations.sweep()); ; {
		select {
		case <-sweeps:
			g.stored(g.revocations.sweep())
		case first := <-g.revocations.dead:
			g.stored(g.revocations.storeRetired(first))
		case <-ctx.Done():
			g.stored(g.revocations.storeRetired())
			return
		}
	}
}

// stored logs a failure to save, since the answer to a client must not show it.
func (g *Gateway) stored(err error) bool {
	if err != nil {
		g.warnings.Warn("Revocations are NOT being stored", slog.Any("error", err))
	}
	return err == nil
}

func (g *Gateway) register(body []byte, from netip.Addr) ([]byte, verdict) {
	r, err := komms.DecodeRegistration(body)
	switch {
	case err != nil:
		return komms.Refusal(), verdictMalformed
	case !g.providers.Serves(r.Target):
		return komms.Refusal(), verdictRefused
	case !g.registrations.allows(from):
		return komms.Refusal(), verdictOverQuota
	}
	claims := komms.Claims{Target: r.Target, Expires: time.Now().Add(komms.IssuedLife)}
	var nonce komms.SealNonce
	rand.Read(claims.ID[:])
	rand.Read(nonce[:])
	grant, err := seal(g.keyring, nonce, claims)
	if err != nil {
		g.warnings.Warn("Capabilities cannot be sealed", slog.Any("error", err))
		return komms.Refusal(), verdictFailed
	}
	return komms.EncodeGrant(grant), verdictIssued
}

func seal(keyring Keyring, nonce komms.SealNonce, claims komms.Claims) (komms.Grant, error) {
	keyID, sealed, err := keyring.Seal(nonce[:], claims.Encode(), []byte(komms.AssociatedData))
	return komms.Grant{Capability: komms.NewCapability(keyID, nonce, sealed), Expires: claims.Expires}, err
}

// use acts on a request's capability, if that is one of this gateway's and has not expired.
func (g *Gateway) use(body []byte, act func(komms.Claims, komms.Nonce) verdict) verdict {
	use, err := komms.DecodeUse(body)
	if err != nil {
		return verdictMalformed
	}
	keyID, nonce, sealed := komms.Split(&use.Capability)
	plain, err := g.keyring.Open(keyID, nonce[:], sealed, []byte(komms.AssociatedData))
	if err != nil {
		return verdictInvalid
	}
	claims, err := komms.DecodeClaims(plain)
	switch {
	case err != nil:
		return verdictInvalid
	case !komms.Live(claims.Expires, time.Now()):
		return verdictExpired
	}
	return act(claims, use.Nonce)
}

// trigger touches neither disk nor network. A replay spends none of the holder's
// quota, and a trigger over that quota takes no room from anybody else.
func (g *Gateway) trigger(c komms.Claims, nonce komms.Nonce) verdict {
	request, r := replay{c.ID, nonce}, g.revocations.of(c)
	switch _, replayed := g.replays.Get(request); {
	case g.revocations.has(r):
		return verdictRevoked
	case replayed:
		return verdictReplayed
	case !g.triggers.Allow(ratelimit.KeyOf(c.ID)):
		return verdictOverQuota
	case !g.replays.Add(request, struct{}{}):
		return verdictReplayed
	case g.providers.WakeForKomms(c.Target, c.Expires.Add(-komms.IssuedLife), func() { g.revocations.retire(r) }) != nil:
		return verdictUnroutable
	}
	return verdictQueued
}

func (g *Gateway) revoke(c komms.Claims, _ komms.Nonce) verdict {
	if !g.stored(g.revocations.withdraw(g.revocations.of(c), func() bool { return g.mayUseReserve(c.Target) })) {
		return verdictFailed
	}
	return verdictWithdrawn
}

// mayUseReserve charges a device for a revocation that only the table's reserve has
// room for. Registration is anonymous, but a token that a provider accepts is not free.
func (g *Gateway) mayUseReserve(t komms.Target) bool {
	// Some tokens can be written in hexadecimal, in either case.
	return g.providers.Accepted(t) && g.reserveUses.Allow(ratelimit.KeyOf(strings.ToLower(string(t.Token))))
}
