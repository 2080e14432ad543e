package acl

import (
	"errors"
	"slices"

	"github.com/tacet-push/tacet/internal/topic"
)

// Why a reservation, or a change that bears on one, was refused.
var (
	ErrNeedsTier           = errors.New("reserving a topic needs a tier")
	ErrTopicTaken          = errors.New("a rule or another's reservation covers that topic")
	ErrTooManyReservations = errors.New("too many reservations")
	ErrNotReserved         = errors.New("the user has not reserved that topic")
	ErrTierTooSmall        = errors.New("the user has more reservations than that would allow")
)

// A Reservation is a topic that a user has taken. It acts as two rules:
// read-write for the user, and a permission of the user's choice for everyone.
type Reservation struct {
	Topic    topic.Name
	Everyone Permission
}

// A holding is a reservation with its owner.
type holding struct {
	Reservation
	owner string
}

// ruleOf returns the rule that the reservation gives a user, if any.
func (h holding) ruleOf(name string) (Rule, bool) {
	if name == Everyone {
		return Rule{Pattern: topic.Pattern(h.Topic), Permission: h.Everyone}, true
	}
	return Rule{Pattern: topic.Pattern(h.Topic), Permission: ReadWrite}, name == h.owner
}

// Reserve takes a topic for a user, or changes what everyone may do to it.
func (m *Manager) Reserve(name string, r Reservation) error {
	if m.Snapshot().awaitsErasure(r.Topic) {
		_ = m.EraseRemains() // or else the topic is still taken
	}
	return m.changeUser(name, func(u *User) error {
		i := u.reservationIndex(r.Topic)
		switch {
		case u.Tier == nil && u.Role != RoleAdmin:
			return ErrNeedsTier
		case m.Snapshot().taken(r.Topic, name):
			return ErrTopicTaken
		case i >= 0:
			u.Reservations[i] = r
		case m.Snapshot().unreadable > 0: // the topic may be that user's
			return ErrUnreadable
		case len(u.Reservations) >= u.reservationLimit():
			return ErrTooManyReservations
		default:
			u.Reservations = append(u.Reservations, r)
		}
		return nil
	})
}

// Unreserve gives a topic up.
func (m *Manager) Unreserve(name string, reserved topic.Name) error {
	return m.changeUser(name, func(u *User) error {
		i := u.reservationIndex(reserved)
		if i < 0 {
			return ErrNotReserved
		}
		u.Reservations = slices.Delete(u.Reservations, i, i+1)
		return nil
	})
}

// taken reports whether anything but the user's own reservation covers a topic.
func (s *Snapshot) taken(name topic.Name, by string) bool {
	if held := s.reserved.Get(name); held.owner != "" && held.owner != by {
		return true
	}
	for user := range s.users.Values() {
		if _, ok := user.firstMatch(name); ok || user.SyncTopic == name {
			return true
		}
	}
	return false
}

// Reserved reports whether this is one of the user's reservations.
func (u *User) Reserved(name topic.Name) bool { return u.reservationIndex(name) >= 0 }

func (u *User) reservationIndex(name topic.Name) int {
	return slices.IndexFunc(u.Reservations, func(r Reservation) bool { return r.Topic == name })
}

func (u *User) reservationLimit() int {
	switch {
	case u.Role == RoleAdmin:
		return maxRulesPerUser
	case u.Tier != nil:
		return min(u.Tier.Reservations, maxRulesPerUser)
	}
	return 0
}
