package seal

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// A UserRecord is the stored form of a user. In all records, fields may be
// added, never renamed.
type UserRecord struct {
	ID           string              `json:"id,omitempty"`
	Role         acl.Role            `json:"role"`
	Hash         acl.PasswordHash    `json:"hash,omitempty"`
	Declared     bool                `json:"declared,omitempty"`
	Rules        []ruleRecord        `json:"rules,omitempty"`
	Tokens       []TokenRecord       `json:"tokens,omitempty"` // only in format 1; now each has a record of its own
	Emails       []string            `json:"emails,omitempty"`
	Tier         string              `json:"tier,omitempty"`
	Reservations []reservationRecord `json:"reservations,omitempty"`
	Settings     acl.Settings        `json:"settings,omitzero"`
	SyncTopic    topic.Name          `json:"sync_topic,omitempty"`
	Device       *acl.Device         `json:"device,omitempty"`
	Remains      *acl.Remains        `json:"remains,omitempty"`
}

type ruleRecord struct {
	Pattern    topic.Pattern  `json:"pattern"`
	Permission acl.Permission `json:"permission"`
	Declared   bool           `json:"declared,omitempty"`
}

// A TokenRecord is the stored form of a token.
type TokenRecord struct {
	Hash       acl.TokenHash `json:"hash"`
	Hint       string        `json:"hint"`
	Label      string        `json:"label,omitempty"`
	Expires    time.Time     `json:"expires,omitzero"`
	Declared   bool          `json:"declared,omitempty"`
	Scope      *acl.Scope    `json:"scope,omitempty"`
	LastAccess time.Time     `json:"last_access,omitzero"`
}

type reservationRecord struct {
	Topic    topic.Name     `json:"topic"`
	Everyone acl.Permission `json:"everyone"`
}

// UserRecordOf returns a user's stored form, which leaves out its tokens.
func UserRecordOf(user *acl.User) UserRecord {
	r := UserRecord{
		ID: user.ID, Role: user.Role, Hash: user.Hash, Declared: user.Declared,
		Emails: user.Emails, Settings: user.Settings, SyncTopic: user.SyncTopic, Device: user.Device, Remains: user.Remains,
	}
	if user.Tier != nil {
		r.Tier = user.Tier.Code
	}
	for _, rule := range user.Rules {
		r.Rules = append(r.Rules, ruleRecord(rule))
	}
	for _, reservation := range user.Reservations {
		r.Reservations = append(r.Reservations, reservationRecord(reservation))
	}
	return r
}

// User returns the user, linked to its tier if that is among tiers.
func (r UserRecord) User(name string, tiers []*acl.Tier) *acl.User {
	user := &acl.User{
		Name: name, ID: r.ID, Role: r.Role, Hash: r.Hash, Declared: r.Declared,
		Emails: r.Emails, Settings: r.Settings, SyncTopic: r.SyncTopic, Device: r.Device, Remains: r.Remains,
	}
	if i := slices.IndexFunc(tiers, func(t *acl.Tier) bool { return t.Code == r.Tier }); i >= 0 {
		user.Tier = tiers[i]
	}
	for _, rule := range r.Rules {
		user.Rules = append(user.Rules, acl.Rule(rule))
	}
	for _, token := range r.Tokens {
		user.Tokens = append(user.Tokens, acl.TokenRecord(token))
	}
	for _, reservation := range r.Reservations {
		user.Reservations = append(user.Reservations, acl.Reservation(reservation))
	}
	return user
}

// A TierRecord is the stored form of a tier.
type TierRecord struct {
	Name          string                `json:"name"`
	Messages      int                   `json:"messages"`
	Emails        int                   `json:"emails"`
	Calls         int                   `json:"calls"`
	Reservations  int                   `json:"reservations"`
	MessageExpiry time.Duration         `json:"message_expiry"`
	Attachments   attachmentQuotaRecord `json:"attachments"`
}

type attachmentQuotaRecord struct {
	FileSize  int64         `json:"file_size"`
	TotalSize int64         `json:"total_size"`
	Bandwidth int64         `json:"bandwidth"`
	Expiry    time.Duration `json:"expiry"`
}

// TierRecordOf returns a tier's stored form.
func TierRecordOf(t *acl.Tier) TierRecord {
	return TierRecord{
		Name: t.Name, Messages: t.Messages, Emails: t.Emails, Calls: t.Calls, Reservations: t.Reservations,
		MessageExpiry: t.MessageExpiry, Attachments: attachmentQuotaRecord(t.Attachments),
	}
}

// Tier undoes TierRecordOf.
func (r TierRecord) Tier(code string) *acl.Tier {
	return &acl.Tier{Code: code, Name: r.Name, Quota: acl.Quota{
		Messages: r.Messages, Emails: r.Emails, Calls: r.Calls, Reservations: r.Reservations,
		MessageExpiry: r.MessageExpiry, Attachments: acl.AttachmentQuota(r.Attachments),
	}}
}
