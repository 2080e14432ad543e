package acl

import (
	"sync"
	"time"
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
		if b.limits.MessageExpiry == 0 {
			quota.MessageExpiry = 0 // a server that keeps no messages keeps none for anyone
		}
		return quota
	}
	return Quota{
		Messages: b.limits.DailyMessages, Emails: b.limits.Emails.perDay(),
		MessageExpiry: b.limits.MessageExpiry, Attachments: b.limits.Attachments,
	}
}

// A Payer answers for attachments: an account or, without one, a network.
type Payer struct {
	User    string
	Network Network // means nothing after a restart, and is never stored
}

// Payer returns who answers for the visitor's attachments.
func (v Visitor) Payer() Payer {
	if v.LoggedIn() {
		return Payer{User: v.Name()}
	}
	return Payer{Network: Network(v.key)}
}

// Exempt reports whether the visitor's address is free of the request limits.
func (v Visitor) Exempt() bool { return v.exempt }

// Transfer pays for bytes out of a daily bandwidth, if that many are left.
func (b *Budgets) Transfer(p Payer, bytes, bandwidth int64) error {
	return b.bandwidth.spend(keyOf(p), bytes, bandwidth)
}

// CanTransfer is Transfer without the payment.
func (b *Budgets) CanTransfer(p Payer, bytes, bandwidth int64) error {
	return b.bandwidth.spend(keyOf(p), 0, bandwidth-bytes)
}

// daily counts what each key has spent since midnight UTC.
type daily struct {
	limit Limit

	mu    sync.Mutex
	today time.Time
	byKey map[key]int64
}

func (d *daily) spend(k key, n, most int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	spent, known := d.current()[k]
	if n > most-spent {
		return &LimitError{Limit: d.limit, RetryAfter: time.Until(d.today.Add(day))}
	}
	if !known {
		makeRoom(d.byKey, maxTracked)
	}
	d.byKey[k] = spent + n
	return nil
}

func (d *daily) spent(k key) int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current()[k]
}

func (d *daily) current() map[key]int64 {
	if today := time.Now().Truncate(day); !today.Equal(d.today) {
		d.today, d.byKey = today, make(map[key]int64)
	}
	return d.byKey
}
