package acl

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

	"golang.org/x/sync/singleflight"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/limit/turns"
)

const (
	maxWrongRemembered = 1 << 16
	maxCheckWait       = 30 * time.Second
	maxAwaitingCheck   = 4096 // in each queue; more than get a turn within that wait

	// decoyHash costs as much to check as a real one, and matches no password.
	decoyHash PasswordHash = "$2a$10$....................................................."
)

// ErrBusy means that a password was not checked or hashed, because too many others were waiting.
var ErrBusy = errors.New("too many passwords are waiting to be checked; try again")

// errSuspectsBusy takes its place for a network with failures on record, which may be the cause.
var errSuspectsBusy = &LimitError{Limit: LimitLogins, RetryAfter: maxCheckWait}

var failedLogins = ratelimit.Rate{Burst: 30, Replenish: time.Minute}

// passwords runs bcrypt once for each distinct password, however many phones
// send it, and keeps guessers from using up the processor.
type passwords struct {
	key    [32]byte
	checks singleflight.Group

	mu    sync.Mutex
	right map[string]fingerprint // by user name
	wrong map[fingerprint]struct{}

	byAccount buckets // wrong passwords for one name from one network
	byNetwork buckets // wrong passwords from one network

	// Every check takes a slot. One from a network with failures on record
	// first queues for the single suspects' pass, and so delays nobody else.
	slots, suspects *turns.Queue[Network]
	lastCheck       atomic.Int64 // how long bcrypt took
}

// A fingerprint is a keyed hash of an attempt. The key never leaves memory.
type fingerprint [sha256.Size]byte

type attempt struct {
	name, password string
	account        string       // whose budget of guesses it spends
	hash           PasswordHash // empty if there is no such account
	from           Network
}

func newPasswords() *passwords {
	p := &passwords{
		right:     make(map[string]fingerprint),
		wrong:     make(map[fingerprint]struct{}),
		byAccount: newBuckets(LimitLogins, failedLogins),
		byNetwork: newBuckets(LimitLogins, failedLogins),
		slots:     turns.NewQueue[Network](runtime.GOMAXPROCS(0), maxAwaitingCheck),
		suspects:  turns.NewQueue[Network](1, maxAwaitingCheck),
	}
	rand.Read(p.key[:])
	return p
}

func (p *passwords) check(a attempt) error {
	mac := hmac.New(sha256.New, p.key[:])
	fmt.Fprintf(mac, "%q%q%s", a.name, a.hash, a.password)
	id := fingerprint(mac.Sum(nil))
	if known, err := p.recall(a, id); known {
		return err
	}
	_, err, _ := p.checks.Do(string(id[:]), func() (any, error) {
		if known, err := p.recall(a, id); known {
			return nil, err
		}
		return nil, p.guess(a, id)
	})
	return err
}

// recall answers without bcrypt where it can. Repeating a wrong password costs no guess.
// The right one is refused once its account's budget at that network is spent,
// or guesses could be told apart at full speed.
func (p *passwords) recall(a attempt, id fingerprint) (known bool, err error) {
	p.mu.Lock()
	_, wrong := p.wrong[id]
	right := p.right[a.name] == id
	p.mu.Unlock()
	if wrong {
		return true, ErrLogin
	}
	err = p.byAccount.check(a.from.of(a.account))
	return right || err != nil, err
}

// guess pays for a wrong password in advance, so that guesses sent all at once
// count too, and gets the payment back if the password was right or not checked.
func (p *passwords) guess(a attempt, id fingerprint) error {
	account := a.from.of(a.account)
	firstTry := p.byAccount.Full(account)
	if err := p.byAccount.take(account, 1); err != nil {
		return err
	}
	// A network that has used up its guesses may still try a real account that it
	// has not failed on, because honest phones can share an address with a guesser.
	if err := p.byNetwork.check(ratelimit.Key(a.from)); err != nil && (!firstTry || a.hash == "") {
		if firstTry {
			time.Sleep(time.Duration(p.lastCheck.Load())) // as long as a real account takes
		}
		return err
	}
	err := p.compare(a, id)
	if err == nil || errors.Is(err, ErrBusy) || errors.Is(err, errSuspectsBusy) {
		p.byAccount.Refund(account)
	}
	return err
}

func (p *passwords) compare(a attempt, id fingerprint) error {
	release, err := p.takeTurn(a.from)
	if err != nil {
		return err
	}
	defer release()
	start := time.Now()
	right := cmp.Or(a.hash, decoyHash).matches(a.password)
	p.lastCheck.Store(int64(time.Since(start)))

	p.mu.Lock()
	defer p.mu.Unlock()
	if right {
		p.right[a.name] = id
		return nil
	}
	makeRoom(p.wrong, maxWrongRemembered)
	p.wrong[id] = struct{}{}
	if err := p.byNetwork.take(ratelimit.Key(a.from), 1); err != nil {
		return err
	}
	return ErrLogin
}

func (p *passwords) takeTurn(from Network) (release func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), maxCheckWait)
	defer cancel()
	leaveSlot, ok := p.slots.Enter(ctx, from)
	// Asked only now, since the network's earlier guesses may just have failed.
	suspect := !p.byNetwork.Full(ratelimit.Key(from))
	switch {
	case !suspect && ok:
		return leaveSlot, nil
	case !suspect:
		return nil, ErrBusy
	case !ok:
		return nil, errSuspectsBusy
	}
	leaveSlot()
	returnPass, ok := p.suspects.Enter(ctx, from)
	if !ok {
		return nil, errSuspectsBusy
	}
	leaveSlot, ok = p.slots.Enter(ctx, from)
	if !ok {
		returnPass()
		return nil, errSuspectsBusy
	}
	return func() { leaveSlot(); returnPass() }, nil
}

func (p *passwords) forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.right, name)
}
