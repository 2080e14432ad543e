package mail

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"
)

const (
	codeLength   = 6
	codeLifetime = 10 * time.Minute
	maxGuesses   = 5
	maxCodes     = 4096
	maxPerUser   = 16
)

// A Claim is a user's word that an address is theirs.
type Claim struct{ User, Address string }

// Codes are the secrets that prove claims. The zero value is ready for use.
type Codes struct {
	mu      sync.Mutex
	pending map[Claim]*code
}

type code struct {
	text    string
	expires time.Time
	guesses int
}

// Issue replaces a claim's code, and returns the letter that holds the new one.
// It fails if too many claims are open, in all or of its user.
func (c *Codes) Issue(claim Claim, now time.Time) (_ Letter, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil {
		c.pending = make(map[Claim]*code)
	}
	maps.DeleteFunc(c.pending, func(open Claim, k *code) bool { return open == claim || now.After(k.expires) })
	own := 0
	for open := range c.pending {
		if open.User == claim.User {
			own++
		}
	}
	if len(c.pending) >= maxCodes || own >= maxPerUser {
		return Letter{}, false
	}
	text := rand.Text()[:codeLength]
	c.pending[claim] = &code{text: text, expires: now.Add(codeLifetime)}
	return Letter{
		To: claim.Address, SenderName: "tacet", Subject: "Confirm your address",
		Body: fmt.Sprintf("Your code is: %s\n\nEnter it within %.0f minutes to get notifications at this address.\n"+
			"If you did not ask for it, there is nothing to do.", text, codeLifetime.Minutes()),
	}, true
}

// Redeem reports whether guess is the claim's code. A code works once, and not
// after a few wrong guesses.
func (c *Codes) Redeem(claim Claim, guess string, now time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	k := c.pending[claim]
	if k == nil || now.After(k.expires) {
		return false
	}
	right := subtle.ConstantTimeCompare([]byte(strings.ToUpper(guess)), []byte(k.text)) == 1
	k.guesses++
	if right || k.guesses == maxGuesses {
		delete(c.pending, claim)
	}
	return right
}
