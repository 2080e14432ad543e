package acl

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxSubscriptions = 1000
	maxSettingsBytes = 256_000
)

// Settings are what a user's web apps keep on the server. Their JSON is that of
// the API, of the store, and of the prefs in ntfy's database.
type Settings struct {
	Language      string         `json:"language,omitempty"`
	Notification  *Notification  `json:"notification,omitempty"`
	Subscriptions []Subscription `json:"subscriptions,omitempty"`
}

// A Notification says how a web app announces messages. Nil leaves a choice to the app.
type Notification struct {
	Sound       *string `json:"sound,omitempty"`
	MinPriority *int    `json:"min_priority,omitempty"`
	DeleteAfter *int    `json:"delete_after,omitempty"`
}

// A Subscription is a bookmark of a topic, perhaps on another server. It grants nothing.
type Subscription struct {
	BaseURL     string     `json:"base_url"`
	Topic       topic.Name `json:"topic"`
	DisplayName *string    `json:"display_name"`
	Read        string     `json:"read,omitempty"` // the inbox's read marks, which only it interprets
}

// ChangeSettings lets change modify a copy of a user's settings. What their
// pointers lead to is shared with snapshots: replace it, never write to it.
func (m *Manager) ChangeSettings(name string, change func(*Settings) error) error {
	return m.changeUser(name, func(u *User) error {
		limit := max(maxSettingsBytes, u.Settings.size()) // imported ones may be larger
		count := max(maxSubscriptions, len(u.Settings.Subscriptions))
		if err := change(&u.Settings); err != nil {
			return err
		}
		if u.Settings.size() > limit || len(u.Settings.Subscriptions) > count {
			return ErrTooMany
		}
		return nil
	})
}

// size is about the bytes that the settings take.
func (s *Settings) size() int {
	length := func(text *string) int {
		if text == nil {
			return 0
		}
		return len(*text)
	}
	n := len(s.Language)
	if s.Notification != nil {
		n += length(s.Notification.Sound)
	}
	for _, sub := range s.Subscriptions {
		n += len(sub.BaseURL) + len(sub.Topic) + length(sub.DisplayName) + len(sub.Read)
	}
	return n
}

// Index returns where the bookmark of the same topic is, or -1.
func (s *Settings) Index(of Subscription) int {
	return slices.IndexFunc(s.Subscriptions, func(sub Subscription) bool { return sub.BaseURL == of.BaseURL && sub.Topic == of.Topic })
}

// newSyncTopic returns a name of 65 random bits in ntfy's form.
func newSyncTopic() topic.Name { return topic.Name("st_" + strings.ToLower(rand.Text()[:13])) }
