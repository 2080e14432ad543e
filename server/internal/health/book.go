// Package health answers "my notifications stopped" from a device's name alone. It
// keeps a few facts about each device, and about each account that phones share, and
// draws a verdict from them. It holds no endpoint's name and no content.
package health

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

const maxEndpoints = 1000 // that are followed for one name

// Parts are what a Book is built on.
type Parts struct {
	Access    *acl.Manager
	Table     records.Table
	Backlogs  func([]topic.Tag) (map[topic.Tag]broker.Backlog, error)
	Channels  Channels
	Ownership bool // unifiedpush-ownership
	Cluster   bool // other nodes have books too
}

// Channels are the endpoints of autopush. Their owners are stored, so no page lists them.
type Channels interface {
	Owner(topic.Name) string
	Owned() map[string][]topic.Tag
}

// A Book has a page for each device or account that has read endpoints on this node.
// A nil Book, which a server without accounts has, notes nothing.
type Book struct {
	Parts
	node   string // tells this process from all others
	stored records.Mirror[*page]

	mu         sync.RWMutex
	pages      map[string]*page
	unsaved    map[string]bool
	byEndpoint map[topic.Tag]string // whose endpoint each was last, on any node
}

// A page is what one node knows of one name.
type page struct {
	Node string `json:"node"`
	Name string `json:"name,omitempty"` // empty on the page with which a node says that it runs
	ID   string `json:"id,omitempty"`   // the user's, so that a namesake starts afresh

	Seen      time.Time   `json:"seen,omitzero"`
	Accepted  time.Time   `json:"accepted,omitzero"` // the last push
	Arrived   time.Time   `json:"arrived,omitzero"`
	Endpoints []topic.Tag `json:"endpoints,omitempty"` // that it asks for, whoever owns them

	Live live `json:"live,omitzero"`
}

// live facts end with their node, and are stored only so that other nodes can read them.
type live struct {
	Streams     map[string]int `json:"streams,omitempty"`   // by protocol
	OwnTopic    int            `json:"own_topic,omitempty"` // streams that have the device's own topic
	Forbidden   int            `json:"forbidden,omitempty"` // topics that the rules withhold
	Answered    broker.Seq     `json:"answered,omitempty"`  // the place of the last test that has arrived
	ReadRefusal Refusal        `json:"read_refusal,omitzero"`
	PushRefusal Refusal        `json:"push_refusal,omitzero"`
}

// A Refusal is the last time that a read or a push was turned away.
type Refusal struct {
	Time   time.Time `json:"time"`
	Cause  Cause     `json:"cause"`
	Detail string    `json:"detail"`
}

// A Read is a stream or a poll that was admitted.
type Read struct {
	Name      string // of the device, or else the account
	Protocol  string // empty for a poll
	Endpoints []topic.Name
	OwnTopic  bool
	Forbidden int
}

// Began notes a read. For a stream, Ended must follow with the same Protocol and OwnTopic.
func (b *Book) Began(r Read) {
	b.change(r.Name, func(p *page) (durable bool) {
		before := p.Endpoints
		if r.Protocol != "" && len(p.Live.Streams) == 0 && b.Access.Snapshot().User(r.Name).IsDevice() {
			p.Endpoints = nil // a phone's one stream names all that it still has
		}
		for _, name := range r.Endpoints {
			tag := b.Access.Tag(name)
			if len(p.Endpoints) < maxEndpoints && !slices.Contains(p.Endpoints, tag) {
				p.Endpoints = append(p.Endpoints, tag)
			}
		}
		changed := !slices.Equal(before, p.Endpoints)
		if changed {
			b.index(p.Name, before, p.Endpoints)
		}
		p.Live.ReadRefusal = Refusal{}
		if r.Protocol != "" {
			p.count(r, +1)
			p.Live.Forbidden = r.Forbidden
		}
		return advance(&p.Seen) || changed
	})
}

// Ended notes the end of a stream.
func (b *Book) Ended(r Read) {
	b.change(r.Name, func(p *page) bool {
		p.count(r, -1)
		return advance(&p.Seen)
	})
}

func (p *page) count(r Read, change int) {
	if p.Live.Streams == nil {
		p.Live.Streams = make(map[string]int)
	}
	p.Live.Streams[r.Protocol] += change
	if p.Live.Streams[r.Protocol] <= 0 {
		delete(p.Live.Streams, r.Protocol)
	}
	if r.OwnTopic {
		p.Live.OwnTopic = max(0, p.Live.OwnTopic+change)
	}
}

