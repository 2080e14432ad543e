package usage

import (
	"maps"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/topic"
)

// topicIdleTime is how long an unused topic counts against the server's limit.
const topicIdleTime = 16 * time.Hour

// Topics are the ordinary topics that count against the server's limit.
type Topics struct {
	mu         sync.Mutex
	byKey      map[ratelimit.Key]topicUse
	ofAccounts int
}

type topicUse struct {
	last      time.Time
	ofAccount bool // a logged-in visitor was the first to use it
}

// NewTopics returns an empty set.
func NewTopics() *Topics { return &Topics{byKey: make(map[ratelimit.Key]topicUse)} }

// Use notes the use of a topic. It adds a new one only if admit agrees, which is told how many
// there are. For an account those of anonymous visitors are left out, or strangers could leave it none.
func (t *Topics) Use(name topic.Name, byAccount bool, admit func(used int) bool) (inUse bool) {
	k := ratelimit.KeyOf(name)
	t.mu.Lock()
	defer t.mu.Unlock()
	use, known := t.byKey[k]
	if !known {
		used := len(t.byKey)
		if byAccount {
			used = t.ofAccounts
		}
		if !admit(used) {
			return false
		}
		use.ofAccount = byAccount
		if byAccount {
			t.ofAccounts++
		}
	}
	use.last = time.Now()
	t.byKey[k] = use
	return true
}

// Sweep forgets the topics that have long been idle.
func (t *Topics) Sweep(now time.Time) {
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

// Len returns the number of topics.
func (t *Topics) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byKey)
}
