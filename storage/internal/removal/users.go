package removal

import (
	"maps"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// isSame tells a user from a later one of its name. Older records have no ID, and
// an imported one may get its sync topic only when it is first opened.
func isSame(u, later *acl.User) bool {
	if later == nil || u.SyncTopic == later.SyncTopic {
		return later != nil
	}
	return u.ID == later.ID && (u.ID != "" || u.Hash != "" && u.Hash == later.Hash)
}

func isRemovedDevice(u *acl.User) bool { return u.Device != nil && u.Device.Removed }

// narrowUsers removes users as their commands do, so that the server also erases their messages.
func (r Repeat) narrowUsers(restored accounts, replaced *acl.Snapshot) error {
	access := restored.access.As(r.By)
	var changes []acl.UserChange
	var unknown []*acl.User
	for _, u := range access.Snapshot().Users() {
		var err error
		switch later := replaced.User(u.Name); {
		case u.Unreadable: // it has no login
		case later != nil && later.Unreadable:
			unknown = append(unknown, u)
		case isSame(u, later) && !isRemovedDevice(later):
			changes = append(changes, acl.CompareUsers(u, narrowed(u, later)))
		case u.Declared: // the settings decide, at the next start
		case !isSame(u, later):
			err = access.RemoveUser(u.Name)
		case !isRemovedDevice(u):
			err = access.RemoveDevice(u.Name)
		}
		if err != nil {
			return err
		}
	}
	if len(unknown) > 0 {
		r.Say("some records of the replaced auth-file are damaged.")
		r.list(unknown)
	}
	return restored.trail.SaveUsers(r.By, changes)
}

// narrowed returns a user without what its later self has lost. Credentials that were
// replaced stay replaced, since the old ones may have leaked.
func narrowed(u, later *acl.User) *acl.User {
	n := *u
	n.Hash, n.Device = later.Hash, later.Device
	n.Emails = slices.DeleteFunc(slices.Clone(u.Emails), func(address string) bool { return !slices.Contains(later.Emails, address) })
	if u.Role == acl.RoleAdmin {
		n.Role = later.Role
	}
	// Rules outrank each other, so only the whole later set is sure to deny what it did.
	if later.Role != acl.RoleAdmin && (u.Role == acl.RoleAdmin || !onlyGained(u.Rules, later.Rules)) {
		n.Rules = later.Rules
	}

	n.Reservations = nil
	for _, held := range later.Reservations {
		if i := slices.IndexFunc(u.Reservations, func(r acl.Reservation) bool { return r.Topic == held.Topic }); i >= 0 {
			held.Everyone &= u.Reservations[i].Everyone
			n.Reservations = append(n.Reservations, held)
		}
	}

	had := make(map[acl.TokenHash]bool)
	for _, token := range u.Tokens {
		had[token.Hash] = true
	}
	setUpAgain := u.Device != nil && later.Device != nil && u.Device.Invitation != later.Device.Invitation
	n.Tokens = slices.DeleteFunc(slices.Clone(later.Tokens), func(t acl.TokenRecord) bool { return !had[t.Hash] && !setUpAgain })
	return &n
}

// onlyGained reports whether no change between two sets of rules can have taken anything away.
func onlyGained(then, now []acl.Rule) bool {
	had := make(map[topic.Pattern]acl.Permission)
	for _, rule := range then {
		had[rule.Pattern] = rule.Permission
	}
	for _, rule := range now {
		old, existed := had[rule.Pattern]
		if rule.Permission != acl.ReadWrite && (!existed || old != rule.Permission) {
			return false
		}
		delete(had, rule.Pattern)
	}
	maps.DeleteFunc(had, func(_ topic.Pattern, gone acl.Permission) bool { return gone == acl.Deny })
	return len(had) == 0
}

// list names all that lets somebody in, for the admin to go through.
func (r Repeat) list(users []*acl.User) {
	r.Say("Before you start the server, remove any of these that should be gone, and check the passwords and \"tacet access\":")
	for _, u := range users {
		var hints []string
		for _, token := range u.Tokens {
			hints = append(hints, token.Hint+"…")
		}
		switch {
		case u.Name == acl.Everyone || isRemovedDevice(u):
		case u.Device != nil:
			r.Say("  device %s", u.Name)
		case hints == nil:
			r.Say("  %s %s", u.Role, u.Name)
		default:
			r.Say("  %s %s, with tokens %s", u.Role, u.Name, strings.Join(hints, " "))
		}
	}
}