// ReadRefused notes that a read under a name was turned away. Anyone can claim a name, so
// it makes no page for an account that has none, and a verdict prefers an open stream.
func (b *Book) ReadRefused(name string, cause Cause, detail string) {
	if b != nil && (b.Access.Snapshot().User(name).IsDevice() || b.knows(name)) {
		b.change(name, func(p *page) bool { p.Live.ReadRefusal = Refusal{time.Now(), cause, detail}; return false })
	}
}

// PushRefused notes that a push for an endpoint was turned away.
func (b *Book) PushRefused(endpoint topic.Name, cause Cause, detail string) {
	b.change(b.readerOf(endpoint), func(p *page) bool { p.Live.PushRefusal = Refusal{time.Now(), cause, detail}; return false })
}

// PushAccepted is on the path of every push, so it has nothing saved more than once an hour.
func (b *Book) PushAccepted(endpoint topic.Name) {
	b.touch(b.readerOf(endpoint), func(p *page) *time.Time { return &p.Accepted })
}

// PushArrived notes that a phone has confirmed a push.
func (b *Book) PushArrived(name string) {
	b.touch(name, func(p *page) *time.Time { return &p.Arrived })
}

// TestArrived notes that a phone has confirmed a message on its own topic.
func (b *Book) TestArrived(name string, place broker.Seq) {
	b.change(name, func(p *page) bool { p.Live.Answered = max(p.Live.Answered, place); return false })
}

// Reads reports whether an endpoint is one that a name has asked for or owns, or is its own topic.
func (b *Book) Reads(name string, endpoint topic.Name) bool {
	user := b.Access.Snapshot().User(name)
	return user != nil && user.SyncTopic == endpoint || b.readerOf(endpoint) == name || b.Access.Owner(b.Access.Tag(endpoint)) == name
}

func (b *Book) readerOf(endpoint topic.Name) string {
	if b == nil || endpoint == "" {
		return ""
	}
	if endpoint.IsChannel() {
		return b.Channels.Owner(endpoint)
	}
	tag := b.Access.Tag(endpoint)
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.byEndpoint[tag]
}

func (b *Book) knows(name string) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.pages[name] != nil
}

// index needs b.mu.
func (b *Book) index(name string, before, now []topic.Tag) {
	for _, tag := range before {
		if b.byEndpoint[tag] == name {
			delete(b.byEndpoint, tag)
		}
	}
	for _, tag := range now {
		b.byEndpoint[tag] = name
	}
}

// advance sets a time to now, and reports whether that changes its hour, which is all that is stored of it.
func advance(t *time.Time) bool {
	before := t.Truncate(time.Hour)
	*t = time.Now()
	return !t.Truncate(time.Hour).Equal(before)
}

func (b *Book) touch(name string, field func(*page) *time.Time) {
	b.edit(name, func(p *page) bool { return advance(field(p)) })
}

// change is edit for news that other nodes should hear at once.
func (b *Book) change(name string, do func(*page) (durable bool)) {
	b.edit(name, func(p *page) bool { return do(p) || b.Cluster })
}

func (b *Book) edit(name string, do func(*page) (save bool)) {
	if b == nil || name == "" {
		return
	}
	user := b.Access.Snapshot().User(name)
	if user == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if do(b.pageOf(user)) {
		b.unsaved[name] = true
	}
}

// pageOf needs b.mu.
func (b *Book) pageOf(user *acl.User) *page {
	p := b.pages[user.Name]
	if p != nil && p.ID != user.ID {
		b.index(p.Name, p.Endpoints, nil)
		p = nil
	}
	if p == nil {
		p = &page{Node: b.node, Name: user.Name, ID: user.ID}
		b.pages[user.Name] = p
	}
	return p
}

// merge adds what another page of the same name has to say of the past.
func (p *page) merge(other *page) {
	p.Seen, p.Accepted, p.Arrived = later(p.Seen, other.Seen), later(p.Accepted, other.Accepted), later(p.Arrived, other.Arrived)
	for _, tag := range other.Endpoints {
		if len(p.Endpoints) < maxEndpoints && !slices.Contains(p.Endpoints, tag) {
			p.Endpoints = append(p.Endpoints, tag)
		}
	}
}

func (p *page) clone() *page {
	c := *p
	c.Endpoints, c.Live.Streams = slices.Clip(p.Endpoints), maps.Clone(p.Live.Streams)
	return &c
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
