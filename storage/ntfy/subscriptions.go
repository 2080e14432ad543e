package ntfy

import (
	"iter"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// A Subscription is a browser's request to be notified of some topics.
type Subscription struct {
	Endpoint        string
	Auth, P256DH    string
	Subscriber      UserID // empty if anonymous
	Topics          []topic.Name
	Updated, Warned time.Time
}

// Subscriptions yields those in a web-push database.
func (d *Database) Subscriptions() iter.Seq2[Subscription, error] {
	return func(yield func(Subscription, error) bool) {
		for r, err := range d.query(`
			SELECT s.*, (SELECT group_concat(topic, ' ') FROM subscription_topic WHERE subscription_id = s.id) AS topic_list
			FROM subscription AS s`) {
			s := Subscription{
				Endpoint: r.text("endpoint"), Auth: r.text("key_auth"), P256DH: r.text("key_p256dh"),
				Subscriber: UserID(r.text("user_id")), Updated: r.time("updated_at"), Warned: r.time("warned_at"),
			}
			for text := range strings.FieldsSeq(r.text("topic_list")) {
				if name, err := topic.Parse(text); err == nil { // ntfy does not check them
					s.Topics = append(s.Topics, name)
				}
			}
			if !yield(s, err) {
				return
			}
		}
	}
}
