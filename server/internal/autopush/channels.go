package autopush

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxPerClient  = 256
	maxPerDevice  = 1000   // and for one anonymous address
	maxPerAccount = 50_000 // and for all anonymous clients together
	maxChannels   = 500_000

	// KUnifiedPush does not notice that its channels are gone, so they outlast other endpoints.
	lifetime   topic.Day = 365
	renewAfter topic.Day = 30
)

var errTooMany = errors.New("too many channels")

// An owner is a device or an account, told apart from later ones of its name.
type owner struct {
	Name string `json:"name"`
	ID   string `json:"id,omitempty"`
}

func ownerOf(c acl.Caller, accounts *acl.Snapshot) owner {
	o := owner{Name: c.Owner()}
	if user := accounts.User(o.Name); user != nil {
		o.ID = user.ID
	}
	return o
}

// exists is also true while the owner's record is damaged, since that can be mended and a 410 cannot.
func (o owner) exists(accounts *acl.Snapshot) bool {
	user := accounts.User(o.Name)
	return user != nil && (user.Unreadable || user.ID == o.ID && (user.Device == nil || !user.Device.Removed))
}

// A channel is stored as JSON under its topic's tag, and never changed in place. The
// record has neither the uaid nor the URL, so it opens none of the channel's pushes.
type channel struct {
	Owner   owner       `json:"owner"`
	Client  records.Key `json:"client"` // stands for the owner and the uaid
	ID      string      `json:"id"`     // as the client chose it
	Salt    [32]byte    `json:"salt"`
	Signer  records.Key `json:"signer,omitzero"`  // stands for the one VAPID key that may send, if any
	Address uint16      `json:"address,omitzero"` // an anonymous client's acl.Visitor.Sender
	LastUse topic.Day   `json:"last_use"`

	key records.Key
}

// topic needs the uaid, which only the client keeps.
func (c *channel) topic(uaid string) topic.Name {
	mac := hmac.New(sha256.New, c.Salt[:])
	mac.Write([]byte(uaid))
	return topic.Channel(base64.RawURLEncoding.EncodeToString(mac.Sum(nil)))
}

func (c *channel) change() records.Change { return records.Change{Key: c.key, Value: encode(c)} }

// channels are the table of all channels, and its copy in memory.
type channels struct {
	table  records.Table
	access *acl.Manager
	broker *broker.Broker

	mirror    records.Mirror[*channel]
	byClient  map[records.Key][]*channel
	byOwner   records.Counts[owner]
	byAddress records.Counts[uint16]

	adding sync.Mutex // held from checking the bounds to saving

	refreshing sync.Mutex
	refreshed  time.Time // when the last refresh began
	refreshErr error
}

func openChannels(table records.Table, access *acl.Manager, b *broker.Broker) (*channels, error) {
	cs := &channels{
		table: table, access: access, broker: b,
		byClient: make(map[records.Key][]*channel), byOwner: make(records.Counts[owner]), byAddress: make(records.Counts[uint16]),
	}
	cs.mirror.Decode, cs.mirror.Index = decodeChannel, cs.index
	return cs, table.Follow(cs.mirror.Apply)
}

func decodeChannel(change records.Change) (*channel, bool) {
	c := &channel{key: change.Key}
	if json.Unmarshal(change.Value, c) != nil {
		*c = channel{key: change.Key} // it has no owner, so it is gone, and the next sweep erases it
	}
	return c, true
}

func (cs *channels) index(c *channel, change int) {
	cs.byOwner.Add(c.Owner, change)
	cs.byAddress.Add(c.Address, change)
	switch siblings := cs.byClient[c.Client]; {
	case change > 0:
		cs.byClient[c.Client] = append(siblings, c)
	case len(siblings) > 1:
		cs.byClient[c.Client] = slices.DeleteFunc(siblings, func(other *channel) bool { return other == c })
	default:
		delete(cs.byClient, c.Client)
	}
}

func (cs *channels) clientKey(o owner, uaid string) records.Key {
	return cs.table.Key(fmt.Sprintf("client %q %q %q", o.Name, o.ID, uaid))
}

// signerKey differs for each channel, because a VAPID key would tell which app it is for.
func (cs *channels) signerKey(name topic.Name, vapidKey []byte) records.Key {
	if vapidKey == nil {
		return records.Key{}
	}
	return cs.table.Key(fmt.Sprintf("signer %s %x", string(name), vapidKey))
}

