package admin

import (
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// The operations.
var (
	ListUsers = Op[None, Directory]{FindUsers.name, func(m *acl.Manager, _ None) (Directory, error) { return listUsers(m, UserQuery{}) }}
	// FindUsers is ListUsers for less. An older server answers with all.
	FindUsers = Op[UserQuery, Directory]{"list-users", listUsers}

	AddUser = change("add-user", func(m *acl.Manager, a Account) error { return m.AddUser(a.Name, a.Role, a.Hash) })
	SetHash = change("set-password", func(m *acl.Manager, a Account) error { return m.SetPassword(a.Name, a.Hash) })
	SetRole = change("set-role", func(m *acl.Manager, a Account) error { return m.SetRole(a.Name, a.Role) })

	RemoveUser       = change("remove-user", (*acl.Manager).RemoveUser)
	ReleaseEndpoints = Op[string, int]{"release-endpoints", (*acl.Manager).Release}

	SetRule    = change("set-rule", func(m *acl.Manager, g Grant) error { return m.SetRule(g.User, g.Pattern, g.Permission) })
	ResetRules = change("reset-rules", func(m *acl.Manager, g Grant) error { return m.ResetRules(g.User, g.Pattern) })
	Explain    = Op[Question, acl.Decision]{"explain", explain}

	AddToken = Op[TokenRequest, acl.Token]{"add-token", func(m *acl.Manager, t TokenRequest) (acl.Token, error) {
		return m.AddToken(t.User, t.Label, t.Expires, t.Scope)
	}}
	RemoveToken = change("remove-token", func(m *acl.Manager, t TokenRequest) error { return m.RemoveToken(t.User, t.Token) })

	ListTiers   = Op[None, []*acl.Tier]{"list-tiers", func(m *acl.Manager, _ None) ([]*acl.Tier, error) { return m.Snapshot().Tiers(), nil }}
	AddTier     = change("add-tier", (*acl.Manager).AddTier)
	ReplaceTier = change("replace-tier", (*acl.Manager).ReplaceTier)
	RemoveTier  = change("remove-tier", (*acl.Manager).RemoveTier)
	SetTier     = change("set-tier", func(m *acl.Manager, a Account) error { return m.SetTier(a.Name, a.Tier) })

	operations = []operation{
		ListAudit, FindUsers, AddUser, ReleaseEndpoints, ResetRules, Explain, RemoveToken,
		guard(SetRole, mayChangeRole), guard(RemoveUser, leavesAnAdmin), guard(SetHash, mayChangeAccount),
		guard(SetTier, mayChangeAccount), guard(SetRule, mayGrant), guard(AddToken, mayMakeToken),
		ListTiers, AddTier, ReplaceTier, RemoveTier, AddDevice, ListDevices, RemoveDevice, ReleaseDevice,
		Invite, ListInvitations, WithdrawInvitation, AddSender,
	}
)

func change[In any](name string, do func(*acl.Manager, In) error) Op[In, None] {
	return Op[In, None]{name, func(m *acl.Manager, in In) (None, error) { return None{}, do(m, in) }}
}

// An Account names a user, and what it is to have.
type Account struct {
	Name string
	Role acl.Role
	Hash acl.PasswordHash
	Tier string
}

// A Grant names a rule.
type Grant struct {
	User       string
	Pattern    topic.Pattern
	Permission acl.Permission
}

// A Question asks what a user may do to a topic.
type Question struct {
	User  string
	Topic topic.Name
}

// A TokenRequest describes a token to make, or names one to remove.
type TokenRequest struct {
	User, Label string
	Expires     time.Time
	Scope       *acl.Scope
	Token       acl.Token
}

// A UserQuery narrows a Directory, so that showing one user's rules costs no more than those.
type UserQuery struct {
	Name          string // empty for all
	WithoutTokens bool
}

// A Directory is all users, without their secrets.
type Directory struct {
	Default acl.Permission
	Users   []User
}

// A User is one entry of a Directory.
type User struct {
	Name       string
	Role       acl.Role
	Declared   bool
	Unreadable bool
	Tier       *acl.Tier
	Rules      []acl.Rule // in order of precedence
	Tokens     []Token
}

// A Token describes one of a user's tokens.
type Token struct {
	Hint, Label string
	Expires     time.Time
	Scope       *acl.Scope
	Declared    bool
}

func listUsers(m *acl.Manager, wanted UserQuery) (Directory, error) {
	snapshot := m.Snapshot()
	directory := Directory{Default: snapshot.Default()}
	var users []*acl.User
	if wanted.Name == "" {
		users = snapshot.Users()
	} else if u := snapshot.User(wanted.Name); u != nil && u.Remains == nil {
		users = append(users, u)
	}
	for _, u := range users {
		user := User{Name: u.Name, Role: u.Role, Declared: u.Declared, Unreadable: u.Unreadable, Tier: u.Tier, Rules: snapshot.Rules(u)}
		if !wanted.WithoutTokens {
			for _, t := range u.Tokens {
				user.Tokens = append(user.Tokens, Token{Hint: t.Hint, Label: t.Label, Expires: t.Expires, Scope: t.Scope, Declared: t.Declared})
			}
		}
		directory.Users = append(directory.Users, user)
	}
	return directory, nil
}

func explain(m *acl.Manager, q Question) (acl.Decision, error) {
	snapshot := m.Snapshot()
	if snapshot.User(q.User) == nil {
		return acl.Decision{}, acl.ErrNoUser
	}
	return snapshot.Decide(q.User, q.Topic), nil
}
