package browser

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
)

// An entry is one version of a subscription. It never changes.
type entry struct {
	webpush.Subscription
	key    records.Key
	origin origin.Origin
}

// A mirror is the table in memory. Only the table changes it, through apply.
type mirror struct {
	size atomic.Int64

	mu      sync.RWMutex
	byKey   map[records.Key]*entry
	byTopic map[topic.Name]map[*entry]struct{}
	perUser map[string]int
}

func (m *mirror) apply(c records.Change) {
	e := &entry{key: c.Key}
	readable := json.Unmarshal(c.Value, &e.Subscription) == nil
	e.origin = webpush.OriginOf(e.Endpoint)

	m.mu.Lock()
	defer m.mu.Unlock()
	if old := m.byKey[c.Key]; old != nil {
		m.remove(old)
	}
	if readable {
		m.add(e)
	}
	m.size.Store(int64(len(m.byKey)))
}

func (m *mirror) add(e *entry) {
	if m.byKey == nil {
		m.byKey, m.byTopic, m.perUser = make(map[records.Key]*entry), make(map[topic.Name]map[*entry]struct{}), make(map[string]int)
	}
	m.byKey[e.key] = e
	m.perUser[e.User]++
	for _, name := range e.Topics {
		if m.byTopic[name] == nil {
			m.byTopic[name] = make(map[*entry]struct{})
		}
		m.byTopic[name][e] = struct{}{}
	}
}

func (m *mirror) remove(e *entry) {
	delete(m.byKey, e.key)
	m.perUser[e.User]--
	if m.perUser[e.User] == 0 {
		delete(m.perUser, e.User)
	}
	for _, name := range e.Topics {
		delete(m.byTopic[name], e)
		if len(m.byTopic[name]) == 0 {
			delete(m.byTopic, name)
		}
	}
}

func (m *mirror) get(key records.Key) *entry {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.byKey[key]
}

func (m *mirror) countOf(user string) int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.perUser[user]
}

func (m *mirror) all() []*entry {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Values(m.byKey))
}

func (m *mirror) wants(name topic.Name) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.byTopic[name] != nil
}

func (m *mirror) subscribers(name topic.Name) []*entry {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Keys(m.byTopic[name]))
}
