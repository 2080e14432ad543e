package wake

import (
	"bytes"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/internal/test/vectors"
	"github.com/tacet-push/tacet/storage"
)

var (
	quiet      = slog.New(slog.DiscardHandler)
	someTarget = komms.Target{Platform: komms.APNs, Environment: komms.Production, Profile: komms.Background, Token: []byte("token"), App: "app"}
)

func TestPublishedVectors(t *testing.T) {
	vector := vectors.Fields(t, "komms/wake-v1.json")
	target := someTarget
	target.Token, target.App = vector("inputs.provider_token_hex"), "is.komms.vector"
	claims := komms.Claims{Target: target, ID: komms.Nonce(vector("inputs.capability_id_hex")), Expires: time.Unix(1802592000, 0)}
	ring := keys{{id: 3, secret: (*[32]byte)(vector("inputs.gateway_key_hex"))}}
	grant := must.Get(seal(ring, komms.SealNonce(vector("inputs.capability_nonce_hex")), claims))
	for name, got := range map[string][]byte{
		"register_request":     must.Get(komms.Registration{Target: target, Nonce: komms.Nonce(vector("inputs.register_nonce_hex"))}.Encode()),
		"capability_plaintext": claims.Encode(),
		"capability":           grant.Capability[:],
		"issued_response":      komms.EncodeGrant(grant),
		"refused_response":     komms.Refusal(),
		"trigger_request":      (&komms.Use{Capability: grant.Capability, Nonce: komms.Nonce(vector("inputs.trigger_nonce_hex"))}).Encode(),
		"generic_response":     komms.Accepted(),
	} {
		if want := vector("outputs." + name + "_hex"); !bytes.Equal(got, want) {
			t.Errorf("%s:\n got %x\nwant %x", name, got, want)
		}
	}
	withGateway(t, func(f *fixture) {
		f.keyring = ring
		time.Sleep(time.Until(claims.Expires.Add(-komms.LongestLife - time.Second)))
		f.expect(verdictExpired, komms.TriggerPath, vector("outputs.trigger_request_hex"))
		time.Sleep(time.Second)
		f.expect(verdictQueued, komms.TriggerPath, vector("outputs.trigger_request_hex"))
	})
}

// A fixture is a gateway in virtual time, and its providers.
type fixture struct {
	*Gateway
	t              *testing.T
	verdict        verdict
	dead, accepted bool
	running        sync.WaitGroup
}

func (*fixture) Serves(t komms.Target) bool { return t.App == someTarget.App }

func (f *fixture) Accepted(komms.Target) bool { return f.accepted }

func (f *fixture) WakeForKomms(_ komms.Target, _ time.Time, retired func()) error {
	if f.dead {
		retired()
	}
	return nil
}

func withGateway(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		table := must.Get(storage.OpenRecords("wake-dir", "", storage.KindRevocation, storage.NewKey()))
		f := &fixture{t: t}
		f.Gateway = must.Get(New(Parts{
			Settings: config.Wake{
				Triggers: ratelimit.Rate{Burst: 2, Replenish: time.Minute}, Registrations: ratelimit.Rate{Burst: 3, Replenish: time.Minute},
				Exempt: []netip.Prefix{netip.MustParsePrefix("192.0.2.9/32")},
			},
			Keyring: keys{newKey(1)}, Revocations: table, Providers: f, Metrics: metrics.New(), Log: quiet,
		}))
		f.count = func(v verdict) { f.verdict = v }
		t.Cleanup(func() { f.running.Wait(); _ = table.Close() })
		test(f)
	})
}

func (f *fixture) post(path string, body []byte, from string) ohttp.Response {
	return f.answer(ohttp.Request{Method: http.MethodPost, Path: path, Content: ohttp.Content{Type: komms.MediaType, Body: body}}, netip.MustParseAddr(from))
}

func (f *fixture) registerFrom(from string, t komms.Target) (komms.Grant, error) {
	return komms.DecodeGrant(f.post(komms.RegisterPath, must.Get(komms.Registration{Target: t, Nonce: komms.Nonce{1}}.Encode()), from).Body)
}

func (f *fixture) capability() komms.Capability {
	return must.Get(f.registerFrom("192.0.2.9", someTarget)).Capability
}

func useOf(c komms.Capability) []byte {
	use := komms.Use{Capability: c}
	rand.Read(use.Nonce[:])
	return use.Encode()
}

// expect also checks that the answer does not give the verdict away.
func (f *fixture) expect(want verdict, path string, body []byte) {
	f.t.Helper()
	if answer := f.post(path, body, "192.0.2.1"); f.verdict != want || answer.Status != http.StatusAccepted || !bytes.Equal(answer.Body, komms.Accepted()) {
		f.t.Errorf("%s was %s with status %d, want %s with the one 202", path, f.verdict, answer.Status, want)
	}
}

