package upstream

import (
	"context"
	"sync"
	"time"
)

// failureKeptFor is shorter than any back-off, so a retry asks afresh.
const failureKeptFor = firstBackOff / 2

// A credential is a bearer token that is renewed once for all who wait for it.
type credential struct {
	issue func(context.Context) (bearer string, expires time.Time, _ Outcome)

	mu              sync.Mutex // held while issuing, which a try's deadline bounds
	bearer          string
	outcome         Outcome
	issued, expires time.Time
}

// get returns the token, or else "" and why there is none.
func (c *credential) get(ctx context.Context) (string, Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// By the wall clock, since the monotonic one stands still while a machine sleeps.
	// What was issued before that clock was set back is of no use either.
	if now := time.Now().Round(0); now.Before(c.issued) || !now.Before(c.expires) {
		c.issued = now
		c.bearer, c.expires, c.outcome = c.issue(ctx)
		if c.bearer == "" {
			c.expires = time.Now().Add(failureKeptFor)
		}
	}
	return c.bearer, c.outcome
}

// giveUp makes the next get renew a token that was refused, unless that has
// happened already. It keeps the token, and reports false, if may returns false.
func (c *credential) giveUp(refused string, may func() bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if refused != c.bearer {
		return true
	}
	if !may() {
		return false
	}
	c.bearer, c.expires = "", time.Time{}
	return true
}
