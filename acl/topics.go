package acl

import (
	"maps"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/topic"
)

// topicIdleTime is how long an unused topic counts against the server's limit.
const topicIdleTime = 16 * time.Hour

// usedTopics are the ordinary topics that count against the server's limit.
type usedTopics struct {
	mu         sync.Mutex
	byKey      map[ratelimit.Key]topicUse
	ofAccounts int
}

type topicUse struct {
	last      time.Time
	ofAccount bool // a logged-in visitor was the first to use it
}

// UseTopic notes the use of an ordinary topic, and reports false if it is new.
func (b *Budgets) UseTopic(name topic.Name) bool {
	b.topics.mu.Lock()
	defer b.topics.mu.Unlock()
	return b.topics.touch(ratelimit.KeyOf(name))
}

// RestoreTopic notes the use of a topic that was paid for before a restart.
func (b *Budgets) RestoreTopic(name topic.Name) {
	t, k := &b.topics, ratelimit.KeyOf(name)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.touch(k) {
		t.byKey[k] = topicUse{last: time.Now()}
	}
}

// Topic notes the use of an ordinary topic, and pays for it if it is new. Topics that
// anonymous visitors made do not count against accounts, or strangers could leave them none.
func (b *Budgets) Topic(v Visitor, name topic.Name) error {
	t, k := &b.topics, ratelimit.KeyOf(name)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.touch(k) {
		return nil
	}
	used := len(t.byKey)
	if v.LoggedIn() {
		used = t.ofAccounts
	}
	if used >= b.limits.Load().Topics {
		return &LimitError{Limit: LimitTopics, RetryAfter: unknownWait, Blameless: true}
	}
	if !v.exempt {
		if err := b.newTopics.take(v.key, 1); err != nil {
			return err
		}
	}
	if v.LoggedIn() {
		t.ofAccounts++
	}
	t.byKey[k] = topicUse{last: time.Now(), ofAccount: v.LoggedIn()}
	return nil
}

// touch needs t.mu.
func (t *usedTopics) touch(k ratelimit.Key) bool {
	use, known := t.byKey[k]
	if known {
		use.last = time.Now()
		t.byKey[k] = use
	}
	return known
}

func (t *usedTopics) sweep(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.byKey, func(_ ratelimit.Key, use topicUse) bool {
		idle := now.Sub(use.last) > topicIdleTime
		if idle && use.ofAccount {
			t.ofAccounts--
		}
		return idle
	})
}

func (t *usedTopics) len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byKey)
}
