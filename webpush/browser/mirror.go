package browser

import (
	"encoding/json"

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

// A mirror is the table of subscriptions in memory.
type mirror struct {
	records.Mirror[*entry]
	byTopic records.Groups[topic.Name, *entry]
	byLogin records.Groups[string, *entry] // under its user and its device
	perUser records.Counts[string]
}

func newMirror() *mirror {
	m := &mirror{byTopic: make(records.Groups[topic.Name, *entry]), byLogin: make(records.Groups[string, *entry]), perUser: make(records.Counts[string])}
	m.Decode, m.Index = decodeEntry, m.index
	return m
}

func decodeEntry(c records.Change) (*entry, bool) {
	e := &entry{key: c.Key}
	readable := json.Unmarshal(c.Value, &e.Subscription) == nil
	e.origin = webpush.OriginOf(e.Endpoint)
	return e, readable
}

func (m *mirror) index(e *entry, change int) {
	m.perUser.Add(e.User, change)
	for _, name := range e.Session.Accounts(e.User) {
		m.byLogin.Add(name, e, change)
	}
	for _, name := range e.Topics {
		m.byTopic.Add(name, e, change)
	}
}

func (m *mirror) madeBy(accounts []string) []*entry {
	m.RLock()
	defer m.RUnlock()
	return m.byLogin.Of(accounts...)
}

func (m *mirror) countOf(user string) int {
	m.RLock()
	defer m.RUnlock()
	return m.perUser[user]
}

func (m *mirror) wants(name topic.Name) bool {
	m.RLock()
	defer m.RUnlock()
	return m.byTopic[name] != nil
}

func (m *mirror) subscribers(name topic.Name) []*entry {
	m.RLock()
	defer m.RUnlock()
	return m.byTopic.Of(name)
}
