package postgres

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// namelessPrefix and its key name an unreadable record whose own name is not known.
const namelessPrefix = "unreadable:"

// named is a record with the name that its key hides.
type named[T any] struct {
	Name   string `json:"name"`
	Record T      `json:"record"`

	unreadable bool // then the rest is as it was last read, if ever
}

// SharedAccounts is the store of the acl package on PostgreSQL. It answers from
// what it had read by the last call of News. Calls must not overlap, Tag and Once aside.
type SharedAccounts struct {
	db        *Postgres
	follower  *follower
	users     map[records.Key]named[seal.UserRecord]
	tiers     map[records.Key]named[seal.TierRecord]
	tokens    map[records.Key]*storedToken
	lastPlace int64 // of any token

	// What has not been handed over yet.
	news      acl.News
	newUsers  map[string]records.Key
	newTokens map[records.Key]*storedToken

	// The names that other records use, by which an unreadable record may be known.
	mentioned map[string]bool
}

// Accounts reads the accounts.
func (p *Postgres) Accounts() (*SharedAccounts, error) {
	s := &SharedAccounts{db: p, users: make(map[records.Key]named[seal.UserRecord]), tiers: make(map[records.Key]named[seal.TierRecord])}
	s.tokens = make(map[records.Key]*storedToken)
	s.forgetNews()
	s.mentioned = map[string]bool{acl.Everyone: true}
	s.follower = p.follower(p.key, s.apply, seal.KindUser, seal.KindToken, seal.KindTier, seal.KindOwner)
	return s, s.follower.refresh(anyRevision)
}

func (s *SharedAccounts) apply(kind seal.Kind, c records.Change) {
	switch kind {
	case seal.KindUser:
		s.applyUser(c)
	case seal.KindToken:
		s.applyToken(c)
	case seal.KindTier:
		s.news.Accounts = true
		applyNamed(s, kind, s.tiers, c)
	default:
		var owner named[topic.Day]
		if c.Value != nil && !s.decode(kind, c, &owner) {
			owner.Name, owner.Record = seal.UnreadableOwner, topic.DayOf(time.Now())
		}
		s.mentioned[owner.Name] = true
		s.news.Owners[topic.Tag(c.Key)] = acl.Ownership{User: owner.Name, LastRead: owner.Record}
	}
}

func (s *SharedAccounts) applyUser(c records.Change) {
	old := s.users[c.Key]
	if c.Value == nil && old.Name != acl.Everyone {
		delete(s.mentioned, old.Name)
	}
	s.dropInlineTokens(old)
	applyNamed(s, seal.KindUser, s.users, c)
	now := s.users[c.Key]
	s.mentioned[now.Record.Tier] = true
	s.newUsers[cmp.Or(now.Name, old.Name)] = c.Key
	if old.unreadable || now.unreadable || len(now.Record.Tokens) > 0 { // rare, so Users may work it out
		s.news.Accounts = true
	}
}

func applyNamed[T any](s *SharedAccounts, kind seal.Kind, all map[records.Key]named[T], c records.Change) {
	if c.Value == nil {
		delete(all, c.Key)
		return
	}
	var record named[T]
	if !s.decode(kind, c, &record) {
		record = all[c.Key]
		record.unreadable = true
	}
	all[c.Key] = record
}

func (s *SharedAccounts) decode(kind seal.Kind, c records.Change, into any) (ok bool) {
	if string(c.Value) == records.Unreadable {
		return false // the follower has reported it
	}
	err := json.Unmarshal(c.Value, into)
	if err != nil {
		seal.ReportUnreadable(s.db.log, kind)
	}
	return err == nil
}

// nameOf returns the name of an unreadable record, as far as it can be told.
func (s *SharedAccounts) nameOf(kind seal.Kind, key records.Key, lastRead string) string {
	if lastRead != "" {
		return lastRead
	}
	for name := range s.mentioned {
		if s.db.key.Record(kind, name) == key {
			return name
		}
	}
	return namelessPrefix + hex.EncodeToString(key[:])
}