func TestOneHolderSpendsOnlyItsOwnQuota(t *testing.T) {
	withGateway(t, func(f *fixture) {
		noisy, other := f.capability(), f.capability()
		first, late := useOf(noisy), useOf(noisy)
		f.expect(verdictQueued, komms.TriggerPath, first)
		for range 5 {
			f.expect(verdictReplayed, komms.TriggerPath, first)
		}
		f.expect(verdictQueued, komms.TriggerPath, useOf(noisy))
		f.expect(verdictOverQuota, komms.TriggerPath, late)
		f.expect(verdictQueued, komms.TriggerPath, useOf(other))
		time.Sleep(time.Minute)
		f.expect(verdictQueued, komms.TriggerPath, late) // it took no room in the replay cache
		f.expect(verdictWithdrawn, komms.RevokePath, useOf(noisy))
	})
}

func TestNonsenseGetsTheSameAnswer(t *testing.T) {
	withGateway(t, func(f *fixture) {
		c := f.capability()
		f.expect(verdictMalformed, "/elsewhere", useOf(c))
		f.expect(verdictMalformed, komms.RegisterPath, useOf(c))
		f.expect(verdictMalformed, komms.TriggerPath, useOf(c)[1:])
		for _, at := range []int{0, 10, 100, len(c) - 1} {
			forged := c
			forged[at] ^= 1
			f.expect(verdictInvalid, komms.TriggerPath, useOf(forged))
			f.expect(verdictInvalid, komms.RevokePath, useOf(forged))
		}
		f.expect(verdictQueued, komms.TriggerPath, useOf(c))
	})
}

func TestRevocationGoesWhenItsCapabilityExpires(t *testing.T) {
	withGateway(t, func(f *fixture) {
		f.running.Go(func() { f.Run(f.t.Context()) })
		revoked, dead, kept := f.capability(), f.capability(), f.capability()
		f.expect(verdictWithdrawn, komms.RevokePath, useOf(revoked))
		f.dead = true
		f.expect(verdictQueued, komms.TriggerPath, useOf(dead))
		f.dead = false
		time.Sleep(komms.IssuedLife - time.Second)
		f.expect(verdictRevoked, komms.TriggerPath, useOf(revoked))
		f.expect(verdictRevoked, komms.TriggerPath, useOf(dead))
		f.expect(verdictQueued, komms.TriggerPath, useOf(kept))
		time.Sleep(time.Second)
		f.expect(verdictExpired, komms.TriggerPath, useOf(kept))
		f.expect(verdictExpired, komms.RevokePath, useOf(kept))
		time.Sleep(sweepInterval)
		if synctest.Wait(); f.revocations.Len() != 0 {
			f.t.Errorf("%d revocations are left", f.revocations.Len())
		}
	})
}

func TestFullTableStopsNoWakes(t *testing.T) {
	withGateway(t, func(f *fixture) {
		f.revocations.limit = 1
		first := f.capability()
		f.expect(verdictWithdrawn, komms.RevokePath, useOf(first))
		f.expect(verdictWithdrawn, komms.RevokePath, useOf(first))
		f.expect(verdictFailed, komms.RevokePath, useOf(f.capability()))
		f.expect(verdictQueued, komms.TriggerPath, useOf(f.capability()))
	})
}

func TestFullTableKeepsRoomForAcceptedTokens(t *testing.T) {
	withGateway(t, func(f *fixture) {
		f.revocations.limit = 0
		f.expect(verdictFailed, komms.RevokePath, useOf(f.capability()))
		f.accepted = true
		revoked := f.capability()
		f.expect(verdictWithdrawn, komms.RevokePath, useOf(revoked))
		f.expect(verdictRevoked, komms.TriggerPath, useOf(revoked))

		for range 255 {
			f.expect(verdictWithdrawn, komms.RevokePath, useOf(f.capability()))
		}
		f.expect(verdictFailed, komms.RevokePath, useOf(f.capability()))
		other := someTarget
		other.Token = []byte("another device")
		if !f.mayUseReserve(other) {
			f.t.Error("one device has used up another's share")
		}
	})
}

func TestRegistrationsAreLimitedByNetwork(t *testing.T) {
	withGateway(t, func(f *fixture) {
		for i, from := range []string{"2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8::4", "2001:db8:0:1::1", "192.0.2.9", "192.0.2.9", "192.0.2.9", "192.0.2.9"} {
			if _, err := f.registerFrom(from, someTarget); errors.Is(err, komms.ErrRefused) != (i == 3) {
				f.t.Errorf("registration %d gave %v", i, err)
			}
		}
	})
}

func TestPackagesStayLight(t *testing.T) {
	for name, unwanted := range map[string][]string{".": {"broker", "storage", "upstream"}, "./client": {"acl", "config", "broker", "storage", "upstream"}} {
		imports := string(must.Get(exec.Command("go", "list", "-deps", name).Output()))
		for _, other := range unwanted {
			if strings.Contains(imports, "/tacet/"+other+"\n") {
				t.Errorf("%s imports %s", name, other)
			}
		}
	}
}
