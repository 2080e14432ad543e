package acl

import (
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/topic"
)

// earlyPerDay is how many of a day's pushes to an endpoint that was never read count as its first.
const earlyPerDay = 3

// A Charge is what one message has cost. The zero value is nothing.
type Charge struct {
	budgets          *Budgets
	sender, endpoint ratelimit.Key

	message, push, unread, early bool // which budgets have paid
}

// Early reports whether the push is one of the first to an endpoint that was never
// read. Those are kept apart from later ones, which mostly go to dead endpoints, so
// that a homeserver with many of these can still reach a new phone.
func (c Charge) Early() bool { return c.early }

// Refund gives back the price of a message that was refused, or was a repeat.
func (c Charge) Refund() {
	b := c.budgets
	if c.message {
		b.messages.Refund(c.sender)
	}
	if c.push {
		b.endpointPushes.Refund(c.endpoint)
	}
	if c.unread {
		b.unreadPushes.Refund(c.sender)
	}
	if c.early {
		b.earlyToday.Refund(c.endpoint)
		b.earlyPushes.Refund(c.sender)
	}
}

// ChargeMessage pays for one ordinary message out of the visitor's daily quota.
func (b *Budgets) ChargeMessage(v Visitor) (Charge, error) {
	if v.exempt {
		return Charge{}, nil
	}
	err := b.messages.spend(v.key, 1, int64(b.Quota(v.user).Messages))
	return Charge{budgets: b, sender: v.key, message: err == nil}, err
}

// ChargePush pays for a push. One homeserver speaks for all its users, so a push to
// an endpoint that a phone reads costs its sender nothing.
func (b *Budgets) ChargePush(v Visitor, endpoint topic.Name, wasRead bool) (Charge, error) {
	if v.exempt {
		return Charge{}, nil
	}
	c := Charge{budgets: b, sender: v.key, endpoint: ratelimit.KeyOf(endpoint)}
	if !wasRead {
		if err := c.payUnread(); err != nil {
			return Charge{}, err
		}
	}
	if err := b.endpointPushes.take(c.endpoint, 1); err != nil {
		c.Refund()
		return Charge{}, err
	}
	c.push = true
	return c, nil
}

// payUnread lets an early push pass even if later ones have spent the sender's budget.
func (c *Charge) payUnread() error {
	b := c.budgets
	_, c.early = b.earlyToday.Spend(c.endpoint, 1, earlyPerDay)
	if c.early {
		if err := b.earlyPushes.take(c.sender, 1); err != nil {
			b.earlyToday.Refund(c.endpoint)
			return err
		}
	}
	wait := b.unreadPushes.Take(c.sender, 1)
	c.unread = wait == 0
	if c.unread || c.early {
		return nil
	}
	return &LimitError{Limit: LimitUnreadPushes, RetryAfter: wait, Blameless: true}
}

// Message is ChargeMessage for a caller that never refunds.
func (b *Budgets) Message(v Visitor) error {
	_, err := b.ChargeMessage(v)
	return err
}

// Push is ChargePush for a caller that never refunds.
func (b *Budgets) Push(v Visitor, endpoint topic.Name, wasRead bool) error {
	_, err := b.ChargePush(v, endpoint, wasRead)
	return err
}