// News implements acl.SharedStore.
func (s *SharedAccounts) News() (acl.News, error) {
	if err := s.follower.refresh(anyRevision); err != nil {
		return acl.News{}, err
	}
	defer s.forgetNews()
	news := s.news
	if news.Accounts {
		return news, nil
	}
	news.Users, news.Tokens = make(map[string]*acl.User), s.tokenNews()
	for name, key := range s.newUsers {
		news.Users[name] = nil
		if u, exists := s.users[key]; exists {
			news.Users[name] = u.Record.User(name, s.allTiers())
		}
	}
	return news, nil
}

func (s *SharedAccounts) forgetNews() {
	s.news = acl.News{Owners: make(map[topic.Tag]acl.Ownership)}
	s.newUsers, s.newTokens = make(map[string]records.Key), make(map[records.Key]*storedToken)
}

// Tiers implements acl.Store.
func (s *SharedAccounts) Tiers() ([]*acl.Tier, error) { return s.allTiers(), nil }

func (s *SharedAccounts) allTiers() (tiers []*acl.Tier) {
	for key, t := range s.tiers {
		if t.unreadable {
			t.Name, t.Record = s.nameOf(seal.KindTier, key, t.Name), seal.UnreadableTier
		}
		tiers = append(tiers, t.Record.Tier(t.Name))
	}
	return tiers
}

// Users implements acl.Store.
func (s *SharedAccounts) Users() (users []*acl.User, _ error) {
	tiers, tokens := s.allTiers(), make(map[string][]acl.TokenRecord)
	for _, t := range inOrder(s.tokens) {
		tokens[t.User] = append(tokens[t.User], acl.TokenRecord(t.Record))
	}
	for key, u := range s.users {
		user := u.Record.User(u.Name, tiers)
		user.Tokens = append(user.Tokens, tokens[u.Name]...)
		if u.unreadable {
			lastRead := user
			user = acl.UnreadableUser(s.nameOf(seal.KindUser, key, u.Name))
			user.Reservations, user.Remains = lastRead.Reservations, lastRead.Remains
		}
		users = append(users, user)
	}
	return users, nil
}

// Owners implements acl.Store. It must come before News, which has only the changes.
func (s *SharedAccounts) Owners() (map[topic.Tag]acl.Ownership, error) {
	defer s.forgetNews()
	return s.news.Owners, nil
}

// Tag implements acl.Store.
func (s *SharedAccounts) Tag(name topic.Name) topic.Tag { return s.db.key.Topic(name).Tag }

// SaveUsers implements acl.Store.
func (s *SharedAccounts) SaveUsers(changed []*acl.User, removed []string) error {
	var changes []acl.UserChange
	replaced := make(map[string]bool)
	for _, user := range changed {
		changes, replaced[user.Name] = append(changes, acl.CompareUsers(nil, user)), true
	}
	rows := s.removals(seal.KindUser, removed)
	for key, t := range s.tokens {
		if replaced[t.User] {
			rows = append(rows, recordRow{Change: records.Change{Key: key}, kind: seal.KindToken})
		}
	}
	return s.saveUsers(rows, changes)
}

// SaveAudit implements audit.Store. It may be called at any time.
func (s *SharedAccounts) SaveAudit(changes ...records.Change) error {
	return s.db.Table(seal.KindAudit).Save(changes...)
}

// Audit implements audit.Store. It may be called at any time.
func (s *SharedAccounts) Audit() (all []records.Change, _ error) {
	var key seal.TagColumn
	var sealed []byte
	err := query(s.db.pool, `SELECT key, sealed FROM tacet.records WHERE kind = $1 AND sealed IS NOT NULL`, []any{seal.KindAudit}, []any{&key, &sealed}, func() error {
		c := records.Change{Key: records.Key(key.Tag)}
		c.Value = s.db.key.OpenRecord(seal.KindAudit, c.Key, sealed, nil)
		all = append(all, c)
		return nil
	})
	return all, err
}

