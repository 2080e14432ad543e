package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

var (
	modelSeed  = flag.Uint64("model.seed", 1, "the seed of TestFaultModel")
	modelSteps = flag.Int("model.steps", 80, "the steps of TestFaultModel on each store")
)

// A reference is what a server should hold: a list of all that it accepted. Expiry
// needs virtual time, and is in the broker's model.
type reference struct {
	*installation
	random *rand.Rand
	log    []*referencePush
	phones []*referencePhone
	done   map[string]int
}

type referencePush struct {
	id, text, endpoint, key string
	stored                  bool
}

type referencePhone struct {
	*phone                  // nil while it is away
	endpoint, token, cursor string
	due                     []*referencePush
}

func TestFaultModel(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		in := newInstallation(t)
		in.setenv("NTFY_CACHE_FILE=cache.db", "NTFY_AUTH_FILE=auth.db", "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1")
		followReference(t, in)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		followReference(t, newCluster(t, testpg.Database(t), 1)[0])
	})
}

// referenceToken only makes and removes the phones' tokens, so that no step waits for bcrypt.
const referenceToken = "tk_reference00000000000000000000"

func followReference(t *testing.T, in *installation) {
	in.setenv("NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_AUTH_USERS=ann:"+passwordHash(t, bystander)+":user",
		"NTFY_AUTH_ACCESS=*:up*:write-only,ann:up*:read-only", "NTFY_AUTH_TOKENS=ann:"+referenceToken)
	in.start()
	r := &reference{installation: in, random: rand.New(rand.NewPCG(*modelSeed, 0)), done: make(map[string]int)}
	for _, endpoint := range []string{"upA", "upA", "upB"} {
		p := &referencePhone{endpoint: endpoint, token: r.newToken(), cursor: "all"}
		r.phones = append(r.phones, p)
		r.resume(p)
	}
	steps := map[string]func(*referencePhone){"publish": r.publish, "read": r.read, "leave": r.leave, "resume": r.resume, "revoke": r.revoke, "restart": r.restart}
	deck := slices.Concat(slices.Repeat([]string{"publish", "publish", "publish", "publish", "read", "resume", "resume", "leave"}, 4), []string{"revoke", "revoke", "revoke", "restart"})
	for i := range *modelSteps {
		if i%len(deck) == 0 {
			r.random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		step := deck[i%len(deck)]
		r.done[step]++
		steps[step](r.phones[r.random.IntN(len(r.phones))])
	}
	for _, p := range r.phones {
		r.resume(p)
		r.publish(p) // shows that nothing else was on its way
		r.read(p)
	}
	t.Logf("steps: %v", r.done)
}

func (r *reference) newToken() string {
	var made struct{ Token string }
	must.Succeed(r.t, json.Unmarshal(r.request(http.MethodPost, "/v1/account/token", "{}", "Authorization: Bearer "+referenceToken), &made))
	return made.Token
}

func (r *reference) publish(to *referencePhone) {
	push := &referencePush{text: fmt.Sprint("push", len(r.log)), endpoint: to.endpoint, stored: true}
	header := http.Header{"Ttl": {"3600"}}
	switch r.random.IntN(4) {
	case 0:
		push.stored, header["Ttl"] = false, []string{"0"}
	case 1:
		push.key, header["Topic"] = "key", []string{"key"}
	}
	reply, err := r.client.do(http.MethodPost, r.endpoint(to.endpoint), header, strings.NewReader(push.text))
	must.Succeed(r.t, err)
	var accepted event
	if must.Succeed(r.t, json.Unmarshal(reply.body, &accepted)); reply.status != http.StatusCreated {
		r.t.Fatalf("a push got status %d: %s", reply.status, reply.body)
	}
	push.id = accepted.ID
	for _, old := range r.log {
		if push.key != "" && old.key == push.key && old.endpoint == push.endpoint {
			old.stored = false
		}
	}
	r.log = append(r.log, push)
	for _, p := range r.phones {
		if p.phone != nil && p.endpoint == push.endpoint {
			p.due = append(p.due, push)
		}
	}
}

func (r *reference) read(p *referencePhone) {
	for _, want := range p.due {
		if got := p.receive(); got.ID != want.id || got.Message != want.text {
			r.t.Fatalf("after the steps %v, a phone got %+v, want %+v", r.done, got, want)
		}
		p.cursor = want.id
	}
	p.due = nil
}

func (r *reference) leave(p *referencePhone) {
	if p.phone != nil {
		p.disconnect()
	}
	p.phone, p.due = nil, nil
}

func (r *reference) resume(p *referencePhone) {
	r.leave(p)
	p.phone = r.connectPhone(account{password: p.token}, p.endpoint, p.cursor)
	for _, push := range r.log[1+slices.IndexFunc(r.log, func(push *referencePush) bool { return push.id == p.cursor }):] {
		if push.stored && push.endpoint == p.endpoint {
			p.due = append(p.due, push)
		}
	}
	r.read(p) // a replay is read from the store as it is sent, so a later replacement would race with it
}

// revoke expects the phone to get nothing that is published afterwards, until it has a new token.
func (r *reference) revoke(p *referencePhone) {
	r.read(p)
	r.request(http.MethodDelete, "/v1/account/token", "", "Authorization: Bearer "+referenceToken, "X-Token: "+p.token)
	if r.publish(p); p.phone != nil {
		p.expectEnd()
	}
	r.leave(p)
	reply, err := r.client.do(http.MethodGet, r.baseURL+"/"+p.endpoint+"/json?poll=1", account{password: p.token}.header(), nil)
	if must.Succeed(r.t, err); reply.status != http.StatusUnauthorized {
		r.t.Fatalf("a revoked token got status %d", reply.status)
	}
	p.token = r.newToken()
}

func (r *reference) restart(*referencePhone) {
	for _, p := range r.phones {
		r.leave(p)
	}
	r.kill()
	r.start()
}
