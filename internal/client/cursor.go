package client

import (
	"strconv"
	"time"
)

// remembered is how many IDs a cursor keeps, to know a repeat when it sees one.
const remembered = 1 << 14

// A cursor is a subscriber's place in a topic, on a server that may be tacet or ntfy.
//
// The place is the ID of the last stored message. Before there is one, it is the
// ID of the first open event. tacet resumes exactly there. ntfy does not know that
// ID and replays everything, so the cursor passes over what is older than the
// subscription, and takes an ID that ntfy does know from that replay.
type cursor struct {
	since string

	// These are Unix times by the server's clock.
	start  int64 // of a subscription that asked for no history
	floor  int64 // what is older is history
	opened int64 // of the current stream

	openedAt time.Time // the same moment by our own clock
	seen     map[string]bool
	order    []string // the keys of seen, oldest first
}

func newCursor(since string) *cursor { return &cursor{since: since, seen: make(map[string]bool)} }

// advance moves past an event, and reports whether it is a message not seen before.
func (c *cursor) advance(e *Event) bool {
	if e.Kind == kindOpen {
		c.open(e)
	}
	if e.Kind != kindMessage {
		return false
	}
	// ntfy would not find an uncached ID, and one that is not due has no place yet.
	if now := c.opened + 1 + int64(time.Since(c.openedAt).Seconds()); e.Expires != 0 && e.Time <= now {
		c.since = e.ID
	}
	return e.Time >= c.floor && c.remember(e.ID)
}

// open fixes a relative since, such as "latest" or "1h", so that a reconnection resumes from the same place.
func (c *cursor) open(e *Event) {
	c.opened, c.openedAt = e.Time, time.Now()
	c.floor = min(c.start, e.Time) // the server's clock may have been put back
	if c.since == "" || c.since == "none" || c.since == "latest" {
		c.since, c.start = e.ID, e.Time
	} else if ago, err := time.ParseDuration(c.since); err == nil && ago != 0 {
		c.since = strconv.FormatInt(e.Time-int64(ago.Seconds()), 10)
	}
}

// remember reports whether the ID is new.
func (c *cursor) remember(id string) bool {
	if c.seen[id] {
		return false
	}
	if len(c.order) == remembered {
		delete(c.seen, c.order[0])
		c.order = c.order[1:]
	}
	c.seen[id], c.order = true, append(c.order, id)
	return true
}
