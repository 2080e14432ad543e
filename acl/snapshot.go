package acl

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/cowmap"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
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
	users    cowmap.Map[string, *User]
	everyone *User // always one of them
	tiers    map[string]*Tier
	tokens   cowmap.Map[TokenHash, heldToken]
	reserved cowmap.Map[topic.Name, holding]

	// The names of the devices in the tunnel.
	peers    cowmap.Map[netip.Addr, string]
	peerKeys cowmap.Map[wgkey.Public, string]

	removed    int // devices that are removed, but still own endpoints
	unreadable int // users whose records are damaged

	standIns []string             // the names of the users that have Remains
	unerased map[topic.Tag]string // their endpoints
}

// A heldToken is a token with its user's name. The zero value is none.
type heldToken struct {
	user   string
	record *TokenRecord
}

// byToken returns the caller that a token proves, unless it is unknown or has expired.
func (s *Snapshot) byToken(hash TokenHash) (Caller, bool) {
	held := s.tokens.Get(hash)
	if held.record == nil || held.record.expired(time.Now()) {
		return Caller{}, false
	}
	return Caller{user: s.User(held.user), token: held.record}, true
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
	return s.decide(s.User(userName), name)
}

func (s *Snapshot) decide(user *User, name topic.Name) Decision {
	if user == nil {
		return Decision{Permission: Deny}
	}
	if user.Role == RoleAdmin {
		return Decision{Permission: ReadWrite, Admin: true}
	}
	if name == user.SyncTopic {
		return Decision{Permission: ReadWrite, RuleOf: user.Name, Pattern: topic.Pattern(name)}
	}
	for _, owner := range [...]*User{user, s.everyone} {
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
	if held := s.reserved.Get(name); held.owner != "" {
		if reserved, ok := held.ruleOf(u.Name); ok && reserved.length() > rule.length() {
			return reserved, true
		}
	}
	return rule, found
}

// Rules lists a user's rules with those of reservations, in order of precedence.
func (s *Snapshot) Rules(u *User) []Rule {
	var listed User
	list := func(held holding) {
		rule, _ := held.ruleOf(u.Name)
		listed.Rules = append(listed.Rules, rule)
	}
	for _, r := range u.Reservations {
		list(holding{r, u.Name})
	}
	if u.Name == Everyone {
		for held := range s.reserved.Values() {
			list(held)
		}
	}
	listed.setRules(u.Rules...)
	return listed.Rules
}

// Allows is the one authorisation check: the caller's credential still holds,
// and both it and its user have the permission on every one of the topics.
func (s *Snapshot) Allows(c Caller, want Permission, topics ...topic.Name) bool {
	user := s.User(c.Name())
	return s.Recognises(c) && !slices.ContainsFunc(topics, func(name topic.Name) bool {
		return !c.scope().covers(want, name) || !s.decide(user, name).Permission.Allows(want)
	})
}

// Recognises reports whether the credential that the caller proved, and its device, still hold.
func (s *Snapshot) Recognises(c Caller) bool {
	if owner := s.User(c.Owner()); owner == nil || owner.removed() || owner.Unreadable && owner.Name != Everyone {
		return false
	}
	if c.token != nil {
		// A caller remembers its expiry, so one whose token was cut short must log in again.
		now := s.tokens.Get(c.token.Hash)
		return now.user == c.user.Name && !now.record.endsBefore(c.token)
	}
	user := s.User(c.Name())
	return user != nil && (c.user == nil || user.Hash == c.user.Hash)
}

// IsAdmin reports whether the caller has the admin role now, and may use it.
func (s *Snapshot) IsAdmin(c Caller) bool {
	return s.Recognises(c) && !c.Limited() && s.User(c.Name()).Role == RoleAdmin
}

// Default returns the permission that holds where no rule matches.
func (s *Snapshot) Default() Permission { return s.fallback }

// User returns a user, or nil.
func (s *Snapshot) User(name string) *User { return s.users.Get(name) }

// Users lists admins, then other accounts, then Everyone. It leaves out stand-ins.
func (s *Snapshot) Users() []*User {
	rank := func(u *User) int { return slices.Index([]Role{RoleAdmin, RoleUser, RoleAnonymous}, u.Role) }
	users := slices.SortedFunc(s.users.Values(), func(a, b *User) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(users, func(u *User) bool { return u.Remains != nil })
}
