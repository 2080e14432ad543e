// Package password hashes and checks passwords with bcrypt, and limits wrong guesses.
package password

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/singleflight"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/limit/turns"
)

const (
	maxWrongRemembered = 1 << 16
	maxCheckWait       = 30 * time.Second
	maxAwaitingCheck   = 4096 // in each queue; more than get a turn within that wait

	// decoyHash costs as much to check as a real one, and matches no password.
	decoyHash = "$2a$10$....................................................."
)

// Why a password was not accepted. Package acl exports the first two, and explains them.
var (
	ErrWrong = errors.New("wrong user name, password or token")
	ErrBusy  = errors.New("too many passwords are waiting to be checked; try again")
)

// A TooManyError means that wrong passwords have used up a budget.
type TooManyError struct{ RetryAfter time.Duration }

func (*TooManyError) Error() string { return "too many failed logins" }

// errSuspectsBusy takes the place of ErrBusy for a network with failures on record, which may be the cause.
var errSuspectsBusy = &TooManyError{maxCheckWait}

func refusal(wait time.Duration) error {
	if wait == 0 {
		return nil
	}
	return &TooManyError{wait}
}

var failedLogins = ratelimit.Rate{Burst: 30, Replenish: time.Minute}

// A Checker runs bcrypt once for each distinct password, however many phones
// send it, and keeps guessers from using up the processor.
type Checker struct {
	key    [32]byte
	checks singleflight.Group

	mu    sync.Mutex
	right map[string]fingerprint // by user name
	wrong map[fingerprint]struct{}

	byAccount *ratelimit.Table // wrong passwords for one name from one network
	byNetwork *ratelimit.Table // wrong passwords from one network

	// Every check takes a slot. One from a network with failures on record
	// first queues for the single suspects' pass, and so delays nobody else.
	slots, suspects *turns.Queue[ratelimit.Key]
	lastCheck       atomic.Int64 // how long bcrypt took
}

// A fingerprint is a keyed hash of an attempt. The key never leaves memory.
type fingerprint [sha256.Size]byte

// An Attempt is one password, tried for one name.
type Attempt struct {
	Name, Password string
	Hash           string        // empty if there is no such account
	Network        ratelimit.Key // from which it comes
	Account        ratelimit.Key // at that network: whose budget of guesses it spends
}

// NewChecker returns a checker that remembers nothing yet.
func NewChecker() *Checker {
	c := &Checker{
		right:     make(map[string]fingerprint),
		wrong:     make(map[fingerprint]struct{}),
		byAccount: ratelimit.NewTable(failedLogins),
		byNetwork: ratelimit.NewTable(failedLogins),
		slots:     turns.NewQueue[ratelimit.Key](runtime.GOMAXPROCS(0), maxAwaitingCheck),
		suspects:  turns.NewQueue[ratelimit.Key](1, maxAwaitingCheck),
	}
	rand.Read(c.key[:])
	return c
}

// Check returns nil for the right password.
func (c *Checker) Check(a Attempt) error {
	mac := hmac.New(sha256.New, c.key[:])
	fmt.Fprintf(mac, "%q%q%s", a.Name, a.Hash, a.Password)
	id := fingerprint(mac.Sum(nil))
	if known, err := c.recall(a, id); known {
		return err
	}
	_, err, _ := c.checks.Do(string(id[:]), func() (any, error) {
		if known, err := c.recall(a, id); known {
			return nil, err
		}
		return nil, c.guess(a, id)
	})
	return err
}

// recall answers without bcrypt where it can. Repeating a wrong password costs no guess.
// The right one is refused once its account's budget at that network is spent,
// or guesses could be told apart at full speed.
func (c *Checker) recall(a Attempt, id fingerprint) (known bool, err error) {
	c.mu.Lock()
	_, wrong := c.wrong[id]
	right := c.right[a.Name] == id
	c.mu.Unlock()
	if wrong {
		return true, ErrWrong
	}
	err = refusal(c.byAccount.Wait(a.Account))
	return right || err != nil, err
}

// guess pays for a wrong password in advance, so that guesses sent all at once
// count too, and gets the payment back if the password was right or not checked.
func (c *Checker) guess(a Attempt, id fingerprint) error {
	firstTry := c.byAccount.Full(a.Account)
	if err := refusal(c.byAccount.Take(a.Account, 1)); err != nil {
		return err
	}
	// A network that has used up its guesses may still try a real account that it
	// has not failed on, because honest phones can share an address with a guesser.
	if err := refusal(c.byNetwork.Wait(a.Network)); err != nil && (!firstTry || a.Hash == "") {
		if firstTry {
			time.Sleep(time.Duration(c.lastCheck.Load())) // as long as a real account takes
		}
		return err
	}
	err := c.compare(a, id)
	if err == nil || errors.Is(err, ErrBusy) || errors.Is(err, errSuspectsBusy) {
		c.byAccount.Refund(a.Account)
	}
	return err
}

func (c *Checker) compare(a Attempt, id fingerprint) error {
	release, err := c.TakeTurn(a.Network)
	if err != nil {
		return err
	}
	defer release()
	start := time.Now()
	right := bcrypt.CompareHashAndPassword([]byte(cmp.Or(a.Hash, decoyHash)), []byte(a.Password)) == nil
	c.lastCheck.Store(int64(time.Since(start)))

	c.mu.Lock()
	defer c.mu.Unlock()
	if right {
		c.right[a.Name] = id
		return nil
	}
	ratelimit.MakeRoom(c.wrong, maxWrongRemembered)
	c.wrong[id] = struct{}{}
	if err := refusal(c.byNetwork.Take(a.Network, 1)); err != nil {
		return err
	}
	return ErrWrong
}

// TakeTurn waits until a network may run bcrypt once.
func (c *Checker) TakeTurn(from ratelimit.Key) (release func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), maxCheckWait)
	defer cancel()
	leaveSlot, ok := c.slots.Enter(ctx, from)
	// Asked only now, since the network's earlier guesses may just have failed.
	suspect := !c.byNetwork.Full(from)
	switch {
	case !suspect && ok:
		return leaveSlot, nil
	case !suspect:
		return nil, ErrBusy
	case !ok:
		return nil, errSuspectsBusy
	}
	leaveSlot()
	returnPass, ok := c.suspects.Enter(ctx, from)
	if !ok {
		return nil, errSuspectsBusy
	}
	leaveSlot, ok = c.slots.Enter(ctx, from)
	if !ok {
		returnPass()
		return nil, errSuspectsBusy
	}
	return func() { leaveSlot(); returnPass() }, nil
}

// Forget drops what is remembered of a name's right password.
func (c *Checker) Forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.right, name)
}
