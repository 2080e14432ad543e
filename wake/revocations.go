package wake

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/records"
)

const (
	maxRevocations = 1_000_000
	reserved       = 250_000 // more, for devices that a provider has accepted
	maxUnstored    = 4096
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
	records.Mirror[revocation]
}

func newRevocations(table records.Table) *revocations {
	s := &revocations{table: table, limit: maxRevocations, dead: make(chan revocation, maxUnstored)}
	s.Decode = func(c records.Change) (revocation, bool) {
		return revocation{c.Key, int64(binary.BigEndian.Uint64(c.Value)), c.Value[8] == 1}, true
	}
	return s
}

func (s *revocations) of(c komms.Claims) revocation {
	return revocation{key: s.table.Key(string(c.ID[:])), expires: c.Expires.Unix()}
}

func (s *revocations) has(r revocation) bool { return s.Get(r.key) != revocation{} }

// withdraw returns once a revocation is durable. It writes even if the token was
// found dead, or its speed would tell the holder what the provider said. Only
// a full table asks mayUseReserve.
func (s *revocations) withdraw(r revocation, mayUseReserve func() bool) error {
	if s.Get(r.key).withdrawn {
		return nil
	}
	r.withdrawn = true
	limit := s.limit
	if s.Len() >= int64(limit) && mayUseReserve() {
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

// storeRetired stores some retirements, and all that wait. Only one goroutine may call it.
func (s *revocations) storeRetired(dead ...revocation) error {
	for range len(s.dead) {
		dead = append(dead, <-s.dead)
	}
	return s.save(s.limit, slices.DeleteFunc(dead, s.has)...)
}

func (s *revocations) save(limit int, all ...revocation) error {
	switch {
	case len(all) == 0:
		return nil
	case s.Len() >= int64(limit):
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
	for _, r := range s.Where(func(r revocation) bool { return r.expires <= now }) {
		expired = append(expired, records.Change{Key: r.key})
	}
	for some := range slices.Chunk(expired, maxErased) {
		if err := s.table.Save(some...); err != nil {
			return err
		}
	}
	return nil
}
