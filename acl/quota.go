package acl

import (
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// A Quota is what one account, or one anonymous visitor, may use.
type Quota struct {
	Messages, Emails, Calls int // a day
	Reservations            int
	MessageExpiry           time.Duration
	Attachments             AttachmentQuota
}

// An AttachmentQuota is in bytes.
type AttachmentQuota struct {
	FileSize, TotalSize int64
	Bandwidth           int64 // a day
	Expiry              time.Duration
}

// Quota returns what a user may use. The user may be nil.
func (b *Budgets) Quota(u *User) Quota {
	if u != nil && u.Tier != nil {
		quota := u.Tier.Quota
		if b.limits.Load().MessageExpiry == 0 {
			quota.MessageExpiry = 0 // a server that keeps no messages keeps none for anyone
		}
		return quota
	}
	return Quota{
		Messages: b.limits.Load().DailyMessages, Emails: perDay(b.limits.Load().Emails),
		MessageExpiry: b.limits.Load().MessageExpiry, Attachments: b.limits.Load().Attachments,
	}
}

// A Payer is charged for attachments: an account or, without one, a network.
type Payer struct {
	User, UserID string
	Network      Network // means nothing after a restart, and is never stored
}

// Payer returns who is charged for the visitor's attachments.
func (v Visitor) Payer() Payer {
	if v.LoggedIn() {
		return Payer{User: v.user.Name, UserID: v.user.ID}
	}
	return Payer{Network: Network(v.key)}
}

// UserOf returns a payer's account, or nil if it has none any more.
func (s *Snapshot) UserOf(p Payer) *User {
	if user := s.User(p.User); user != nil && user.ID == p.UserID {
		return user
	}
	return nil
}

// Exempt reports whether the visitor's address is free of the request limits.
func (v Visitor) Exempt() bool { return v.exempt }

// Transfer pays for bytes out of a daily bandwidth, if that many are left.
func (b *Budgets) Transfer(p Payer, bytes, bandwidth int64) error {
	return b.bandwidth.spend(ratelimit.KeyOf(p), bytes, bandwidth)
}

// CanTransfer is Transfer without the payment.
func (b *Budgets) CanTransfer(p Payer, bytes, bandwidth int64) error {
	return b.bandwidth.spend(ratelimit.KeyOf(p), 0, bandwidth-bytes)
}
