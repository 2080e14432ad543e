// Package audit keeps the trail of who changed which user, device, token, rule or key,
// and of admins' logins. Its entries are sealed records beside the accounts, and hold
// no secret, endpoint or address.
package audit

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

// The doors.
const (
	Command    = "command"
	Console    = "console"
	API        = "API"
	Mail       = "mail"
	Invitation = "invitation"
	Settings   = "settings"
)

const (
	maxEntries   = 20000
	maxPerAuthor = 2000
	maxPerChange = 100 // entries; a change to more users counts the rest

	// Pruning reads the whole trail, so it waits for this many new entries, and for this share of a long trail.
	pruneAfter, pruneShare = 100, 20

	// Logins that repeat within this time share an entry, since a script may log in with each request.
	loginWindow = time.Minute
)

// A Store keeps the entries where it keeps the users.
type Store interface {
	// SaveUsersWith writes only what has changed of some users, with entries in the same transaction.
	SaveUsersWith(changes []acl.UserChange, entries ...records.Change) error
	SaveAudit(...records.Change) error
	Audit() ([]records.Change, error)
}

// A Trail implements acl.Journal.
type Trail struct {
	store     Store
	endpoints topic.Patterns

	mu       sync.Mutex
	logins   map[login]repeats // a few for each admin
	unpruned int
	length   int // when it was last pruned
	prunedAt time.Time
}

type login struct {
	acl.Actor
	succeeded bool
}

type repeats struct {
	noted time.Time
	since int
}

// A record is the stored form of an entry.
type record struct {
	Time  time.Time `json:"time"`
	Name  string    `json:"name,omitempty"`
	Door  string    `json:"door,omitempty"`
	What  string    `json:"what"`
	Login bool      `json:"login,omitempty"`

	key records.Key
}

// New returns a trail that never names a topic which matches the endpoints' patterns.
func New(store Store, endpoints topic.Patterns) *Trail {
	return &Trail{store: store, endpoints: endpoints, logins: make(map[login]repeats)}
}

func (t *Trail) entry(by acl.Actor, what string, isLogin bool) records.Change {
	t.mu.Lock()
	t.unpruned++
	t.mu.Unlock()
	c := records.Change{Value: must.Get(json.Marshal(record{Time: time.Now().UTC(), Name: by.Name, Door: by.Door, What: what, Login: isLogin}))}
	rand.Read(c.Key[:])
	return c
}

// SaveUsers implements acl.Journal.
func (t *Trail) SaveUsers(by acl.Actor, changes []acl.UserChange) error {
	lines := t.describe(changes)
	if more := len(lines) - maxPerChange; more > 0 {
		lines = append(lines[:maxPerChange], fmt.Sprintf("changed %d more users at once", more))
	}
	entries := make([]records.Change, len(lines))
	for i, what := range lines {
		entries[i] = t.entry(by, what, false)
	}
	return t.store.SaveUsersWith(changes, entries...)
}

// Note implements acl.Journal.
func (t *Trail) Note(by acl.Actor, what string) error {
	return t.store.SaveAudit(t.entry(by, what, false))
}

// NoteLogin implements acl.Journal.
func (t *Trail) NoteLogin(by acl.Actor, succeeded bool) {
	t.mu.Lock()
	last := t.logins[login{by, succeeded}]
	next := repeats{noted: time.Now()}
	if time.Since(last.noted) < loginWindow {
		next = repeats{last.noted, last.since + 1}
	}
	t.logins[login{by, succeeded}] = next
	t.mu.Unlock()
	if next.since > 0 {
		return
	}
	what := "login failed"
	if succeeded {
		what = "logged in"
	}
	if last.since > 0 {
		what += fmt.Sprintf(" (and %d more times just after the last such entry)", last.since)
	}
	_ = t.store.SaveAudit(t.entry(by, what, true)) // an admin must get in also while the disk is full
}

// read returns the records, oldest first. A damaged one says so.
func (t *Trail) read() ([]record, error) {
	stored, err := t.store.Audit()
	all := make([]record, len(stored))
	for i, c := range stored {
		if json.Unmarshal(c.Value, &all[i]) != nil {
			all[i] = record{What: "(a damaged entry)"}
		}
		all[i].key = c.Key
	}
	slices.SortFunc(all, func(a, b record) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.What, b.What)) })
	return all, err
}

// Entries implements acl.Journal.
func (t *Trail) Entries() ([]acl.AuditEntry, error) {
	all, err := t.read()
	entries := make([]acl.AuditEntry, len(all))
	for i, r := range all {
		entries[i] = acl.AuditEntry{Time: r.Time, Actor: acl.Actor{Name: r.Name, Door: cmp.Or(r.Door, "server")}, What: r.What}
	}
	return entries, err
}

// Continues reports whether this trail is a later state of another. That is not certain if the other is empty.
func (t *Trail) Continues(earlier *Trail) (continues, certain bool, _ error) {
	now, err := t.read()
	then, earlierErr := earlier.read()
	if err := cmp.Or(err, earlierErr); err != nil || len(then) == 0 {
		return false, false, err
	}
	last := then[len(then)-1]
	if len(now) >= maxPerAuthor && now[len(now)-1].Time.After(last.Time) { // that entry may have been pruned
		return true, true, nil
	}
	return slices.ContainsFunc(now, func(r record) bool { return r.key == last.key }), true, nil
}

// Prune removes the oldest entries of whoever has more than their share, so that nobody
// can push out the entries of others. Most calls find that there is too little news to look.
func (t *Trail) Prune(now time.Time) error {
	t.mu.Lock()
	due := t.unpruned >= max(pruneAfter, t.length/pruneShare) || now.Sub(t.prunedAt) > 24*time.Hour // commands write entries too
	if due {
		t.unpruned, t.prunedAt = 0, now
	}
	t.mu.Unlock()
	if !due {
		return nil
	}
	all, err := t.read()
	if err != nil {
		return err
	}
	removals := excess(all)
	t.mu.Lock()
	t.length = len(all) - len(removals)
	t.mu.Unlock()
	for some := range slices.Chunk(removals, 1000) {
		if err := t.store.SaveAudit(some...); err != nil {
			return err
		}
	}
	return nil
}

// An author has a share of the trail. Anyone can try an admin's name, so logins count apart from changes.
type author struct {
	name, door string
	login      bool
}

// excess returns the removals that leave each author the same most, and the whole within its bound.
func excess(all []record) (removals []records.Change) {
	counts := make(map[author]int)
	for _, r := range all {
		counts[author{r.Name, r.Door, r.Login}]++
	}
	share, left := maxPerAuthor, maxEntries
	sizes := slices.Sorted(maps.Values(counts))
	for i, n := range sizes {
		share = min(maxPerAuthor, max(1, left/(len(sizes)-i)))
		if n > share {
			break
		}
		left -= n
	}
	var kept []record
	for _, r := range all {
		by := author{r.Name, r.Door, r.Login}
		if counts[by] > share {
			counts[by]--
			removals = append(removals, records.Change{Key: r.key})
		} else {
			kept = append(kept, r)
		}
	}
	for _, r := range kept[:max(0, len(kept)-maxEntries)] { // there are more authors than places
		removals = append(removals, records.Change{Key: r.key})
	}
	return removals
}
