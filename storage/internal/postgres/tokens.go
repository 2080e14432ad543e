package postgres

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// A storedToken is the record of one token, which goes when its user does.
type storedToken struct {
	User   string           `json:"user"`
	Place  int64            `json:"place"` // keeps a user's tokens in the order in which they were made
	Record seal.TokenRecord `json:"record"`

	removed bool
}

func inOrder(tokens map[records.Key]*storedToken) []*storedToken {
	return slices.SortedFunc(maps.Values(tokens), func(a, b *storedToken) int { return cmp.Compare(a.Place, b.Place) })
}

// applyToken takes a token that cannot be read as removed.
func (s *SharedAccounts) applyToken(c records.Change) {
	token := new(storedToken)
	if c.Value != nil && s.decode(seal.KindToken, c, token) {
		s.tokens[c.Key], s.newTokens[c.Key] = token, token
		s.lastPlace = max(s.lastPlace, token.Place)
	} else if token = s.tokens[c.Key]; token != nil {
		token.removed = true
		s.newTokens[c.Key] = token
		delete(s.tokens, c.Key)
	}
}

// dropInlineTokens is for a user's record of format 1 that is being replaced. Those
// of its tokens that stay have got records of their own in the same revision.
func (s *SharedAccounts) dropInlineTokens(user named[seal.UserRecord]) {
	for _, t := range user.Record.Tokens {
		if key := s.db.key.Token(user.Name, t.Hash); s.tokens[key] == nil {
			s.newTokens[key] = &storedToken{User: user.Name, Record: t, removed: true}
		}
	}
}

func (s *SharedAccounts) tokenNews() map[string][]acl.TokenChange {
	news := make(map[string][]acl.TokenChange)
	for _, t := range inOrder(s.newTokens) {
		change := acl.TokenChange{New: new(acl.TokenRecord(t.Record))}
		if t.removed {
			change = acl.TokenChange{Old: change.New}
		}
		news[t.User] = append(news[t.User], change)
	}
	return news
}

// userRows returns the rows that make a change to a user that stays.
func userRows(k seal.Key, c acl.UserChange, place func(token records.Key) int64) (rows []recordRow, _ error) {
	if !c.OnlyTokens {
		row, err := userRow(k, c.New)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	user := k.Record(seal.KindUser, c.Name())
	for _, t := range c.Tokens {
		row := recordRow{Change: records.Change{Key: k.Token(c.Name(), t.Hash())}, parent: user[:], kind: seal.KindToken}
		if t.New != nil {
			var err error
			if row.Value, err = json.Marshal(storedToken{User: c.Name(), Place: place(row.Key), Record: seal.TokenRecord(*t.New)}); err != nil {
				return nil, err
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// placeOf keeps a token's place, and puts a new one last.
func (s *SharedAccounts) placeOf(token records.Key) int64 {
	if known := s.tokens[token]; known != nil {
		return known.Place
	}
	s.lastPlace++
	return s.lastPlace
}
