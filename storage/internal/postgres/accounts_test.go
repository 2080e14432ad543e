package postgres

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// withTrail returns a manager as a server has it, which writes only what changes.
func withTrail(store interface {
	acl.Store
	audit.Store
}) *acl.Manager {
	m := must.Get(acl.NewManager(store, acl.Deny))
	m.KeepJournal(audit.New(store, nil))
	return m
}

// A history makes random changes of every kind to a few users, and keeps every caller that has logged in.
type history struct {
	*rand.Rand
	callers []acl.Caller
}

var (
	historyNames  = []string{"ann", "bob", "phone", "tablet", acl.Everyone}
	historyTopics = []topic.Name{"a", "ab", "b"}
)

func anyOf[T any](h *history, choices ...T) T { return choices[h.IntN(len(choices))] }

// step ignores refusals, which must change nothing.
func (h *history) step(m *acl.Manager) {
	user, device, name := anyOf(h, "ann", "bob"), anyOf(h, "phone", "tablet"), anyOf(h, historyNames...)
	hash := acl.PasswordHash("$2a$10$" + strings.Repeat(anyOf(h, "a", "b"), 53))
	role, permission := anyOf(h, acl.RoleUser, acl.RoleUser, acl.RoleAdmin), acl.Permission(h.IntN(4))
	pattern, reserved := anyOf[topic.Pattern](h, "a", "a*", "b", "*"), anyOf(h, historyTopics...)
	expires, token := time.Now().Add(time.Duration(1+h.IntN(9))*time.Hour), acl.NewToken()
	if u := m.Snapshot().User(user); u != nil && len(u.Tokens) > 0 {
		token = acl.Token(anyOf(h, u.Tokens...).Hint)
	}
	var made acl.Token
	switch h.IntN(20) {
	case 0, 1:
		_ = m.AddUser(user, role, hash)
	case 2:
		_ = m.RemoveUser(name)
	case 3:
		_ = m.SetRole(user, role)
	case 4:
		_ = m.SetPassword(user, hash)
	case 5, 6:
		_ = m.SetRule(name, pattern, permission)
	case 7:
		_ = m.ResetRules(anyOf(h, name, ""), anyOf(h, pattern, ""))
	case 8, 9, 10:
		made, _ = m.AddToken(user, "", expires, anyOf(h, nil, &acl.Scope{Topics: topic.Patterns{pattern}, Permission: acl.Read}))
	case 11:
		_, _ = m.ChangeToken(user, token, new(string(pattern)), &expires)
	case 12:
		_ = m.RemoveToken(user, token)
	case 13:
		order := acl.DeviceOrder{Name: device, Network: netip.MustParsePrefix("10.0.0.0/29"), Key: wgkey.NewPrivate().Public()}
		if _, token, err := m.AddDevice(order); err == nil {
			made = token
		}
	case 14:
		_ = m.RemoveDevice(device)
	case 15:
		tier := acl.Tier{Code: "pro", Quota: acl.Quota{Reservations: 1 + h.IntN(3)}}
		_, _, _ = m.AddTier(tier), m.ReplaceTier(tier), m.SetTier(user, tier.Code)
	case 16:
		_ = m.Reserve(user, acl.Reservation{Topic: reserved, Everyone: permission})
	case 17:
		_ = m.Unreserve(user, reserved)
	case 18:
		_ = m.ChangeSettings(user, func(s *acl.Settings) error { s.Language = string(pattern); return nil })
	case 19:
		var d acl.Declared
		if h.IntN(2) == 0 {
			made = acl.Token("tk_" + strings.Repeat("d", 29))
			_, _, _ = d.AddUser(user+":"+string(hash)+":user"), d.AddToken(user+":"+string(made)), d.AddRule(user+":"+string(pattern)+":ro")
		}
		_ = m.Reconcile(&d)
	}
	if made != "" {
		c := must.Get(m.Login(acl.Credentials{Token: made}, 0))
		h.callers = append(h.callers, c, c.On(device))
		_ = m.Claim(acl.Claim{Caller: c, Endpoint: topic.Name("up" + c.Name())})
	}
}

// describe gives all that a snapshot says, with the answers that come from its indexes.
func (h *history) describe(s *acl.Snapshot) string {
	var all []any
	for _, u := range s.Users() {
		u = new(*u)
		u.Tokens = slices.SortedFunc(slices.Values(u.Tokens), func(a, b acl.TokenRecord) int { return cmp.Compare(a.Hint, b.Hint) })
		all = append(all, u)
		for _, name := range historyTopics {
			all = append(all, s.Decide(u.Name, name))
		}
	}
	for _, c := range h.callers {
		all = append(all, s.Recognises(c))
	}
	return strings.ReplaceAll(string(must.Get(json.Marshal(all))), "[]", "null")
}

