package certificate

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/caddyserver/certmagic"

	"github.com/tacet-push/tacet/internal/records"
)

// A record is stored as JSON. It is one of three things.
type record struct {
	// A certificate and its key, in PEM form. They are one record, so that no crash parts them.
	Chain []byte `json:"chain,omitempty"`
	Key   []byte `json:"key,omitempty"`

	// One of certmagic's files: the account, its key, or a challenge under way.
	File []byte `json:"file,omitempty"`

	// The lease of the node that is ordering.
	Holder string    `json:"holder,omitempty"`
	Until  time.Time `json:"until,omitzero"`

	id   records.Key
	pair *tls.Certificate
}

const leaseName = "lease"

// A store keeps the records in a table that all nodes share. It is certmagic's Storage.
type store struct {
	table     records.Table
	mirror    records.Mirror[record]
	directory string // a certificate from another authority, such as one for tests, does not count
}

func openStore(table records.Table, directory string) (*store, error) {
	s := &store{table: table, directory: directory}
	s.mirror.Decode = decode
	return s, table.Follow(s.mirror.Apply)
}

// decode leaves out a damaged record, which the next order then replaces.
func decode(c records.Change) (record, bool) {
	r := record{id: c.Key}
	err := json.Unmarshal(c.Value, &r)
	if err == nil && r.Chain != nil {
		r.pair, err = parsePair(r.Chain, r.Key)
	}
	return r, err == nil
}

func (s *store) get(name string) record { return s.mirror.Get(s.table.Key(name)) }

func (s *store) set(name string, r record) records.Change {
	value, _ := json.Marshal(r) // bytes, text and a time of this age cannot fail
	return records.Change{Key: s.table.Key(name), Value: value}
}

func (s *store) pairName(host string) string { return "certificate " + s.directory + " " + host }

func (s *store) pair(host string) *tls.Certificate { return s.get(s.pairName(host)).pair }

// savePair also removes the certificates of names or authorities that were given up long ago.
func (s *store) savePair(host string, chain, key []byte) error {
	pair, err := parsePair(chain, key)
	if err == nil {
		err = pair.Leaf.VerifyHostname(host)
	}
	if err != nil {
		return fmt.Errorf("the authority's certificate cannot be used: %w", err)
	}
	changes, longAgo := []records.Change{s.set(s.pairName(host), record{Chain: chain, Key: key})}, pair.Leaf.NotBefore.AddDate(0, -1, 0)
	for _, r := range s.mirror.All() {
		if r.pair != nil && r.pair.Leaf.NotAfter.Before(longAgo) && r.id != changes[0].Key {
			changes = append(changes, records.Change{Key: r.id})
		}
	}
	return s.table.Save(changes...)
}

func (s *store) leased() bool { return time.Now().Before(s.get(leaseName).Until) }

// lease makes this node the only one that orders, for a time. It returns nil if another is.
func (s *store) lease(limit time.Duration) (release func(), _ error) {
	holder := rand.Text()
	mine := func() bool { return s.get(leaseName).Holder == holder }
	saveIf := func(condition func() bool, c records.Change) error {
		if err := s.table.Refresh(); err != nil {
			return err
		}
		return s.table.Revise(func() []records.Change {
			if !condition() {
				return nil
			}
			return []records.Change{c}
		})
	}
	err := saveIf(func() bool { return !s.leased() }, s.set(leaseName, record{Holder: holder, Until: time.Now().Add(limit)}))
	if err != nil || !mine() {
		return nil, err
	}
	// If this fails, the lease runs out.
	return func() { _ = saveIf(mine, records.Change{Key: s.table.Key(leaseName)}) }, nil
}

func (s *store) Store(_ context.Context, path string, value []byte) error {
	return s.table.Save(s.set("file "+path, record{File: value}))
}

func (s *store) Load(_ context.Context, path string) ([]byte, error) {
	// The authority may bring its challenge here before the news of it has come from the ordering node.
	if s.leased() {
		if err := s.table.Refresh(); err != nil {
			return nil, err
		}
	}
	if file := s.get("file " + path).File; file != nil {
		return file, nil
	}
	return nil, fs.ErrNotExist
}

func (s *store) Delete(_ context.Context, path string) error {
	return s.table.Save(records.Change{Key: s.table.Key("file " + path)})
}

func (s *store) Exists(_ context.Context, path string) bool { return s.get("file "+path).File != nil }

// Lock and Unlock have nothing to do, since certmagic orders only under the lease.
func (*store) Lock(context.Context, string) error   { return nil }
func (*store) Unlock(context.Context, string) error { return nil }

// List and Stat cannot be offered, since a table keeps no names. An order needs neither.
func (*store) List(context.Context, string, bool) ([]string, error) {
	return nil, errors.ErrUnsupported
}

func (*store) Stat(context.Context, string) (certmagic.KeyInfo, error) {
	return certmagic.KeyInfo{}, errors.ErrUnsupported
}
