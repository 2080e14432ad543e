package wake

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/records"
)

const (
	maxRevocations = 1_000_000
	reserved       = 250_000 // more, for devices that a provider has accepted
	maxUnburied    = 4096
	maxErased      = 4096 // in one transaction
	sweepInterval  = 10 * time.Minute
)

var errRevocationsFull = errors.New("a million capabilities are revoked and not yet expired; lower wake-registration-limit-burst, and check wake-exempt-hosts")

// A revocation is all that is ever stored about a capability.
type revocation struct {
	key       records.Key
	expires   int64 // Unix seconds
	withdrawn bool  // by a holder, and not only for a dead token
}

func (r revocation) change() records.Change {
	value := append(binary.BigEndian.AppendUint64(nil, uint64(r.expires)), 0)
	if r.withdrawn {
		value[8] = 1
	}
	return records.Change{Key: r.key, Value: value}
}

// revocations mirror a table.
type revocations struct {
	table records.Table
	limit int
	dead  chan revocation // on their way to the table

	mu    sync.RWMutex
	byKey map[records.Key]revocation
}

func newRevocations(table records.Table) *revocations {
	return &revocations{table: table, limit: maxRevocations, dead: make(chan revocation, maxUnburied), byKey: make(map[records.Key]revocation)}
}

func (s *revocations) apply(c records.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.Value == nil {
		delete(s.byKey, c.Key)
	} else {
		s.byKey[c.Key] = revocation{c.Key, int64(binary.BigEndian.Uint64(c.Value)), c.Value[8] == 1}
	}
}

func (s *revocations) of(c komms.Claims) revocation {
	return revocation{key: s.table.Key(string(c.ID[:])), expires: c.Expires.Unix()}
}

func (s *revocations) find(r revocation) (stored revocation, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	stored, ok = s.byKey[r.key]
	return stored, ok
}

func (s *revocations) has(r revocation) bool {
	_, ok := s.find(r)
	return ok
}

func (s *revocations) len() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return int64(len(s.byKey))
}

// withdraw returns once a revocation is durable. It writes even if the token was
// found dead, or its speed would tell the holder what the provider said. Only
// a full table asks mayUseReserve.
func (s *revocations) withdraw(r revocation, mayUseReserve func() bool) error {
	if stored, _ := s.find(r); stored.withdrawn {
		return nil
	}
	r.withdrawn = true
	limit := s.limit
	if s.len() >= int64(limit) && mayUseReserve() {
		limit += reserved
	}
	return s.save(limit, r)
}

// retire never waits. With no room, the capability's next trigger retires it again.
func (s *revocations) retire(r revocation) {
	select {
	case s.dead <- r:
	default:
	}
}

// bury stores some retirements, and all that wait. Only one goroutine may call it.
func (s *revocations) bury(dead ...revocation) error {
	for range len(s.dead) {
		dead = append(dead, <-s.dead)
	}
	return s.save(s.limit, slices.DeleteFunc(dead, s.has)...)
}

func (s *revocations) save(limit int, all ...revocation) error {
	switch {
	case len(all) == 0:
		return nil
	case s.len() >= int64(limit):
		return errRevocationsFull
	}
	var changes []records.Change
	for _, r := range all {
		changes = append(changes, r.change())
	}
	return s.table.Save(changes...)
}

// sweep erases the revocations of capabilities that have expired.
func (s *revocations) sweep() error {
	var expired []records.Change
	now := time.Now().Unix()
	s.mu.RLock()
	for key, r := range s.byKey {
		if r.expires <= now {
			expired = append(expired, records.Change{Key: key})
		}
	}
	s.mu.RUnlock()
	for some := range slices.Chunk(expired, maxErased) {
		if err := s.table.Save(some...); err != nil {
			return err
		}
	}
	return nil
}
