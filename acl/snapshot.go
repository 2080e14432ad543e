package acl

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// A Caller is who made one request. The zero value is anonymous.
type Caller struct {
	user  *User        // as it was at login
	token *TokenRecord // nil for a password
}

// LoggedIn reports whether the caller proved a name.
func (c Caller) LoggedIn() bool { return c.user != nil }

// Name returns the caller's user name, or Everyone.
func (c Caller) Name() string {
	if c.user == nil {
		return Everyone
	}
	return c.user.Name
}

// User returns the caller's account as it was at login, or nil.
func (c Caller) User() *User { return c.user }

// Expires returns when the caller's token runs out, or the zero time.
func (c Caller) Expires() time.Time {
	if c.token == nil {
		return time.Time{}
	}
	return c.token.Expires
}

// A Snapshot is all users, rules and tokens at one moment. It never changes.
type Snapshot struct {
	fallback Permission
	users    map[string]*User // always has Everyone
	tokens   map[TokenHash]Caller
}

func newSnapshot(fallback Permission, users map[string]*User) *Snapshot {
	if users[Everyone] == nil {
		users[Everyone] = &User{Name: Everyone, Role: RoleAnonymous}
	}
	s := &Snapshot{fallback: fallback, users: users, tokens: make(map[TokenHash]Caller)}
	for _, user := range users {
		for i := range user.Tokens {
			s.tokens[user.Tokens[i].Hash] = Caller{user, &user.Tokens[i]}
		}
	}
	return s
}

// A Decision is what a user may do to a topic, and why.
type Decision struct {
	Permission Permission
	Admin      bool   // the role decided
	RuleOf     string // or else this user's rule did; if empty, the default
	Pattern    topic.Pattern
}

// Decide applies ntfy's precedence: an admin may do anything; otherwise the
// user's own rules come before everyone's, and one rule alone decides.
func (s *Snapshot) Decide(userName string, name topic.Name) Decision {
	user := s.users[userName]
	if user == nil {
		return Decision{Permission: Deny}
	}
	if user.Role == RoleAdmin {
		return Decision{Permission: ReadWrite, Admin: true}
	}
	for _, owner := range [...]*User{user, s.users[Everyone]} {
		for _, rule := range owner.Rules {
			if rule.Pattern.Matches(name) {
				return Decision{Permission: rule.Permission, RuleOf: owner.Name, Pattern: rule.Pattern}
			}
		}
	}
	return Decision{Permission: s.fallback}
}

// Allows is the one authorisation check: the caller's credential still holds,
// and it has the permission on every one of the topics.
func (s *Snapshot) Allows(c Caller, want Permission, topics ...topic.Name) bool {
	return s.recognises(c) && !slices.ContainsFunc(topics, func(name topic.Name) bool {
		return !s.Decide(c.Name(), name).Permission.Allows(want)
	})
}

func (s *Snapshot) recognises(c Caller) bool {
	if c.token != nil {
		return s.tokens[c.token.Hash].Name() == c.user.Name
	}
	user := s.users[c.Name()]
	return user != nil && (c.user == nil || user.Hash == c.user.Hash)
}

// IsAdmin reports whether the caller has the admin role now.
func (s *Snapshot) IsAdmin(c Caller) bool {
	return s.recognises(c) && s.users[c.Name()].Role == RoleAdmin
}

// Default returns the permission that holds where no rule matches.
func (s *Snapshot) Default() Permission { return s.fallback }

// User returns a user, or nil.
func (s *Snapshot) User(name string) *User { return s.users[name] }

// Users lists admins, then other accounts, then Everyone.
func (s *Snapshot) Users() []*User {
	rank := func(u *User) int { return slices.Index([]Role{RoleAdmin, RoleUser, RoleAnonymous}, u.Role) }
	return slices.SortedFunc(maps.Values(s.users), func(a, b *User) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
}
