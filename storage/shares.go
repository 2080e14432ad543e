package storage

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// A class is a kind of message, as far as room in the store goes. The numbers are stored.
type class uint8

const (
	classAnonymous class = 1 // an ordinary message or a delayed push, sent without a login
	classAccount   class = 2 // the same with one
	classHeld      class = 3 // a push to an endpoint that was never read
	classEarly     class = 4 // one of the first few of those
	classKnown     class = 7 // a push to an endpoint that has been read; it has all the bits
	classBits            = 3
)

// classOf is for a new message, whose endpoint may have been read.
func classOf(p *broker.Publication, wasRead bool) class {
	ordinary := !p.Message.Push || !p.Due.IsZero()
	switch {
	case ordinary && p.LoggedIn:
		return classAccount
	case ordinary:
		return classAnonymous
	case wasRead:
		return classKnown
	case p.Early:
		return classEarly
	}
	return classHeld
}

func (c class) held() bool { return c == classHeld || c == classEarly }

// A holder has a share of the store: a class, one sender in one class, or an
// endpoint. The holder 0 has no limit of its own.
type holder int64

// A charge is the room that one message takes, from a pool and from one member of it.
//
// Each class is a pool, and its senders are the members. Pushes to known endpoints
// differ, since one homeserver speaks for many phones: there the sender is the pool,
// and the endpoints are its members.
type charge struct {
	cost         int64
	pool, member holder
}

// rowOverhead is about what a row takes on disk beside its sealed content.
const rowOverhead = 64

// charge mixes the node into the sender, whose number means nothing to other nodes.
func (e entry) charge(tag topic.Tag, node int64) charge {
	var sender holder
	if e.sender != 0 {
		sender = holder(node^int64(e.sender))<<classBits | holder(e.class)
	}
	c := charge{cost: int64(e.size) + rowOverhead, pool: holder(e.class), member: sender}
	switch {
	case e.class == classKnown:
		c.pool, c.member = sender, holder(binary.BigEndian.Uint64(tag[:]))
	case e.class.held():
		c.pool = holder(classHeld)
	}
	return c
}

func (c charge) held() bool { return c.pool == holder(classHeld) }
func (c charge) ordinary() bool {
	return c.pool == holder(classAnonymous) || c.pool == holder(classAccount)
}

// usage counts stored bytes against cache-size-limit.
type usage struct {
	limit                         int64
	messages, bytes, heldMessages atomic.Int64
	byHolder                      map[holder]int64
}

// admit gives shares that shrink as the store fills, so that those who hold much are
// refused while there is still room for those who hold little. A pool may hold as much
// as stays free, which is half of an empty store. A sender may hold a quarter of what
// its pool can still take, which is a tenth. An endpoint may hold half, up to the same tenth,
// so that floods cost it less. A holder with nothing always gets one message.
//
// The function tacet.refusal has the same rule for PostgreSQL.
func (u *usage) admit(c charge) error {
	over := func(h holder, share int64) bool {
		has := u.byHolder[h]
		return has > 0 && has+c.cost > share
	}
	free := u.limit - u.bytes.Load() - c.cost
	poolRoom := (free - u.byHolder[c.pool] - c.cost) / 2
	share := min(poolRoom/2, u.limit/10)
	if c.held() || c.ordinary() {
		share = poolRoom / 4
	}
	poolFull, memberFull := over(c.pool, free), over(c.member, share)
	switch {
	case free < 0:
		return broker.ErrFull
	case c.held() && (poolFull || memberFull || c.member != 0 && over(c.member|holder(classKnown), free)): // a first read will move it to that pool
		return broker.ErrTooManyHeld
	case poolFull:
		return broker.ErrFull
	case memberFull && c.ordinary():
		return broker.ErrSenderFull
	case memberFull:
		return broker.ErrEndpointFull
	}
	return nil
}

func (u *usage) add(c charge)    { u.count(c, +1) }
func (u *usage) remove(c charge) { u.count(c, -1) }

func (u *usage) count(c charge, sign int64) {
	u.messages.Add(sign)
	u.bytes.Add(sign * c.cost)
	if c.held() {
		u.heldMessages.Add(sign)
	}
	for _, h := range [...]holder{c.pool, c.member} {
		u.byHolder[h] += sign * c.cost
		if h == 0 || u.byHolder[h] == 0 {
			delete(u.byHolder, h)
		}
	}
}
