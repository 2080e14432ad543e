package sqlite

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// Users implements acl.Store.
func (s *Accounts) Users() (users []*acl.User, err error) {
	tiers, err := s.Tiers()
	if err != nil {
		return nil, err
	}
	tokens, err := s.tokens()
	if err != nil {
		return nil, err
	}
	err = EachRow(s.db.Readers, `SELECT name, sealed FROM users`, func(row *sql.Rows) error {
		var name string
		var sealed []byte
		if err := row.Scan(&name, &sealed); err != nil {
			return err
		}
		var record seal.UserRecord
		user := acl.UnreadableUser(name)
		if s.open(seal.KindUser, sealed, userContext(name), &record) {
			user = record.User(name, tiers)
			user.Tokens = append(user.Tokens, tokens[name]...)
		}
		users = append(users, user)
		return nil
	})
	return users, explain(s.db.path, err)
}

// tokens returns each user's, oldest first.
func (s *Accounts) tokens() (map[string][]acl.TokenRecord, error) {
	tokens := make(map[string][]acl.TokenRecord)
	err := EachRow(s.db.Readers, `SELECT user, key, sealed FROM tokens ORDER BY rowid`, func(row *sql.Rows) error {
		var name string
		var key, sealed []byte
		var record seal.TokenRecord
		err := row.Scan(&name, &key, &sealed)
		if err == nil && s.open(seal.KindToken, sealed, tokenContext(name, key), &record) {
			tokens[name] = append(tokens[name], acl.TokenRecord(record))
		}
		return err
	})
	return tokens, explain(s.db.path, err)
}

// open reports a record that it cannot read.
func (s *Accounts) open(kind seal.Kind, sealed, context []byte, into any) (ok bool) {
	plain, err := s.key.Records.Open(sealed, context)
	if err != nil || json.Unmarshal(plain, into) != nil {
		seal.ReportUnreadable(s.log, kind)
		return false
	}
	return true
}

// userContext and tokenContext tie a sealed record to its row, so that rows cannot be swapped.
func userContext(name string) []byte              { return []byte("user " + name) }
func tokenContext(name string, key []byte) []byte { return append([]byte("token "+name+" "), key...) }

// SaveUsers implements acl.Store.
func (s *Accounts) SaveUsers(changed []*acl.User, removed []string) error {
	return s.change(true, func(tx *sql.Tx) error {
		for _, user := range changed {
			if _, err := tx.Exec(`DELETE FROM tokens WHERE user = ?`, user.Name); err != nil {
				return err
			}
			if err := s.saveUser(tx, acl.CompareUsers(nil, user)); err != nil {
				return err
			}
		}
		for _, name := range removed {
			if err := removeUser(tx, name); err != nil {
				return err
			}
		}
		return nil
	})
}

// SaveUsersWith implements audit.Store.
func (s *Accounts) SaveUsersWith(changes []acl.UserChange, entries ...records.Change) error {
	return s.change(slices.ContainsFunc(changes, erases), func(tx *sql.Tx) error {
		for _, c := range changes {
			if err := s.saveUser(tx, c); err != nil {
				return err
			}
		}
		return writeRecords(tx, s.key, seal.KindAudit, entries)
	})
}

func removeUser(tx *sql.Tx, name string) error {
	_, err := tx.Exec(`DELETE FROM users WHERE name = ?`, name)
	return err
}

func (s *Accounts) saveUser(tx *sql.Tx, c acl.UserChange) error {
	name := c.Name()
	if c.New == nil {
		return removeUser(tx, name)
	}
	if c.Old != nil && len(c.Old.Tokens) > 0 {
		var hasRows bool
		if err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM tokens WHERE user = ?)`, name).Scan(&hasRows); err != nil {
			return err
		}
		if !hasRows { // its tokens are still in its own record, and move out now
			c = acl.CompareUsers(nil, c.New)
		}
	}
	if !c.OnlyTokens {
		plain, err := seal.MarshalUser(c.New, seal.UserRecordOf(c.New))
		if err != nil {
			return err
		}
		sealed := s.key.Records.Seal(plain, userContext(name))
		if _, err := tx.Exec(`INSERT INTO users VALUES (?, ?) ON CONFLICT DO UPDATE SET sealed = excluded.sealed`, name, sealed); err != nil {
			return err
		}
	}
	for _, token := range c.Tokens {
		if err := s.saveToken(tx, name, token); err != nil {
			return err
		}
	}
	return nil
}

func (s *Accounts) saveToken(tx *sql.Tx, name string, c acl.TokenChange) error {
	key := s.key.Token(name, c.Hash())
	if c.New == nil {
		_, err := tx.Exec(`DELETE FROM tokens WHERE user = ? AND key = ?`, name, key[:])
		return err
	}
	plain, err := json.Marshal(seal.TokenRecord(*c.New))
	if err != nil {
		return err
	}
	sealed := s.key.Records.Seal(plain, tokenContext(name, key[:]))
	_, err = tx.Exec(`INSERT INTO tokens VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET sealed = excluded.sealed`, name, key[:], sealed)
	return err
}

// erases reports whether a change takes away something that must then leave the log too. It
// lists what is harmless, so that a field which is added to users counts as a secret.
func erases(c acl.UserChange) bool {
	erasesToken := func(t acl.TokenChange) bool {
		return t.Old != nil && (t.New == nil || t.Old.Label != t.New.Label || !reflect.DeepEqual(t.Old.Scope, t.New.Scope))
	}
	switch {
	case c.Old == nil:
		return false
	case c.New == nil || slices.ContainsFunc(c.Tokens, erasesToken):
		return true
	case c.OnlyTokens:
		return false
	}
	old, now := *c.Old, c.New
	old.Tokens, old.Role, old.Tier, old.Declared = now.Tokens, now.Role, now.Tier, now.Declared
	old.Settings.Language, old.Settings.Notification = now.Settings.Language, now.Settings.Notification
	overlookAdded(&old.Rules, now.Rules, func(r acl.Rule) topic.Pattern { return r.Pattern })
	overlookAdded(&old.Reservations, now.Reservations, func(r acl.Reservation) topic.Name { return r.Topic })
	overlookAdded(&old.Emails, now.Emails, func(address string) string { return address })
	overlookAdded(&old.Settings.Subscriptions, now.Settings.Subscriptions, func(s acl.Subscription) [3]string {
		return [3]string{s.BaseURL, string(s.Topic), *cmp.Or(s.DisplayName, new(string))}
	})
	return !reflect.DeepEqual(&old, now)
}

// overlookAdded sets old to now, if that still has the secret part of each of its items.
func overlookAdded[T any, K comparable](old *[]T, now []T, secret func(T) K) {
	kept := make(map[K]bool, len(now))
	for _, item := range now {
		kept[secret(item)] = true
	}
	if !slices.ContainsFunc(*old, func(item T) bool { return !kept[secret(item)] }) {
		*old = now
	}
}
