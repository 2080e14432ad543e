package files

import "github.com/tacet-push/tacet/acl"

// A space is an amount of both things that attachments can run out of.
type space struct{ bytes, files int64 }

func (s space) plus(more space) space { return space{s.bytes + more.bytes, s.files + more.files} }

type pool struct{ used, limit space }

func (p pool) holds(more space) bool {
	total := p.used.plus(more)
	return total.bytes <= p.limit.bytes && total.files <= p.limit.files
}

// room shares out the disk or bucket for attachments. It is not safe for concurrent use.
type room struct {
	all, anonymous pool
	usedBy         map[acl.Payer]space
}

func newRoom(limit space) room {
	return room{all: pool{limit: limit}, anonymous: pool{limit: limit}, usedBy: make(map[acl.Payer]space)}
}

// fits reports whether a file that is counted already may grow. A payer with more
// than one file must leave as much free as it holds, so it never takes the last of
// the room, however small that is beside its quota.
func (r *room) fits(payer acl.Payer, bytes int64) bool {
	needed := space{bytes: bytes}
	if held := r.usedBy[payer].plus(needed); held.files > 1 {
		needed = needed.plus(held)
	}
	onlyFile := r.anonymous.used.files == 1 // as in the message store, a pool with nothing always gets one
	return r.all.holds(needed) && (payer.User != "" || onlyFile || r.anonymous.holds(needed))
}

func (r *room) count(payer acl.Payer, change space) {
	r.all.used = r.all.used.plus(change)
	if payer.User == "" {
		r.anonymous.used = r.anonymous.used.plus(change)
	}
	r.usedBy[payer] = r.usedBy[payer].plus(change)
	if r.usedBy[payer] == (space{}) {
		delete(r.usedBy, payer)
	}
}
