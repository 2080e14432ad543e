package health

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	saveInterval = time.Second
	tidyInterval = 10 * time.Second // at which a node in a cluster also says that it runs
	nodeTimeout  = 3 * tidyInterval
	savedAtOnce  = 1000
)

// Open reads what earlier runs and other nodes have stored.
func Open(parts Parts) (*Book, error) {
	b := &Book{Parts: parts, node: rand.Text(), pages: make(map[string]*page), unsaved: make(map[string]bool), byEndpoint: make(map[topic.Tag]string)}
	b.stored.Decode = func(c records.Change) (*page, bool) {
		p := new(page)
		if json.Unmarshal(c.Value, p) != nil || p.Node == b.node {
			return nil, false
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.index(p.Name, nil, p.Endpoints)
		return p, true
	}
	return b, parts.Table.Follow(b.stored.Apply)
}

// Run saves the pages that have changed, until ctx is done. It tells failed of each error.
func (b *Book) Run(ctx context.Context, failed func(error)) {
	var tidied time.Time
	for ticks := time.Tick(saveInterval); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-ticks:
		}
		var changes []records.Change
		if time.Since(tidied) >= tidyInterval {
			changes, tidied = b.tidy(), time.Now()
		}
		if err := b.save(changes); err != nil {
			failed(err)
		}
	}
}

func (b *Book) key(node, name string) records.Key { return b.Table.Key(node + " " + name) }

// running returns the other nodes that have lately said so. Without a cluster there are none.
func (b *Book) running() map[string]bool {
	nodes := make(map[string]bool)
	for _, p := range b.stored.Where(func(p *page) bool { return b.Cluster && p.Name == "" && time.Since(p.Seen) < nodeTimeout }) {
		nodes[p.Node] = true
	}
	return nodes
}

// tidy takes over the pages of nodes that have stopped, which after a restart are all, and
// drops those of removed users. It returns the changes that go with that.
func (b *Book) tidy() (changes []records.Change) {
	users, running := b.Access.Snapshot(), b.running()
	orphans := b.stored.Where(func(p *page) bool { return !running[p.Node] })
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range orphans {
		changes = append(changes, records.Change{Key: b.key(p.Node, p.Name)})
		if user := users.User(p.Name); user != nil && user.ID == p.ID {
			if own := b.pageOf(user); len(own.Live.Streams) == 0 {
				own.merge(p)
			}
			b.unsaved[p.Name] = true
		} else {
			b.index(p.Name, p.Endpoints, nil)
		}
	}
	for name, p := range b.pages {
		if user := users.User(name); user == nil || user.ID != p.ID {
			b.index(name, p.Endpoints, nil)
			delete(b.pages, name)
			changes = append(changes, records.Change{Key: b.key(b.node, name)})
		} else if len(p.Live.Streams) > 0 && advance(&p.Seen) {
			b.unsaved[name] = true
		}
	}
	if b.Cluster { // this comes first, so that no other node takes this one's pages for orphans
		changes = slices.Insert(changes, 0, b.record(&page{Node: b.node, Seen: time.Now()}))
	}
	return changes
}

func (b *Book) record(p *page) records.Change {
	return records.Change{Key: b.key(p.Node, p.Name), Value: must.Get(json.Marshal(p))}
}

// save writes the changes and the unsaved pages. A page that fails is tried again; a removal is found again by tidy.
func (b *Book) save(changes []records.Change) error {
	b.mu.Lock()
	names := b.unsaved
	b.unsaved = make(map[string]bool)
	for name := range names {
		if b.pages[name] == nil {
			continue
		}
		p := *b.pages[name]
		p.Seen, p.Accepted, p.Arrived = p.Seen.Truncate(time.Hour), p.Accepted.Truncate(time.Hour), p.Arrived.Truncate(time.Hour)
		if !b.Cluster {
			p.Live = live{}
		}
		changes = append(changes, b.record(&p))
	}
	b.mu.Unlock()
	for some := range slices.Chunk(changes, savedAtOnce) {
		if err := b.Table.Save(some...); err != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			for name := range names {
				b.unsaved[name] = true
			}
			return err
		}
	}
	return nil
}
