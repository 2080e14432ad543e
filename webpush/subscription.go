package webpush

import (
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Subscription is a browser's wish to be notified of some topics. It is stored
// as JSON under its endpoint, so fields may be added, never renamed.
type Subscription struct {
	Endpoint string       `json:"endpoint"`
	Auth     string       `json:"auth"` // this and P256DH are as the browser sent them
	P256DH   string       `json:"p256dh"`
	User     string       `json:"user,omitempty"`
	Session  acl.Session  `json:"session,omitzero"`
	Topics   []topic.Name `json:"topics"`
	Updated  time.Time    `json:"updated"`
	Warned   time.Time    `json:"warned,omitzero"` // when it was told that it will expire
}