func (cs *channels) of(client records.Key) []*channel {
	cs.mirror.RLock()
	defer cs.mirror.RUnlock()
	return slices.Clone(cs.byClient[client])
}

// withID returns one of a client's channels, or nil.
func (cs *channels) withID(client records.Key, id string) *channel {
	for _, c := range cs.of(client) {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// find returns nil for a channel that is gone. Its senders then forget it for good,
// so other nodes are asked first.
func (cs *channels) find(name topic.Name) (*channel, error) {
	key := cs.table.Key(string(name))
	look := func() *channel {
		if c := cs.mirror.Get(key); c != nil && c.Owner.exists(cs.access.Snapshot()) {
			return c
		}
		return nil
	}
	if c := look(); c != nil {
		return c, nil
	}
	err := cs.refresh()
	return look(), err
}

// refresh takes in all that other nodes had saved when it was called. Callers that
// wait together share one, so a flood of made-up URLs takes one query at a time.
func (cs *channels) refresh() error {
	called := time.Now()
	cs.refreshing.Lock()
	defer cs.refreshing.Unlock()
	if !cs.refreshed.After(called) {
		cs.refreshed = time.Now()
		cs.refreshErr = cs.table.Refresh()
	}
	return cs.refreshErr
}

// draft returns a channel that is not stored yet, with a URL of its own.
func (cs *channels) draft(o owner, uaid, id string) *channel {
	c := &channel{Owner: o, Client: cs.clientKey(o, uaid), ID: id}
	_, _ = rand.Read(c.Salt[:])
	c.key = cs.table.Key(string(c.topic(uaid)))
	return c
}

// save fails with errTooMany if the channel is new, and passes a bound.
func (cs *channels) save(c *channel) error {
	cs.adding.Lock()
	defer cs.adding.Unlock()
	if cs.mirror.Get(c.key) == nil && !cs.hasRoomFor(c) {
		return errTooMany
	}
	return cs.table.Save(c.change())
}

func (cs *channels) hasRoomFor(c *channel) bool {
	share := maxPerAccount
	if user := cs.access.Snapshot().User(c.Owner.Name); user != nil && user.Device != nil {
		share = maxPerDevice
	}
	cs.mirror.RLock()
	defer cs.mirror.RUnlock()
	return cs.mirror.Len() < maxChannels && cs.byOwner[c.Owner] < share && len(cs.byClient[c.Client]) < maxPerClient &&
		(c.Address == 0 || cs.byAddress[c.Address] < maxPerDevice)
}

// remove erases a channel and its pushes. If that fails, it can be tried again.
func (cs *channels) remove(ctx context.Context, c *channel) error {
	if err := cs.broker.ErasePushes(ctx, []topic.Tag{topic.Tag(c.key)}); err != nil {
		return err
	}
	return cs.table.Save(records.Change{Key: c.key})
}

// renew keeps the channels of some clients from expiring. It seldom has anything to write.
func (cs *channels) renew(today topic.Day, clients ...records.Key) error {
	plan := func() (renewals []records.Change) {
		for _, client := range clients {
			for _, c := range cs.of(client) {
				if today-c.LastUse >= renewAfter {
					renewed := *c
					renewed.LastUse = today
					renewals = append(renewals, renewed.change())
				}
			}
		}
		return renewals
	}
	if len(plan()) == 0 {
		return nil
	}
	return cs.table.Revise(plan)
}

// sweep erases the channels that have expired or lost their owners, and their pushes.
func (cs *channels) sweep(ctx context.Context, today topic.Day) error {
	// The accounts are read anew for each, so that no channel from another node is newer than they are.
	dead := cs.mirror.Where(func(c *channel) bool { return today-c.LastUse > lifetime || !c.Owner.exists(cs.access.Snapshot()) })
	if len(dead) == 0 {
		return nil
	}
	tags := make([]topic.Tag, len(dead))
	for i, c := range dead {
		tags[i] = topic.Tag(c.key)
	}
	if err := cs.broker.ErasePushes(ctx, tags); err != nil {
		return err
	}
	return cs.table.Revise(func() (removals []records.Change) {
		for _, c := range dead {
			if cs.mirror.Get(c.key) == c {
				removals = append(removals, records.Change{Key: c.key})
			}
		}
		return removals
	})
}
