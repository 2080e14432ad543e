package acl

import (
	"crypto/rand"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/tacet-push/tacet/acl/internal/password"
	"github.com/tacet-push/tacet/internal/topic"
)

// Everyone is the name of the anonymous user, whose rules apply to all callers.
const Everyone = "*"

// A Role says whether rules apply to a user.
type Role string

// The roles. An admin may do anything.
const (
	RoleUser      Role = "user"
	RoleAdmin     Role = "admin"
	RoleAnonymous Role = "anonymous"
)

// ParseRole reads a role that an account can have.
func ParseRole(word string) (Role, error) { return Role(word), Role(word).check() }

func (r Role) check() error {
	if r != RoleUser && r != RoleAdmin {
		return errors.New("a role is user or admin")
	}
	return nil
}

// A User is an account, or Everyone. Users in a snapshot are never changed.
type User struct {
	Name     string
	ID       string // tells it from earlier users of its name; empty if imported, or made in format 1
	Role     Role
	Hash     PasswordHash
	Declared bool // it comes from auth-users, and can be changed only there
	Rules    []Rule
	Tokens   []TokenRecord // the user's next version may share this list's array, so never append to it
	Device   *Device       // nil unless it is one
	Emails   []string      // verified addresses

	Tier         *Tier // nil for the server's limits
	Reservations []Reservation
	Settings     Settings
	SyncTopic    topic.Name // tells the user's apps of changes; the manager fills in an empty one

	Remains    *Remains // nil unless it stands in for a removed user
	Unreadable bool     // its record is damaged, so it can only be removed
}

// newUser returns a user that shares nothing with an earlier one of its name.
func newUser(name string, role Role) *User {
	return &User{Name: name, ID: rand.Text(), Role: role, SyncTopic: newSyncTopic()}
}

// account is the name under which a user spends budgets, so that a namesake starts afresh.
func (u *User) account() string { return u.Name + u.ID }

var userName = regexp.MustCompile(`^[-_.+@a-zA-Z0-9]+$`)

// CheckUserName reports whether an account may have this name.
func CheckUserName(name string) error {
	if name == "everyone" || name == Everyone {
		return errors.New("that name stands for all callers and cannot be an account")
	}
	if len(name) > 255 || !userName.MatchString(name) {
		return errors.New("a user name is 1 to 255 letters, digits and - _ . + @")
	}
	return nil
}

// ResolveName maps the word "everyone" to Everyone, and leaves other names alone.
func ResolveName(name string) string {
	if name == "everyone" {
		return Everyone
	}
	return name
}

// A PasswordHash is a bcrypt hash in its usual text form.
type PasswordHash string

// ErrPassword says what a password may be.
var ErrPassword = password.ErrLength

// HashPassword hashes a new password.
func HashPassword(text string) (PasswordHash, error) {
	hash, err := password.Hash(text)
	return PasswordHash(hash), err
}

// ParsePasswordHash checks a hash that was made elsewhere.
func ParsePasswordHash(text string) (PasswordHash, error) {
	return PasswordHash(text), PasswordHash(text).check()
}

func (h PasswordHash) check() error { return password.CheckHash(string(h)) }

// clone returns a copy that can be changed without touching a snapshot. Its tokens,
// which may be many, are the exception: add to them or replace the list, but write to none.
func (u *User) clone() *User {
	c := *u
	c.Rules = slices.Clone(u.Rules)
	c.Emails, c.Reservations = slices.Clone(u.Emails), slices.Clone(u.Reservations)
	c.Settings.Subscriptions = slices.Clone(u.Settings.Subscriptions)
	return &c
}

// setRole takes an admin's rules away, as ntfy does, since none would apply.
func (u *User) setRole(role Role) {
	u.Role = role
	if role == RoleAdmin {
		u.Rules = nil
	}
}

// rule returns the user's rule for exactly this pattern, or the zero Rule.
func (u *User) rule(pattern topic.Pattern) Rule {
	if i := slices.IndexFunc(u.Rules, func(r Rule) bool { return r.Pattern == pattern }); i >= 0 {
		return u.Rules[i]
	}
	return Rule{}
}

// firstMatch returns the one of the user's rules that decides about a topic.
func (u *User) firstMatch(name topic.Name) (Rule, bool) {
	for _, rule := range u.Rules {
		if rule.Pattern.Matches(name) {
			return rule, true
		}
	}
	return Rule{}, false
}

// setRules adds rules in their places. Each replaces an earlier one with its pattern.
func (u *User) setRules(rules ...Rule) {
	byPattern := make(map[topic.Pattern]Rule)
	for _, rule := range slices.Concat(u.Rules, rules) {
		byPattern[rule.Pattern] = rule
	}
	u.Rules = slices.SortedFunc(maps.Values(byPattern), byPrecedence)
}

func (u *User) tokenIndex(hash TokenHash) int {
	for i := range u.Tokens { // not slices.IndexFunc, which would copy each record
		if u.Tokens[i].Hash == hash {
			return i
		}
	}
	return -1
}

// dropTokens leaves the list that it had as it is.
func (u *User) dropTokens(unwanted func(TokenRecord) bool) {
	u.Tokens = slices.DeleteFunc(slices.Clone(u.Tokens), unwanted)
}
