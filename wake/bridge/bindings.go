package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxBindings = 100_000
	maxPerOwner = 10_000
	maxPerTopic = 100 // of one owner
)

// Why a binding was refused.
var (
	ErrGateway = errors.New("that gateway is not among this server's wake-gateways")
	ErrExpired = errors.New("expires is in the past; give the capability's expiry in Unix seconds")
	ErrTooMany = errors.New("an account can have 10,000 bindings, 100 of them for one topic, and the server 100,000")
)

// A Device is one phone: a login, and the name by which it tells itself from others that share it.
type Device struct {
	Caller acl.Caller
	Name   string
}

// A binding is stored as JSON, and never changed.
type binding struct {
	Tag        records.Key      `json:"tag"`
	User       string           `json:"user"`
	Session    acl.Session      `json:"session"`
	Gateway    string           `json:"gateway"`
	Capability komms.Capability `json:"capability"`
	Expires    int64            `json:"expires"`

	key    records.Key
	digest digest
}

// holder returns who made the binding, unless it or the credential has ended.
func (b *binding) holder(s *acl.Snapshot) (acl.Caller, bool) {
	caller, ok := s.Resume(b.User, b.Session)
	return caller, ok && time.Now().Unix() < b.Expires
}

func (b *Bridge) tag(name topic.Name) records.Key { return b.table.Key("topic " + string(name)) }

// key names the one binding that a device can have for a topic.
func (b *Bridge) key(d Device, name topic.Name) records.Key {
	session := b.access.Snapshot().Session(d.Caller)
	return b.table.Key(fmt.Sprintf("binding %q %q %x %x %q %s", d.Caller.Name(), session.Device, session.Token, session.Stamp, d.Name, string(name)))
}

// Bind makes or replaces a device's binding. It lasts until the grant expires, and 30 days at most.
// It fails with acl.ErrLogin if the credential has just been removed.
func (b *Bridge) Bind(d Device, name topic.Name, gateway origin.Origin, grant komms.Grant) error {
	now := time.Now()
	if grant.Expires.IsZero() {
		grant.Expires = now.Add(komms.IssuedLife)
	}
	// If the credential is removed after the snapshot is read, its sweep waits for this lock, and so sees the new binding.
	b.changing.Lock()
	defer b.changing.Unlock()
	snapshot := b.access.Snapshot()
	bound := &binding{
		Tag: b.tag(name), User: d.Caller.Name(), Session: snapshot.Session(d.Caller), Gateway: gateway.String(),
		Capability: grant.Capability, Expires: min(grant.Expires.Unix(), now.Add(komms.LongestLife).Unix()),
	}
	bound.key = b.key(d, name)
	switch _, listed := b.gateways[bound.Gateway]; {
	case !snapshot.Recognises(d.Caller):
		return acl.ErrLogin
	case !listed:
		return ErrGateway
	case bound.Expires <= now.Unix():
		return ErrExpired
	case !b.mirror.hasRoomFor(bound):
		return ErrTooMany
	}
	value, _ := json.Marshal(bound) // its fields always encode
	return b.table.Save(records.Change{Key: bound.key, Value: value})
}

// Unbind erases a device's binding, if it has one.
func (b *Bridge) Unbind(d Device, name topic.Name) error {
	return b.table.Save(records.Change{Key: b.key(d, name)})
}

// Sweep erases the bindings that have expired, or whose credential has ended.
func (b *Bridge) Sweep() error { return b.sweep(b.mirror.All) }

// sweepRevoked is Sweep for the logins that a change may have ended.
func (b *Bridge) sweepRevoked(c *acl.Change) {
	if len(c.Revoked()) == 0 {
		return
	}
	if err := b.sweep(func() []*binding { return b.mirror.madeBy(c.Revoked()) }); err != nil {
		b.warnings.Warn("Bindings that have lost their credential wake nobody, but are not erased yet", slog.Any("error", err))
	}
}

func (b *Bridge) sweep(candidates func() []*binding) error {
	b.changing.Lock()
	defer b.changing.Unlock()
	return b.table.Revise(func() (ended []records.Change) {
		// Read in here, so that no binding from another node is newer than the accounts.
		snapshot := b.access.Snapshot()
		for _, bound := range candidates() {
			if _, ok := bound.holder(snapshot); !ok {
				ended = append(ended, records.Change{Key: bound.key})
			}
		}
		return ended
	})
}
