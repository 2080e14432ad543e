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
	user   *User        // as it was at login
	token  *TokenRecord // nil for a password
	device string       // empty outside the tunnel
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

// Limited reports whether the caller's token has a scope. Such a caller may use
// topics, but not its account.
func (c Caller) Limited() bool { return c.scope() != nil }

func (c Caller) tier() *Tier {
	if c.user == nil {
		return nil
	}
	return c.user.Tier
}

func (c Caller) scope() *Scope {
	if c.token == nil {
		return nil
	}
	return c.token.Scope
}

// A Snapshot is all users, rules, tokens and tiers at one moment. It never changes.
type Snapshot struct {
	fallback Permission
	users    map[string]*User // always has Everyone
	tiers    map[string]*Tier
	tokens   map[TokenHash]Caller
	reserved map[topic.Name]holding

	hasRemoved    bool // some device is removed, but still owns endpoints
	hasUnreadable bool // some user's record is damaged

	standIns []string             // the names of the users that have Remains
	unerased map[topic.Tag]string // their endpoints
}

func newSnapshot(fallback Permission, users map[string]*User, tiers map[string]*Tier) *Snapshot {
	if users[Everyone] == nil {
		users[Everyone] = &User{Name: Everyone, Role: RoleAnonymous}
	}
	s := &Snapshot{fallback: fallback, users: users, tiers: tiers, tokens: make(map[TokenHash]Caller), reserved: make(map[topic.Name]holding)}
	s.unerased = make(map[topic.Tag]string)
	for _, user := range users {
		s.hasRemoved = s.hasRemoved || user.removed()
		s.hasUnreadable = s.hasUnreadable || user.Unreadable
		for i := range user.Tokens {
			s.tokens[user.Tokens[i].Hash] = Caller{user: user, token: &user.Tokens[i]}
		}
		for _, r := range user.Reservations {
			s.reserved[r.Topic] = holding{r, user.Name}
		}
		if user.Remains != nil {
			s.standIns = append(s.standIns, user.Name)
			for _, tag := range user.Remains.Endpoints {
				s.unerased[tag] = user.Name
			}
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
	if name == user.SyncTopic {
		return Decision{Permission: ReadWrite, RuleOf: user.Name, Pattern: topic.Pattern(name)}
	}
	for _, owner := range [...]*User{user, s.users[Everyone]} {
		if rule, ok := s.decidingRule(owner, name); ok {
			return Decision{Permission: rule.Permission, RuleOf: owner.Name, Pattern: rule.Pattern}
		}
	}
	return Decision{Permission: s.fallback}
}

// decidingRule is firstMatch with the rule that a reservation may add. On a tie
// the operator's rule wins.
func (s *Snapshot) decidingRule(u *User, name topic.Name) (Rule, bool) {
	rule, found := u.firstMatch(name)
	if held, ok := s.reserved[name]; ok {
		if reserved, ok := held.ruleOf(u.Name); ok && reserved.length() > rule.length() {
			return reserved, true
		}
	}
	return rule, found
}

// Rules lists a user's rules with those of reservations, in order of precedence.
func (s *Snapshot) Rules(u *User) []Rule {
	owners := []*User{u}
	if u.Name == Everyone {
		owners = slices.Collect(maps.Values(s.users))
	}
	var listed User
	for _, owner := range owners {
		for _, r := range owner.Reservations {
			rule, _ := holding{r, owner.Name}.ruleOf(u.Name)
			listed.Rules = append(listed.Rules, rule)
		}
	}
	listed.setRules(u.Rules...)
	return listed.Rules
}

// Allows is the one authorisation check: the caller's credential still holds,
// and both it and its user have the permission on every one of the topics.
func (s *Snapshot) Allows(c Caller, want Permission, topics ...topic.Name) bool {
	return s.Recognises(c) && !slices.ContainsFunc(topics, func(name topic.Name) bool {
		return !c.scope().covers(want, name) || !s.Decide(c.Name(), name).Permission.Allows(want)
	})
}

// Recognises reports whether the credential that the caller proved, and its device, still hold.
func (s *Snapshot) Recognises(c Caller) bool {
	if owner := s.users[c.Owner()]; owner == nil || owner.removed() || owner.Unreadable && owner.Name != Everyone {
		return false
	}
	if c.token != nil {
		// A caller remembers its expiry, so one whose token was cut short must log in again.
		now := s.tokens[c.token.Hash]
		return now.Name() == c.user.Name && !now.token.endsBefore(c.token)
	}
	user := s.users[c.Name()]
	return user != nil && (c.user == nil || user.Hash == c.user.Hash)
}

// IsAdmin reports whether the caller has the admin role now, and may use it.
func (s *Snapshot) IsAdmin(c Caller) bool {
	return s.Recognises(c) && !c.Limited() && s.users[c.Name()].Role == RoleAdmin
}

// Default returns the permission that holds where no rule matches.
func (s *Snapshot) Default() Permission { return s.fallback }

// User returns a user, or nil.
func (s *Snapshot) User(name string) *User { return s.users[name] }

// Users lists admins, then other accounts, then Everyone. It leaves out stand-ins.
func (s *Snapshot) Users() []*User {
	rank := func(u *User) int { return slices.Index([]Role{RoleAdmin, RoleUser, RoleAnonymous}, u.Role) }
	users := slices.SortedFunc(maps.Values(s.users), func(a, b *User) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(users, func(u *User) bool { return u.Remains != nil })
}
