package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

const maxClauses = 10 // in one entry

// describe has a line for each user of whom something has changed that bears on access.
// It compares, so that no way of making a change can forget its entry.
func (t *Trail) describe(changes []acl.UserChange) (lines []string) {
	for _, c := range changes {
		user := cmp.Or(c.New, c.Old)
		if user.Remains != nil {
			continue
		}
		clauses := t.differences(c)
		if more := len(clauses) - maxClauses; more > 0 {
			clauses = append(clauses[:maxClauses], fmt.Sprintf("%d more changes", more))
		}
		if len(clauses) > 0 {
			lines = append(lines, subject(user)+": "+strings.Join(clauses, "; "))
		}
	}
	slices.Sort(lines)
	return lines
}

func subject(u *acl.User) string {
	switch {
	case u.Device != nil:
		return "device " + u.Name
	case u.Name == acl.Everyone:
		return "everyone"
	}
	return "user " + u.Name
}

func (t *Trail) differences(c acl.UserChange) (clauses []string) {
	old, now := c.Old, c.New
	switch {
	case now == nil:
		return []string{"removed"}
	case c.OnlyTokens:
		return tokenClauses(c.Tokens)
	}
	note := func(applies bool, clause string) {
		if applies {
			clauses = append(clauses, clause)
		}
	}
	if now.Device != nil && now.Device.Removed {
		note(old == nil || old.Device == nil || !old.Device.Removed, "removed")
		return clauses
	}
	if old == nil {
		note(true, "added with role "+string(now.Role))
		old = &acl.User{Role: now.Role, Hash: now.Hash, Device: now.Device}
	}
	note(old.Role != now.Role, "role is now "+string(now.Role))
	note(old.Hash != now.Hash, "password changed")
	note(tierOf(old) != tierOf(now), "tier is now "+tierOf(now))
	note(!slices.Equal(old.Emails, now.Emails), "mail addresses changed")
	note(old.Device != nil && now.Device != nil && old.Device.Key != now.Device.Key, "WireGuard key changed")
	if now.Device != nil && old.Device != nil && old.Device.Invitation.Hash != now.Device.Invitation.Hash {
		invited := now.Device.Invitation.Hash != acl.TokenHash{}
		note(invited, "invited")
		note(!invited, "invitation ended")
	}

	return slices.Concat(clauses,
		compare(old.Rules, now.Rules, func(r acl.Rule) topic.Pattern { return r.Pattern }, func(r acl.Rule) (string, string) {
			return "rule for " + t.shown(r.Pattern), r.Permission.String()
		}),
		compare(old.Reservations, now.Reservations, func(r acl.Reservation) topic.Name { return r.Topic }, func(r acl.Reservation) (string, string) {
			return "reservation of " + t.shown(topic.Pattern(r.Topic)), "others have " + r.Everyone.String()
		}),
		tokenClauses(c.Tokens),
	)
}

func tokenClauses(changes []acl.TokenChange) []string {
	var old, now []*acl.TokenRecord
	for _, c := range changes {
		if c.Old != nil {
			old = append(old, c.Old)
		}
		if c.New != nil {
			now = append(now, c.New)
		}
	}
	return compare(old, now, func(r *acl.TokenRecord) acl.TokenHash { return r.Hash }, func(r *acl.TokenRecord) (string, string) {
		return "token " + r.Hint + "…", expiryOf(*r)
	})
}

// compare has a clause for each item that was added, removed, or whose state has changed.
func compare[T any, K comparable](old, now []T, key func(T) K, words func(T) (name, state string)) (clauses []string) {
	had, has := make(map[K]T, len(old)), make(map[K]bool, len(now))
	for _, item := range old {
		had[key(item)] = item
	}
	for _, item := range now {
		has[key(item)] = true
		name, state := words(item)
		if earlier, existed := had[key(item)]; !existed {
			clauses = append(clauses, name+" added ("+state+")")
		} else if _, was := words(earlier); was != state {
			clauses = append(clauses, name+" changed ("+state+")")
		}
	}
	for _, item := range old {
		if !has[key(item)] {
			name, _ := words(item)
			clauses = append(clauses, name+" removed")
		}
	}
	return clauses
}

// shown hides a pattern that is narrower than those of the endpoints, since it may give one's name away.
func (t *Trail) shown(p topic.Pattern) string {
	if t.endpoints.Matches(topic.Name(p)) && !slices.Contains(t.endpoints, p) {
		return "an endpoint"
	}
	return string(p)
}

func tierOf(u *acl.User) string {
	return cmp.Or(u.Tier, &acl.Tier{Code: "none"}).Code
}

func expiryOf(r acl.TokenRecord) string {
	if r.Expires.IsZero() {
		return "never expires"
	}
	return "expires " + r.Expires.UTC().Format("2006-01-02 15:04 MST")
}
