package rules

import (
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// An Entry is what is known of a stored message without opening it. It takes 40 bytes.
type Entry struct {
	Seq             broker.Seq
	Label           uint64 // of its Once or Replaces key; 0 for none
	Time, Expires   uint32 // Unix seconds
	KeptUntil       uint32 // for a push that has not arrived; 0 for other messages
	Size            uint32 // sealed
	Sender          broker.Sender
	Push, CountOnly bool
	Class           Class
}

// Seconds clamps a Unix time to what an entry holds.
func Seconds(unix int64) uint32 { return uint32(min(max(unix, 0), math.MaxUint32)) }

// Expired reports whether the message is past its time, which is in Unix seconds.
func (e Entry) Expired(now int64) bool { return now >= int64(e.Expires) }

// Waits reports whether a push may stay past its expiry, given the place up to which its
// endpoint's pushes have arrived. For an endpoint that was never read that is broker.Unknown.
func (e Entry) Waits(arrived broker.Seq, now int64) bool {
	return e.Seq > arrived && now < int64(e.KeptUntil)
}

// A Class is a kind of message, as far as room in the store goes. The numbers are stored.
type Class uint8

// The classes.
const (
	ClassAnonymous Class = 1 // an ordinary message or a delayed push, sent without a login
	classAccount   Class = 2 // the same with one
	ClassHeld      Class = 3 // a push to an endpoint that was never read
	classEarly     Class = 4 // one of the first few of those
	ClassOld       Class = 5 // a push that has expired but still waits; it takes only room that nobody needs
	ClassKnown     Class = 7 // a push to an endpoint that has been read; it has all the bits
	classBits            = 3
)

// ClassOf is for a new message, whose endpoint may have been read.
func ClassOf(p *broker.Publication, wasRead bool) Class {
	ordinary := !p.Message.Push || !p.Due.IsZero()
	switch {
	case ordinary && p.LoggedIn:
		return classAccount
	case ordinary:
		return ClassAnonymous
	case wasRead:
		return ClassKnown
	case p.Early:
		return classEarly
	}
	return ClassHeld
}

// Held reports whether the class is of pushes that wait for a first read.
func (c Class) Held() bool { return c == ClassHeld || c == classEarly }

// A Holder has a share of the store: a class, one sender in one class, or an
// endpoint. The holder 0 has no limit of its own.
type Holder int64

// A Charge is the room that one message takes, from a pool and from one member of it.
//
// Each class is a pool, and its senders are the members. Pushes to known endpoints
// differ, since one homeserver speaks for many phones: there the sender is the pool,
// and the endpoints are its members.
type Charge struct {
	Cost         int64
	Pool, Member Holder
}

// RowOverhead is about what a row takes on disk beside its sealed content.
const RowOverhead = 64

// Charge returns the room that the message takes. It mixes the node into the sender,
// whose number means nothing to other nodes.
func (e Entry) Charge(tag topic.Tag, node int64) Charge {
	var sender Holder
	if e.Sender != 0 {
		sender = Holder(node^int64(e.Sender))<<classBits | Holder(e.Class)
	}
	c := Charge{Cost: int64(e.Size) + RowOverhead, Pool: Holder(e.Class), Member: sender}
	switch {
	case e.Class == ClassKnown:
		c.Pool, c.Member = sender, Holder(binary.BigEndian.Uint64(tag[:]))
	case e.Class == ClassOld:
		c.Member = 0
	case e.Class.Held():
		c.Pool = Holder(ClassHeld)
	}
	return c
}

func (c Charge) held() bool { return c.Pool == Holder(ClassHeld) }
func (c Charge) ordinary() bool {
	return c.Pool == Holder(ClassAnonymous) || c.Pool == Holder(classAccount)
}

// Usage counts stored bytes against cache-size-limit.
type Usage struct {
	Limit                         int64
	Messages, Bytes, HeldMessages atomic.Int64
	ByHolder                      map[Holder]int64
}

// Admit gives shares that shrink as the store fills, so that those who hold much are
// refused while there is still room for those who hold little. A pool may hold as much
// as stays free, which is half of an empty store. A sender may hold a quarter of what
// its pool can still take, which is a tenth. An endpoint may hold half, up to the same tenth,
// so that floods cost it less. A holder with nothing always gets one message.
// Old pushes count as free room, so the caller drops some if the store is then over its limit.
//
// The function tacet.refusal has the same rule for PostgreSQL.
func (u *Usage) Admit(c Charge) error {
	over := func(h Holder, share int64) bool {
		has := u.ByHolder[h]
		return has > 0 && has+c.Cost > share
	}
	free := u.Limit - u.Bytes.Load() + u.ByHolder[Holder(ClassOld)] - c.Cost
	poolRoom := (free - u.ByHolder[c.Pool] - c.Cost) / 2
	share := min(poolRoom/2, u.Limit/10)
	if c.held() || c.ordinary() {
		share = poolRoom / 4
	}
	poolFull, memberFull := over(c.Pool, free), over(c.Member, share)
	switch {
	case free < 0:
		return broker.ErrFull
	case c.held() && (poolFull || memberFull || c.Member != 0 && over(c.Member|Holder(ClassKnown), free)): // a first read will move it to that pool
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

// Add counts a message that is stored.
func (u *Usage) Add(c Charge) { u.count(c, +1) }

// Remove undoes add.
func (u *Usage) Remove(c Charge) { u.count(c, -1) }

func (u *Usage) count(c Charge, sign int64) {
	u.Messages.Add(sign)
	u.Bytes.Add(sign * c.Cost)
	if c.held() {
		u.HeldMessages.Add(sign)
	}
	for _, h := range [...]Holder{c.Pool, c.Member} {
		u.ByHolder[h] += sign * c.Cost
		if h == 0 || u.ByHolder[h] == 0 {
			delete(u.ByHolder, h)
		}
	}
}
