package account

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

// A View is an account as the API shows it.
type View struct {
	Username    string     `json:"username"`
	Role        acl.Role   `json:"role,omitempty"`
	SyncTopic   topic.Name `json:"sync_topic,omitempty"`
	Provisioned bool       `json:"provisioned,omitempty"`
	acl.Settings
	Reservations []ReservationView `json:"reservations,omitempty"`
	Tokens       []TokenView       `json:"tokens,omitempty"`
	Emails       []string          `json:"emails,omitempty"`
	Tier         TierView          `json:"tier,omitzero"`
	Limits       LimitsView        `json:"limits,omitzero"`
	Stats        *UsageView        `json:"stats,omitempty"`
}

// A ReservationView is a reserved topic, and what others may do with it.
type ReservationView struct {
	Topic    topic.Name     `json:"topic"`
	Everyone acl.Permission `json:"everyone"`
}

// A LimitsView is a quota, with its durations in seconds.
type LimitsView struct {
	Basis               string `json:"basis,omitempty"`
	Messages            int    `json:"messages"`
	MessageExpiry       int64  `json:"messages_expiry_duration"`
	Emails              int    `json:"emails"`
	Calls               int    `json:"calls"`
	Reservations        int    `json:"reservations"`
	AttachmentTotalSize int64  `json:"attachment_total_size"`
	AttachmentFileSize  int64  `json:"attachment_file_size"`
	AttachmentExpiry    int64  `json:"attachment_expiry_duration"`
	AttachmentBandwidth int64  `json:"attachment_bandwidth"`
}

func limitsOf(q acl.Quota) LimitsView {
	return LimitsView{
		Messages: q.Messages, MessageExpiry: int64(q.MessageExpiry / time.Second),
		Emails: q.Emails, Calls: q.Calls, Reservations: q.Reservations,
		AttachmentTotalSize: q.Attachments.TotalSize, AttachmentFileSize: q.Attachments.FileSize,
		AttachmentExpiry: int64(q.Attachments.Expiry / time.Second), AttachmentBandwidth: q.Attachments.Bandwidth,
	}
}

func (l LimitsView) quota() acl.Quota {
	// The bounds keep the product from overflowing, and a negative number negative.
	seconds := func(n int64) time.Duration { return time.Duration(min(max(n, -1), math.MaxInt32)) * time.Second }
	return acl.Quota{
		Messages: l.Messages, MessageExpiry: seconds(l.MessageExpiry), Emails: l.Emails, Calls: l.Calls, Reservations: l.Reservations,
		Attachments: acl.AttachmentQuota{
			TotalSize: l.AttachmentTotalSize, FileSize: l.AttachmentFileSize,
			Expiry: seconds(l.AttachmentExpiry), Bandwidth: l.AttachmentBandwidth,
		},
	}
}

// A UsageView is what an account has used, and has left.
type UsageView struct {
	Messages         int   `json:"messages"`
	MessagesLeft     int   `json:"messages_remaining"`
	Emails           int   `json:"emails"`
	EmailsLeft       int   `json:"emails_remaining"`
	Calls            int   `json:"calls"`
	CallsLeft        int   `json:"calls_remaining"`
	Reservations     int   `json:"reservations"`
	ReservationsLeft int   `json:"reservations_remaining"`
	Attachments      int64 `json:"attachment_total_size"`
	AttachmentsLeft  int64 `json:"attachment_total_size_remaining"`
}

func (h *Handlers) showAccount(r *api.Request) error {
	v := r.Visitor
	if v.Limited() {
		return api.ReplyJSON(r, View{Username: v.Name()})
	}
	user := cmp.Or(v.User(), &acl.User{Name: acl.Everyone, Role: acl.RoleAnonymous})
	quota := h.Budgets.Quota(user)
	account := View{
		Username: user.Name, Role: user.Role, SyncTopic: user.SyncTopic, Provisioned: user.Declared,
		Settings: user.Settings, Tokens: tokensOf(user), Emails: user.Emails,
		Limits: limitsOf(quota), Stats: h.usage(v, quota, len(user.Reservations)),
	}
	account.Limits.Basis = "ip"
	if user.Tier != nil {
		account.Limits.Basis, account.Tier = "tier", TierView{Code: user.Tier.Code, Name: user.Tier.Name}
	}
	if h.Config.Accounts.Reservations {
		for _, reservation := range user.Reservations {
			account.Reservations = append(account.Reservations, ReservationView(reservation))
		}
		slices.SortFunc(account.Reservations, func(a, b ReservationView) int { return cmp.Compare(a.Topic, b.Topic) })
	}
	return api.ReplyJSON(r, account)
}

func (h *Handlers) usage(v acl.Visitor, quota acl.Quota, reservations int) *UsageView {
	messages, emails := h.Budgets.SentToday(v)
	var uploaded int64
	if h.Uploads != nil {
		uploaded = h.Uploads.Used(v.Payer())
	}
	return &UsageView{
		Messages: messages, MessagesLeft: max(0, quota.Messages-messages),
		Emails: emails, EmailsLeft: max(0, quota.Emails-emails),
		CallsLeft:    quota.Calls,
		Reservations: reservations, ReservationsLeft: max(0, quota.Reservations-reservations),
		Attachments: uploaded, AttachmentsLeft: max(0, quota.Attachments.TotalSize-uploaded),
	}
}
