package server

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAChangeEndsExactlyTheStreamsThatItCutsOff(t *testing.T) {
	type manager = *acl.Manager
	for _, c := range []struct {
		name   string
		change func(m manager, alices acl.Token) error
		ended  string // each stream is known by a topic
	}{
		{"a login", func(m manager, _ acl.Token) error { return errorOf(m.AddToken("alice", "", time.Time{}, nil)) }, ""},
		{"a tier", func(m manager, _ acl.Token) error {
			return cmp.Or(m.AddTier(acl.Tier{Code: "t"}), m.SetTier("alice", "t"))
		}, ""},
		{"released endpoints", func(m manager, _ acl.Token) error { return errorOf(m.Release("alice")) }, ""},
		{"a user's rule", func(m manager, _ acl.Token) error { return m.SetRule("alice", "up*", acl.Write) }, "upPassword upToken"},
		{"a rule that another outranks", func(m manager, _ acl.Token) error { return m.SetRule("alice", "*", acl.Deny) }, ""},
		{"a rule for everyone", func(m manager, _ acl.Token) error { return m.SetRule(acl.Everyone, "open*", acl.Deny) }, "openAnonymous openBob openDeclared"},
		{"a rule is reset", func(m manager, _ acl.Token) error { return m.ResetRules("bob", "closed*") }, "closedBob"},
		{"a reservation", func(m manager, _ acl.Token) error { return m.Reserve("root", acl.Reservation{Topic: "openBob"}) }, "openBob"},
		{"a withheld topic is granted", func(m manager, _ acl.Token) error { return m.SetRule("phone", "closedPhone", acl.Read) }, "upPhone"},
		{"a removed user", func(m manager, _ acl.Token) error { return m.RemoveUser("bob") }, "closedBob openBob"},
		{"a removed device", func(m manager, _ acl.Token) error { return m.RemoveDevice("phone") }, "upPhone"},
		{"a demoted admin", func(m manager, _ acl.Token) error { return m.SetRole("root", acl.RoleUser) }, "closedRoot"},
		{"a password", func(m manager, _ acl.Token) error { return m.SetPassword("alice", reviewHash) }, "upPassword"},
		{"a revoked token", func(m manager, k acl.Token) error { return m.RemoveToken("alice", k) }, "upToken"},
		{"a token that is made to expire", func(m manager, k acl.Token) error { return errorOf(m.ChangeToken("alice", k, nil, new(time.Now()))) }, "upToken"},
		{"a reload", func(m manager, _ acl.Token) error { return m.Reconcile(&acl.Declared{}) }, "openDeclared"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newAppliance(t, "auth-default-access=read-only", "unifiedpush-ownership=true")
			var d acl.Declared
			alices, declared := f.token("alice"), string(acl.NewToken())
			_, phones, err := f.access.AddDevice(acl.DeviceOrder{Name: "phone", Endpoints: topic.Patterns{"up*"}})
			must.Succeed(t, cmp.Or(err, f.access.SetRule(acl.Everyone, "closed*", acl.Deny), f.access.SetRule("bob", "closed*", acl.Read),
				d.AddUser("cy:"+string(reviewHash)+":user"), d.AddToken("cy:"+declared), f.access.Reconcile(&d)))
			streams := map[string]client{
				"upPassword": f.as("alice"), "upToken": f.bearing(alices), "openBob": f.as("bob"), "closedBob": f.as("bob"), "closedRoot": f.as("root"),
				"openAnonymous": f.client, "openDeclared": f.bearing(declared), "upPhone,closedPhone": f.bearing(string(phones)),
			}
			for topics, reader := range streams {
				reader.subscribe("/" + topics + "/json")
			}

			must.Succeed(t, c.change(f.access, acl.Token(alices)))
			var ended []string
			for topics := range streams {
				name, _, _ := strings.Cut(topics, ",")
				if !slices.ContainsFunc(f.server.streams.Grants(), func(rd *reader) bool { return string(rd.topics[0]) == name }) {
					ended = append(ended, name)
				}
			}
			slices.Sort(ended)
			equal(t, "ended when the change returns", strings.Join(ended, " "), c.ended)
		})
	}
}

var reviewHash = acl.PasswordHash("$2a$10$" + strings.Repeat("a", 53))
