package bridge

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/tacet-push/tacet/internal/records"
)

// A mirror is the table of bindings in memory.
type mirror struct {
	records.Mirror[*binding]
	byTag        map[records.Key][]*binding
	byOwner      records.Counts[string]
	byLogin      records.Groups[string, *binding] // under its user and its device
	byCapability records.Counts[digest]
}

func newMirror() *mirror {
	m := &mirror{byTag: make(map[records.Key][]*binding), byOwner: make(records.Counts[string]), byCapability: make(records.Counts[digest])}
	m.byLogin = make(records.Groups[string, *binding])
	m.Decode, m.Index = decodeBinding, m.index
	return m
}

func decodeBinding(c records.Change) (*binding, bool) {
	bound := &binding{key: c.Key}
	if json.Unmarshal(c.Value, bound) != nil {
		bound.Expires = 0 // so the next sweep erases it
	}
	bound.digest = sha256.Sum256(bound.Capability[:])
	return bound, true
}

func (m *mirror) index(bound *binding, change int) {
	m.byOwner.Add(bound.User, change)
	for _, name := range bound.Session.Accounts(bound.User) {
		m.byLogin.Add(name, bound, change)
	}
	m.byCapability.Add(bound.digest, change)
	switch siblings := m.byTag[bound.Tag]; {
	case change > 0:
		m.byTag[bound.Tag] = append(siblings, bound)
	case len(siblings) > 1:
		m.byTag[bound.Tag] = slices.DeleteFunc(siblings, func(b *binding) bool { return b == bound })
	default:
		delete(m.byTag, bound.Tag)
	}
}

func (m *mirror) has(tag records.Key) bool {
	m.RLock()
	defer m.RUnlock()
	return len(m.byTag[tag]) > 0
}

func (m *mirror) of(tag records.Key) []*binding {
	m.RLock()
	defer m.RUnlock()
	return slices.Clone(m.byTag[tag])
}

func (m *mirror) madeBy(accounts []string) []*binding {
	m.RLock()
	defer m.RUnlock()
	return m.byLogin.Of(accounts...)
}

// holds reports whether a capability is still bound to any topic.
func (m *mirror) holds(capability digest) bool {
	m.RLock()
	defer m.RUnlock()
	return m.byCapability[capability] > 0
}

// hasRoomFor always allows a renewal.
func (m *mirror) hasRoomFor(bound *binding) bool {
	renewal := m.Get(bound.key) != nil
	m.RLock()
	defer m.RUnlock()
	siblings := 0
	for _, other := range m.byTag[bound.Tag] {
		if other.User == bound.User {
			siblings++
		}
	}
	return renewal || m.Len() < maxBindings && m.byOwner[bound.User] < maxPerOwner && siblings < maxPerTopic
}