// watch fails the test if a caller gains or loses something by a change that does not name it.
func (h *history) watch(t *testing.T, m *acl.Manager) {
	before := m.Snapshot()
	m.WatchChanges(func(change *acl.Change) {
		now := m.Snapshot()
		for _, c := range h.callers {
			if !before.Recognises(c) {
				continue
			}
			isAmong := func(names []string) bool {
				return slices.ContainsFunc(c.Accounts(), func(name string) bool { return slices.Contains(names, name) })
			}
			if _, resumes := now.Resume(c.Name(), before.Session(c)); !resumes && !isAmong(change.Revoked()) {
				t.Errorf("a login of %v has ended, but only %v are revoked", c.Accounts(), change.Revoked())
			}
			found := isAmong(change.Affected()) || slices.Contains(change.Affected(), acl.Everyone)
			for _, name := range historyTopics {
				if before.Allows(c, acl.Read, name) != now.Allows(c, acl.Read, name) && (!found || !change.Affects(c, name)) {
					t.Errorf("the access of %v to %q has changed unseen; affected are %v", c.Accounts(), string(name), change.Affected())
				}
			}
		}
		before = now
	})
}

func TestAccountsThatChangeStepByStepAreAsIfReadWhole(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T) (open func() *acl.Manager, nodes int){
		"SQLite": func(t *testing.T) (func() *acl.Manager, int) {
			accounts := must.Get(sqlite.OpenAccounts(filepath.Join(t.TempDir(), "auth.db"), seal.NewKey()))
			t.Cleanup(func() { must.Succeed(t, accounts.Close()) })
			return func() *acl.Manager { return withTrail(accounts) }, 1
		},
		"PostgreSQL": func(t *testing.T) (func() *acl.Manager, int) {
			node := newCluster(t).node()
			return func() *acl.Manager { return withTrail(must.Get(node.Accounts())) }, 2
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			open, count := prepare(t)
			h := &history{Rand: rand.New(rand.NewPCG(1, 2)), callers: []acl.Caller{{}}}
			var nodes []*acl.Manager
			for range count {
				nodes = append(nodes, open())
				h.watch(t, nodes[len(nodes)-1])
			}
			for round := range 80 {
				earlier, frozen := nodes[0].Snapshot(), *h
				was := frozen.describe(earlier)
				for range 4 { // so that a node may meet several changes at once
					h.step(anyOf(h, nodes...))
				}
				if frozen.describe(earlier) != was {
					t.Fatalf("round %d changed an earlier snapshot", round)
				}
				want := h.describe(open().Snapshot())
				for _, m := range nodes {
					must.Succeed(t, m.Refresh())
					if got := h.describe(m.Snapshot()); got != want {
						t.Fatalf("after round %d a node has\n%s\nand the store\n%s", round, got, want)
					}
				}
			}
			if len(h.callers) < 20 {
				t.Errorf("only %d callers were tried", len(h.callers))
			}
		})
	}
}

func TestTokensOfFormat1MoveOutOfTheirUsersRecordOnEveryNode(t *testing.T) {
	t.Parallel()
	node := newCluster(t).node()
	tokens := []acl.Token{acl.NewToken(), acl.NewToken(), acl.NewToken()}
	record := seal.UserRecord{Role: acl.RoleUser, SyncTopic: "st_ann"}
	for i, token := range tokens {
		record.Tokens = append(record.Tokens, seal.TokenRecord(token.Record(fmt.Sprint(i), time.Time{})))
	}
	value := must.Get(json.Marshal(named[seal.UserRecord]{Name: "ann", Record: record}))
	must.Succeed(t, node.Table(seal.KindUser).Save(records.Change{Key: node.key.Record(seal.KindUser, "ann"), Value: value}))
	here, there := withTrail(must.Get(node.Accounts())), withTrail(must.Get(node.Accounts()))

	must.Succeed(t, here.RemoveToken("ann", tokens[1]))
	must.Get(here.AddToken("ann", "3", time.Time{}, nil))
	for _, m := range []*acl.Manager{here, there, withTrail(must.Get(node.Accounts()))} {
		must.Succeed(t, m.Refresh())
		var labels []string
		for _, token := range m.Snapshot().User("ann").Tokens {
			labels = append(labels, token.Label)
		}
		if strings.Join(labels, "") != "023" {
			t.Errorf("a node has the tokens %s, want 0, 2 and 3", labels)
		}
	}
}