// SaveUsersWith implements audit.Store.
func (s *SharedAccounts) SaveUsersWith(changes []acl.UserChange, entries ...records.Change) error {
	return s.saveUsers(column(entries, func(c *records.Change) recordRow { return recordRow{Change: *c, kind: seal.KindAudit} }), changes)
}

// accountKinds must all be as they were for a change to one of them, since that may
// rest on any other user, as a device's address does.
var accountKinds = []seal.Kind{seal.KindUser, seal.KindToken, seal.KindTier}

// saveUsers saves some rows, and then those of the changes.
func (s *SharedAccounts) saveUsers(rows []recordRow, changes []acl.UserChange) error {
	for _, c := range changes {
		if c.New == nil {
			rows = append(rows, s.removals(seal.KindUser, []string{c.Name()})...)
			continue
		}
		if stored := s.users[s.db.key.Record(seal.KindUser, c.Name())]; len(stored.Record.Tokens) > 0 {
			c = acl.CompareUsers(nil, c.New) // its tokens are still in its own record, and move out now
		}
		more, err := userRows(s.db.key, c, s.placeOf)
		if err != nil {
			return err
		}
		rows = append(rows, more...)
	}
	return s.save(seal.KindUser, rows, accountKinds...)
}

// SaveTiers implements acl.Store.
func (s *SharedAccounts) SaveTiers(changed []*acl.Tier, removed []string) error {
	rows := column(changed, func(tier **acl.Tier) recordRow { return tierRow(s.db.key, *tier) })
	return s.save(seal.KindTier, append(rows, s.removals(seal.KindTier, removed)...), accountKinds...)
}

// SaveOwners implements acl.Store. Only these endpoints and their new owners must
// be as they were, so claims on different nodes seldom meet.
func (s *SharedAccounts) SaveOwners(changed map[topic.Tag]acl.Ownership, removed []topic.Tag) error {
	rows := column(removed, func(tag *topic.Tag) recordRow { return recordRow{Change: records.Change{Key: records.Key(*tag)}} })
	for tag, owner := range changed {
		rows = append(rows, ownerRow(s.db.key, tag, owner))
	}
	return s.save(seal.KindOwner, rows)
}

func (s *SharedAccounts) removals(kind seal.Kind, names []string) []recordRow {
	return column(names, func(name *string) recordRow {
		key := s.db.key.Record(kind, *name)
		if text, nameless := strings.CutPrefix(*name, namelessPrefix); nameless {
			_, _ = hex.Decode(key[:], []byte(text)) // nameOf wrote it
		}
		return recordRow{Change: records.Change{Key: key}}
	})
}

func (s *SharedAccounts) save(kind seal.Kind, rows []recordRow, rivals ...seal.Kind) error {
	saved, err := s.db.saveRecords(s.db.key, kind, rows, &s.follower.seen, rivals...)
	if err != nil {
		return err
	} else if !saved {
		return acl.ErrStale
	}
	for _, row := range rows {
		if row.Value != nil && row.kind != seal.KindAudit { // its removal must be news, even if it is gone before the next refresh
			s.follower.change(cmp.Or(row.kind, kind), row.Change)
		}
	}
	return nil
}

func userRow(k seal.Key, user *acl.User) (recordRow, error) {
	value, err := seal.MarshalUser(user, named[seal.UserRecord]{Name: user.Name, Record: seal.UserRecordOf(user)})
	return recordRow{Change: records.Change{Key: k.Record(seal.KindUser, user.Name), Value: value}}, err
}

func tierRow(k seal.Key, tier *acl.Tier) recordRow {
	value := must.Get(json.Marshal(named[seal.TierRecord]{Name: tier.Code, Record: seal.TierRecordOf(tier)}))
	return recordRow{Change: records.Change{Key: k.Record(seal.KindTier, tier.Code), Value: value}}
}

func ownerRow(k seal.Key, tag topic.Tag, owner acl.Ownership) recordRow {
	user, value := k.Record(seal.KindUser, owner.User), must.Get(json.Marshal(named[topic.Day]{Name: owner.User, Record: owner.LastRead}))
	return recordRow{Change: records.Change{Key: records.Key(tag), Value: value}, parent: user[:]}
}
