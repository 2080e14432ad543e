package acl

import (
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

	"github.com/tacet-push/tacet/internal/bucket"
)

const (
	maxWrongRemembered = 1 << 16
	maxCheckWait       = 30 * time.Second
	maxAwaitingCheck   = 4096 // in each queue; more than get a turn within that wait

	// decoyHash costs as much to check as a real one, and matches no password.
	decoyHash PasswordHash = "$2a$10$....................................................."
)

var failedLogins = bucket.Rate{Burst: 30, Replenish: time.Minute}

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
	slots, suspects *turnstile
	lastCheck       atomic.Int64 // how long bcrypt took
}

// A fingerprint is a keyed hash of an attempt. The key never leaves memory.
type fingerprint [sha256.Size]byte

type attempt struct {
	name, password string
	hash           PasswordHash // empty if there is no such account
	from           Network
}

func newPasswords() *passwords {
	p := &passwords{
		right:     make(map[string]fingerprint),
		wrong:     make(map[fingerprint]struct{}),
		byAccount: newBuckets(LimitLogins, failedLogins),
		byNetwork: newBuckets(LimitLogins, failedLogins),
		slots:     newTurnstile(runtime.GOMAXPROCS(0)),
		suspects:  newTurnstile(1),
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

// recall answers without bcrypt where it can. A stale password is no new guess.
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
	err = p.byAccount.check(a.from.of(a.name))
	return right || err != nil, err
}

// guess pays for a wrong password in advance, so that guesses sent all at once
// count too, and gets the payment back if the password was right or not checked.
func (p *passwords) guess(a attempt, id fingerprint) error {
	account := a.from.of(a.name)
	firstTry := p.byAccount.Full(account)
	if err := p.byAccount.take(account, 1); err != nil {
		return err
	}
	// A network that has used up its guesses may still try a real account that it
	// has not failed on, because honest phones can share an address with a guesser.
	if err := p.byNetwork.check(bucket.Key(a.from)); err != nil && (!firstTry || a.hash == "") {
		if firstTry {
			time.Sleep(time.Duration(p.lastCheck.Load())) // as long as a real account takes
		}
		return err
	}
	err := p.compare(a, id)
	if err == nil || errors.Is(err, errBusy) {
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
	hash := a.hash
	if hash == "" {
		hash = decoyHash
	}
	start := time.Now()
	right := hash.matches(a.password)
	p.lastCheck.Store(int64(time.Since(start)))

	p.mu.Lock()
	defer p.mu.Unlock()
	if right {
		p.right[a.name] = id
		return nil
	}
	makeRoom(p.wrong, maxWrongRemembered)
	p.wrong[id] = struct{}{}
	if err := p.byNetwork.take(bucket.Key(a.from), 1); err != nil {
		return err
	}
	return ErrLogin
}

func (p *passwords) takeTurn(from Network) (release func(), err error) {
	timeout := time.NewTimer(maxCheckWait)
	defer timeout.Stop()
	if !p.slots.enter(timeout.C) {
		return nil, errBusy
	}
	// Asked only now, since the network's earlier guesses may just have failed.
	if p.byNetwork.Full(bucket.Key(from)) {
		return p.slots.leave, nil
	}
	p.slots.leave()
	if !p.suspects.enter(timeout.C) {
		return nil, errBusy
	}
	if !p.slots.enter(timeout.C) {
		p.suspects.leave()
		return nil, errBusy
	}
	return func() { p.slots.leave(); p.suspects.leave() }, nil
}

// A turnstile lets a few in at a time, and bounds the queue of the others.
type turnstile struct {
	inside  chan struct{}
	waiting atomic.Int64
}

func newTurnstile(room int) *turnstile { return &turnstile{inside: make(chan struct{}, room)} }

func (t *turnstile) enter(timeout <-chan time.Time) bool {
	defer t.waiting.Add(-1)
	if t.waiting.Add(1) > maxAwaitingCheck {
		return false
	}
	select {
	case t.inside <- struct{}{}:
		return true
	case <-timeout:
		return false
	}
}

func (t *turnstile) leave() { <-t.inside }

var errBusy = &LimitError{Limit: LimitLogins, RetryAfter: maxCheckWait}

func (p *passwords) forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.right, name)
}
