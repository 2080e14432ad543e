package health

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Report is the verdict on one device or shared account, and the facts behind it.
type Report struct {
	Name   string `json:"name"`
	Shared bool   `json:"shared"` // it is an account, which any number of phones may use
	Verdict

	Streams   int            `json:"streams"`
	Protocols map[string]int `json:"protocols,omitempty"`
	LastSeen  time.Time      `json:"last_seen,omitzero"`
	LastHeard time.Time      `json:"last_heard,omitzero"` // in the tunnel
	Endpoints int            `json:"endpoints"`

	LastAccepted time.Time `json:"last_accepted,omitzero"`
	LastArrived  time.Time `json:"last_arrived,omitzero"`
	Waiting      int64     `json:"waiting"`
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	Expired      int64     `json:"expired"`

	Withheld    map[string]int `json:"withheld,omitempty"` // endpoints, by the name of their owner
	Forbidden   int            `json:"forbidden"`          // topics that the rules withhold
	LastRefusal Refusal        `json:"last_refusal,omitzero"`
}

// facts are what all nodes know of one name.
type facts struct {
	page
	user *acl.User
}

// gather returns the facts about each device, and each account that has a page.
func (b *Book) gather(wanted func(name string) bool) map[string]*facts {
	pages, running := b.stored.Where(func(p *page) bool { return wanted(p.Name) }), b.running()
	b.mu.RLock()
	for name, p := range b.pages {
		if wanted(name) {
			pages = append(pages, p.clone())
		}
	}
	b.mu.RUnlock()

	users, all := b.Access.Snapshot(), make(map[string]*facts)
	for _, user := range users.Users() {
		if user.IsDevice() && wanted(user.Name) {
			all[user.Name] = &facts{user: user}
		}
	}
	for _, p := range pages {
		user := users.User(p.Name)
		if user == nil || user.ID != p.ID {
			continue
		}
		f := cmp.Or(all[p.Name], &facts{user: user})
		all[p.Name] = f
		f.merge(p)
		if p.Node == b.node || running[p.Node] {
			f.Live.add(p.Live)
		}
	}
	return all
}

func (l *live) add(other live) {
	for protocol, n := range other.Streams {
		if l.Streams == nil {
			l.Streams = make(map[string]int)
		}
		l.Streams[protocol] += n
		l.Forbidden = max(l.Forbidden, other.Forbidden)
	}
	l.OwnTopic, l.Answered = l.OwnTopic+other.OwnTopic, max(l.Answered, other.Answered)
	l.ReadRefusal, l.PushRefusal = newer(l.ReadRefusal, other.ReadRefusal), newer(l.PushRefusal, other.PushRefusal)
}

func newer(a, b Refusal) Refusal {
	if b.Time.After(a.Time) {
		return b
	}
	return a
}

// Reports returns that of one name, or with an empty name all of them, sorted. Heard says
// when each device last sent a packet in the tunnel.
func (b *Book) Reports(name string, heard map[string]time.Time) ([]Report, error) {
	if err := b.Table.Refresh(); err != nil {
		return nil, err
	}
	all := b.gather(func(other string) bool { return name == "" || other == name })
	var tags []topic.Tag
	claimed, channels := b.Access.Owned(), b.Channels.Owned()
	for name, f := range all {
		owned := slices.Concat(claimed[name], channels[name])
		f.merge(&page{Endpoints: owned[:min(len(owned), maxEndpoints)]})
		tags = append(tags, f.Endpoints...)
	}
	backlogs, err := b.Backlogs(tags)
	if err != nil {
		return nil, err
	}
	reports := make([]Report, 0, len(all))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		r := b.report(all[name], backlogs)
		r.LastHeard = heard[name]
		r.Verdict = b.judge(&r, all[name])
		reports = append(reports, r)
	}
	return reports, nil
}

func (b *Book) report(f *facts, backlogs map[topic.Tag]broker.Backlog) Report {
	r := Report{
		Name: f.user.Name, Shared: !f.user.IsDevice(), Protocols: f.Live.Streams, LastSeen: f.Seen, Endpoints: len(f.Endpoints),
		LastAccepted: f.Accepted, LastArrived: f.Arrived, Withheld: make(map[string]int), Forbidden: f.Live.Forbidden,
		LastRefusal: newer(f.Live.ReadRefusal, f.Live.PushRefusal),
	}
	for _, n := range r.Protocols {
		r.Streams, r.LastSeen = r.Streams+n, time.Now()
	}
	for _, tag := range f.Endpoints {
		if owner := b.Access.Owner(tag); b.Ownership && owner != "" && owner != r.Name {
			r.Withheld[owner]++
		}
		backlog := backlogs[tag]
		r.Waiting, r.Expired = r.Waiting+backlog.Waiting, r.Expired+backlog.Lost
		r.LastAccepted, r.LastArrived = later(r.LastAccepted, backlog.Newest), later(r.LastArrived, backlog.NewestArrived)
		if backlog.Waiting > 0 && (r.WaitingSince.IsZero() || backlog.OldestWaiting.Before(r.WaitingSince)) {
			r.WaitingSince = backlog.OldestWaiting
		}
	}
	return r
}

// TestState says how many streams have a device's own topic, and the place of the last message there that it has confirmed.
func (b *Book) TestState(name string) (streams, listening int, answered broker.Seq) {
	_ = b.Table.Refresh() // what this node knows will do
	f := b.gather(func(other string) bool { return other == name })[name]
	if f == nil {
		return 0, 0, 0
	}
	for _, n := range f.Live.Streams {
		streams += n
	}
	return streams, f.Live.OwnTopic, f.Live.Answered
}
